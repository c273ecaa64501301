package bridge_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

// constructs returns a program with every kind of function that has a link name.
func constructs(t *testing.T) string {
	archive, err := os.ReadFile("testdata/constructs.txtar")
	scenario.Must(t, err)
	return scenario.Extract(t, strings.ReplaceAll(string(archive), "\r", ""))
}

func record(t *testing.T, dir string, env ...string) *profile.Profile {
	t.Helper()
	p, err := scenario.Record(dir, append(os.Environ(), env...))
	scenario.Must(t, err)
	return p
}

func TestEveryNameResolves(t *testing.T) {
	t.Parallel()
	dir := constructs(t)
	recorded := record(t, dir)
	out, report := refresh(t, recorded, bridge.Options{Dir: dir, Old: ".", Detail: true})
	same(t, "edges", edges.Of(recorded), edges.Of(out))
	if report.Hot.Precise != report.Hot.Checked() {
		t.Errorf("hot weight is %+v, want it precise", report.Hot)
	}
	for _, fn := range recorded.Function {
		if strings.HasSuffix(fn.Filename, ".s") || fn.Name == "main.init" { // neither has a body in Go
			continue
		}
		if !slices.ContainsFunc(report.Functions, func(f bridge.Function) bool {
			return f.Name == linkname.Key(fn.Name) && f.New != nil && f.New.Start == int(fn.StartLine) && len(f.New.Blocks) > 0
		}) {
			t.Errorf("%s did not resolve to the declaration at %s:%d", fn.Name, fn.Filename, fn.StartLine)
		}
	}
}

// Each edit is judged by a recording of the edited program, from every kind of old side.
func TestEditsOfEveryConstruct(t *testing.T) {
	t.Parallel()
	old := constructs(t)
	recorded := record(t, old)
	stamped, _ := refresh(t, recorded, bridge.Options{Dir: old, Old: "."})
	for name, edit := range map[string]func(t *testing.T, dir string){
		"comments": func(t *testing.T, dir string) {
			r := rand.New(rand.NewPCG(1, 1))
			scenario.Rewrite(t, dir, func(_, text string) string { return pad(text, r) })
		},
		"new closures": func(t *testing.T, dir string) {
			scenario.Replace(t, dir, "// another closure", "keep = func() { sink = nil }\n")
			scenario.Replace(t, dir, "// another variable", "var first = func() int { return 1 }\n")
			scenario.Replace(t, dir, "// another loop", "for range none {\n\t\tsink = nil\n\t}")
		},
		"edited type arguments": func(t *testing.T, dir string) {
			scenario.Replace(t, dir, "// another field", "extra map[string][]func(int, ...string) error `json:\"a.b,[c]\"`")
			scenario.Replace(t, dir, "type celsius int", "type celsius float32")
		},
		"renames": func(t *testing.T, dir string) {
			scenario.Replace(t, dir, "closures(", "literals(")
			scenario.Replace(t, dir, "Box[", "Crate[")
			scenario.Replace(t, dir, "counter", "tally")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := constructs(t)
			edit(t, dir)
			want := scenario.Calls(record(t, dir))
			if slices.Equal(want, scenario.Calls(recorded)) {
				t.Fatal("the edit left nothing stale")
			}
			out, _ := refresh(t, recorded, bridge.Options{Dir: dir, Old: old})
			same(t, "from source", want, scenario.Calls(out))
			checkLookups(t, dir, out)
			out, _ = refresh(t, stamped, bridge.Options{Dir: dir})
			same(t, "from the snapshot", want, scenario.Calls(out))
		})
	}
}

// checkLookups checks that the compiler finds the weight of every call that
// the main package's functions make directly.
func checkLookups(t *testing.T, dir string, p *profile.Profile) {
	t.Helper()
	type call struct{ Caller, Hottest string }
	found := map[call]bool{}
	for line := range strings.Lines(compiletest.Compile(t, dir, scenario.Save(t, p), "-d=pgodebug=3")) {
		var c struct {
			call
			HottestWeight int64
		}
		if json.Unmarshal([]byte(line), &c) == nil && c.HottestWeight > 0 {
			found[c.call] = true
		}
	}
	for e := range edges.Of(p) {
		generic := strings.Contains(e.Callee, "[go.shape.") && !linkname.Parse(e.Callee).IsClosure()
		// The compiler looks up neither a closure's copy nor a deferred call.
		indirect := e.Caller == "main.call" || strings.HasPrefix(e.Caller, "main.defers") || e.Caller == "main.returnsInLoop" || strings.HasPrefix(e.Caller, "main.user.")
		if (generic || e.Callee == "main.work") && linkname.Package(e.Caller) == "main" && !indirect && !found[call{e.Caller, e.Callee}] {
			t.Errorf("the compiler did not look up %v", e)
		}
	}
}

func TestClosureNamesFollowTheToolchain(t *testing.T) {
	compiletest.SkipUnlessLong(t)
	next := "GOTOOLCHAIN=" + string(compiletest.Next)
	probe := exec.Command("go", "version")
	probe.Env = append(os.Environ(), next, "GOPROXY=off")
	if out, err := probe.CombinedOutput(); err != nil {
		t.Skipf("%s is not installed: %s", compiletest.Next, out)
	}
	dir := constructs(t)
	recorded, want := record(t, dir), scenario.Calls(record(t, dir, next))
	t.Setenv("GOTOOLCHAIN", string(compiletest.Next))
	out, _ := refresh(t, recorded, bridge.Options{Dir: dir})
	same(t, "calls", want, scenario.Calls(out))
}
