package oracle

import (
	"flag"
	"fmt"
	"go/build"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
)

var seeds = flag.Uint64("seeds", 3, "the number of programs to generate")

func module(t *testing.T, source string) string {
	language := strings.TrimPrefix(compiler.ParseRelease(runtime.Version()).Lang(), "go")
	return scenario.Extract(t, "-- go.mod --\nmodule example.com/m\n\ngo "+language+"\n-- main.go --\n"+source)
}

// profileOf builds a program, and returns a profile of the calls from and to its main package.
func profileOf(t *testing.T, dir string) *profile.Profile {
	t.Helper()
	executable := filepath.Join(t.TempDir(), "program")
	scenario.Must(t, gocmd.Command{Dir: dir}.Build(t.Context(), executable, ".", "off", "", io.Discard))
	binary, err := machine.Open(executable)
	scenario.Must(t, err)
	return Profile(binary, func(name string) bool { return linkname.Package(name) == "main" })
}

// calls returns a profile's edges, without those that lie in no function of the source.
func calls(p *profile.Profile) []string {
	return slices.DeleteFunc(scenario.Calls(p), func(call string) bool { return strings.HasPrefix(call, "main.init ") })
}

// difference lists the calls that only one of two sorted lists has.
func difference(want, got []string) string {
	var b strings.Builder
	for _, call := range slices.Sorted(slices.Values(slices.Concat(want, got))) {
		if _, ok := slices.BinarySearch(got, call); !ok {
			b.WriteString("- " + call + "\n")
		} else if _, ok := slices.BinarySearch(want, call); !ok {
			b.WriteString("+ " + call + "\n")
		}
	}
	return b.String()
}

func TestGeneratedProgramsKeepTheirEdges(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			source := generate(seed)
			dir := module(t, source)
			recorded := profileOf(t, dir)
			const leastCalls = 100
			if n := len(calls(recorded)); n < leastCalls {
				t.Fatalf("the program has only %d calls", n)
			}
			refreshed, _, err := bridge.Refresh(t.Context(), recorded, bridge.Options{Dir: dir})
			scenario.Must(t, err)
			if diff := difference(scenario.Calls(recorded), scenario.Calls(refreshed)); diff != "" {
				t.Errorf("unchanged code (-recorded +refreshed):\n%s", diff)
			}

			edited := module(t, withMoreLines(source, seed))
			refreshed, _, err = bridge.Refresh(t.Context(), recorded, bridge.Options{Dir: edited, Old: dir})
			scenario.Must(t, err)
			if diff := difference(calls(profileOf(t, edited)), calls(refreshed)); diff != "" {
				t.Errorf("with more lines (-compiled +refreshed):\n%s", diff)
			}
		})
	}
}

// TestNamesAgreeWithToolchain compares the model of a generated program, and of the runtime, with the compiler and the executable.
func TestNamesAgreeWithToolchain(t *testing.T) {
	compiletest.SkipUnlessLong(t)
	cmd := gotool.Command{Dir: module(t, generate(*seeds))}
	program, err := Build(t.Context(), cmd, ".")
	scenario.Must(t, err)
	code, err := today.Load(t.Context(), new(today.Workspace), today.Request{Command: cmd})
	scenario.Must(t, err)
	frames, err := JudgeFrames(t.Context(), code, Profile(program.Binary, func(string) bool { return true }))
	scenario.Must(t, err)

	const leastPrecision, leastJudged = 0.999, 5000 // The runtime alone has more.
	for kind, tally := range map[string]Tally{"frames": frames, "sites": JudgeSites(t.Context(), code, program.Sites)} {
		if right := len(tally.With(Right)); right < leastJudged || tally.Precision() < leastPrecision {
			t.Errorf("%d %s are right, and these are wrong:\n%s", right, kind, strings.Join(tally.With(Wrong), "\n"))
		}
	}
}

// checkModel checks that the model alone gives every call in a main package its recorded names.
func checkModel(t *testing.T, source string) {
	t.Helper()
	dir := module(t, source)
	code, err := today.Load(t.Context(), new(today.Workspace), today.Request{Command: gotool.Command{Dir: dir}})
	scenario.Must(t, err)
	frames, err := JudgeFrames(t.Context(), code, profileOf(t, dir))
	scenario.Must(t, err)
	if faults := slices.Concat(frames.With(Wrong), frames.With(Lost)); len(faults) > 0 || len(frames.With(Right)) == 0 {
		t.Errorf("%d frames are right, and these are not:\n%s", len(frames.With(Right)), strings.Join(faults, "\n"))
	}
}

func TestGenericMethods(t *testing.T) {
	if compiler.ParseRelease(runtime.Version()).Before("go1.27") {
		t.Skip("needs Go 1.27")
	}
	checkModel(t, prelude+`
//go:noinline
func (b *box[T]) convert[U any](f func(T) U) U {
	keep(func() { same(b.v) })
	return same(f(b.v))
}

//go:noinline
func (p pair) with[U any](u U) { same(u) }

func main() {
	new(box[int]).convert(func(int) string { return "" })
	pair{}.with(1.5)
}
`)
}

func TestClosuresBesideCgo(t *testing.T) {
	if !build.Default.CgoEnabled {
		t.Skip("needs cgo")
	}
	if _, err := exec.LookPath("gcc"); err != nil {
		t.Skip("needs a C compiler")
	}
	checkModel(t, strings.Replace(prelude, "package main\n", "package main\n\n// static void touch(void *p) {}\nimport \"C\"\nimport \"unsafe\"\n", 1)+`
func main() {
	C.touch(unsafe.Pointer(&kept))
	keep(func() { leaf(1) })
}
`)
}

func TestMethodsOfAliases(t *testing.T) {
	checkModel(t, prelude+`
type (
	counter struct{ n int }
	tally   = counter
	handle  = *tally
)

//go:noinline
func (c tally) read() { leaf(c.n) }

//go:noinline
func (c *tally) add() { keep(func() { leaf(c.n) }) }

//go:noinline
func (c handle) reset() { leaf(0) }

func main() {
	c := new(counter)
	c.read()
	c.add()
	c.reset()
}
`)
}

func TestCopiesOfClosures(t *testing.T) {
	checkModel(t, prelude+`
func maker(n int) func() { return func() { leaf(n) } }

func main() {
	keep(func() { keep(maker(1)) })
	local := func(n int) func() { return func() { leaf(n + 1) } }
	keep(local(2))
}
`)
}
