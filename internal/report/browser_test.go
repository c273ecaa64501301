//go:build unix

package report

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// A browser is a tab of headless Chromium, driven over the DevTools protocol.
type browser struct {
	t        *testing.T
	in       *os.File
	out      *bufio.Reader
	id       int
	session  string
	loaded   bool
	requests []string
	problems []string // exceptions and console messages
}

// hung is how long the browser may live before it is taken to hang.
const hung = 3 * time.Minute

func newBrowser(t *testing.T) *browser {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("the page is tested in chromium, which is not on PATH")
	}
	dir, err := os.MkdirTemp("", "chromium")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), hung)
	cmd := exec.CommandContext(ctx, program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+dir, "--disable-gpu", "--disable-quic",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // it will not start as root otherwise
	}
	theirIn, in, errIn := os.Pipe()
	out, theirOut, errOut := os.Pipe()
	if errIn != nil || errOut != nil {
		t.Fatal(errIn, errOut)
	}
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	err = cmd.Start()
	_, _ = theirIn.Close(), theirOut.Close()
	t.Cleanup(func() {
		_, _ = in.Close(), cmd.Wait() // it quits at the end of its input
		cancel()
		_, _ = out.Close(), os.RemoveAll(dir) // a child that is still exiting may keep a file
	})
	if err != nil {
		t.Fatal(err)
	}
	b := &browser{t: t, in: in, out: bufio.NewReader(out)}
	target := b.call("Target.createTarget", `{"url": "about:blank"}`).TargetID
	b.session = b.call("Target.attachToTarget", `{"targetId": %q, "flatten": true}`, target).SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", `{}`)
	}
	b.call("Emulation.setFocusEmulationEnabled", `{"enabled": true}`)
	return b
}

// A reply has the fields that these tests read, of any method's result.
type reply struct {
	TargetID, SessionID string
	Result              struct{ Value string }
	ExceptionDetails    json.RawMessage
}

func (b *browser) call(method, params string, args ...any) reply {
	b.t.Helper()
	b.id++
	fmt.Fprintf(b.in, `{"id": %d, "sessionId": %q, "method": %q, "params": %s}`+"\x00", b.id, b.session, method, fmt.Sprintf(params, args...))
	for {
		if id, r := b.receive(); id == b.id {
			return r
		}
	}
}

// receive reads one message, and notes it if it is an event.
func (b *browser) receive() (id int, r reply) {
	b.t.Helper()
	data, err := b.out.ReadBytes(0)
	var m struct {
		ID     int
		Method string
		Params struct{ Request struct{ URL string } }
		Result reply
		Error  json.RawMessage
	}
	if err == nil {
		err = json.Unmarshal(bytes.TrimSuffix(data, []byte{0}), &m)
	}
	if err != nil || m.Error != nil || m.Result.ExceptionDetails != nil {
		b.t.Fatalf("chromium: %v: %s", err, data)
	}
	switch m.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Network.requestWillBeSent":
		b.requests = append(b.requests, m.Params.Request.URL)
	case "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded":
		b.problems = append(b.problems, string(data))
	case "Page.javascriptDialogOpening":
		b.t.Fatal("a name ran as a script")
	}
	return m.ID, m.Result
}

// open shows the page for some results, and returns its address.
func (b *browser) open(results ...Result) string {
	file := filepath.Join(b.t.TempDir(), "report.html")
	if err := os.WriteFile(file, []byte(written(b.t, HTML, results...)), 0o666); err != nil {
		b.t.Fatal(err)
	}
	address := (&url.URL{Scheme: "file", Path: file}).String()
	b.load("Page.navigate", `{"url": %q}`, address)
	return address
}

// load calls a method that loads a page, and waits for that.
func (b *browser) load(method, params string, args ...any) {
	b.eval("0") // The events of the last page come first.
	b.loaded = false
	b.call(method, params, args...)
	for !b.loaded {
		b.receive()
	}
}

// await evaluates an expression to a promise, and waits for that.
func (b *browser) await(promise string) {
	b.t.Helper()
	b.call("Runtime.evaluate", `{"expression": %q, "awaitPromise": true}`, promise+".then(String)")
}

// travel presses Back for -1 and Forward for 1.
func (b *browser) travel(steps int) {
	b.t.Helper()
	b.await(fmt.Sprintf(`new Promise(done => { addEventListener("popstate", done, {once: true}); history.go(%d); })`, steps))
}

func (b *browser) resize(width, height int) {
	b.call("Emulation.setDeviceMetricsOverride", `{"width": %d, "height": %d, "deviceScaleFactor": 1, "mobile": false}`, width, height)
}

// drag presses the mouse's button at one point of the window and releases it at another.
func (b *browser) drag(from, to image.Point) {
	const event = `{"type": %q, "x": %d, "y": %d, "button": "left", "clickCount": 1}`
	b.call("Input.dispatchMouseEvent", event, "mousePressed", from.X, from.Y)
	b.call("Input.dispatchMouseEvent", event, "mouseMoved", to.X, to.Y)
	b.call("Input.dispatchMouseEvent", event, "mouseReleased", to.X, to.Y)
}

// scroll turns the wheel over a point of the window, and returns when the scrolling has ended.
func (b *browser) scroll(at image.Point, pixels int) {
	// Scrolling goes by what was last drawn.
	b.await(`new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))`)
	b.call("Input.synthesizeScrollGesture", `{"x": %d, "y": %d, "yDistance": %d, "speed": 20000, "gestureSourceType": "mouse"}`, at.X, at.Y, -pixels)
}

// run runs a subtest in the same browser, since starting one is slow. It fails if the console shows anything.
func (b *browser) run(name string, test func(*testing.T, *browser)) {
	parent := b.t
	parent.Run(name, func(t *testing.T) {
		b.t, b.requests, b.problems = t, nil, nil
		b.resize(1200, 800)
		test(t, b)
		if b.problems != nil {
			t.Errorf("the console shows %s", b.problems)
		}
	})
	b.t = parent
}

func (b *browser) eval(expression string) string {
	b.t.Helper()
	return b.call("Runtime.evaluate", `{"expression": %q}`, "String("+expression+")").Result.Value
}

func (b *browser) want(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (b *browser) press(keys ...string) {
	for _, key := range keys {
		code, text := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27}[key], ""
		if key == "Enter" {
			text = "\r"
		} else if code == 0 {
			text = key
		}
		b.call("Input.dispatchKeyEvent", `{"type": "keyDown", "key": %q, "windowsVirtualKeyCode": %d, "text": %q}`, key, code, text)
		b.call("Input.dispatchKeyEvent", `{"type": "keyUp", "key": %q, "windowsVirtualKeyCode": %d}`, key, code)
	}
}
