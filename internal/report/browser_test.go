//go:build unix

package report

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pgorefresh/pgorefresh/bridge"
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

func (b *browser) open(file string) (address string) {
	address = (&url.URL{Scheme: "file", Path: file}).String()
	b.eval("0") // the events of the last page come first
	b.loaded = false
	for b.call("Page.navigate", `{"url": %q}`, address); !b.loaded; {
		b.receive()
	}
	return address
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

func TestPageInBrowser(t *testing.T) {
	b := newBrowser(t)
	r := sample(unquoted)
	for i := range 250 {
		r.Functions = append(r.Functions, bridge.Function{Name: fmt.Sprint("main.filler", i)})
	}
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, []byte(document(t, HTML, r, verified(attack))), 0o666); err != nil {
		t.Fatal(err)
	}
	address := b.open(file)
	const (
		table  = `document.querySelector(".functions")`
		rows   = table + `.querySelector("tbody").rows`
		opened = `document.querySelector("dialog")`
	)
	b.want(rows+".length", "100")
	b.eval(table + `.querySelector(".more").click()`)
	b.want(rows+".length", "200")
	b.eval(table + `.querySelector("[data-key=samples] button").focus()`)
	b.press("Enter")
	b.want(rows+"[0].cells[0].textContent", "main.gone")
	b.want(opened+`.querySelectorAll("svg").length`, "0")

	// Filter by today's name and open the function, by keyboard alone.
	b.press(strings.Split("/parseall", "")...)
	b.want(table+`.querySelector(".count").textContent`, "1 of 252")
	for range 9 { // the menu, seven headings, the first row
		b.press("Tab")
	}
	b.press("Enter")
	b.want(opened+".open", "true")
	contains(t, b.eval(opened+".innerText"), "lib.parse_all → lib.(*Parser).ParseAll", "edit-distance", "+3 main.Next", "next()", "CALL x.org/lib.next(SB)")
	b.eval(opened + `.querySelector("g[data-block=b0]").focus()`)
	b.press("Tab")
	b.want(`[...document.querySelectorAll(".linked")].map(e => e.tagName + " " + e.dataset.block)`, "TR b1,TR b2,g b1,g b2")
	b.press("Escape")
	b.want(opened+".open", "false")
	b.want("document.activeElement.textContent", "lib.parse_all")

	for i := range 2 {
		b.eval(fmt.Sprintf(`document.querySelectorAll("#package-1 tbody button")[%d].click()`, i))
		contains(t, b.eval(opened+".innerText"), printable(hostile))
		b.want(opened+`.querySelectorAll("script").length`, "0")
		b.press("Escape")
	}

	background := func(scheme string) string {
		b.call("Emulation.setEmulatedMedia", `{"features": [{"name": "prefers-color-scheme", "value": %q}]}`, scheme)
		return b.eval("getComputedStyle(document.body).backgroundColor")
	}
	if light := background("light"); light == background("dark") {
		t.Errorf("both themes have the background %s", light)
	}
	if !slices.Equal(b.requests, []string{address}) || b.problems != nil {
		t.Errorf("requests: %q, want only the page\nconsole: %s", b.requests, b.problems)
	}

	// The policy stops a script that did get in, and the console shows it.
	b.eval(`document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"}))`)
	b.want("window.ran", "undefined")
	for b.problems == nil {
		b.receive()
	}
}
