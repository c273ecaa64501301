package bridge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

const goMod = "-- go.mod --\nmodule example.com/m\n\ngo 1.26\n"

// inferred lists the edges of the samples of one kind that were never recorded.
func inferred(p *profile.Profile, kind string) []string {
	only := p.Copy()
	only.Sample = slices.DeleteFunc(only.Sample, func(s *profile.Sample) bool {
		return !slices.Contains(s.Label[recording.InferredLabel], kind) || !slices.Contains(s.Label[recording.QualityLabel], "guessed")
	})
	return scenario.Calls(only)
}

func TestGuess(t *testing.T) {
	t.Parallel()
	const program = goMod + `-- main.go --
package main

import (
	"errors"
	"math/bits"
)

var (
	sink  *string
	never bool
	shape interface{ size(int) int } = square{}
)

type square struct{}

func (square) size(n int) int { return n * n }

//go:noinline
func work() error { sink = new(string); return nil }

func main() {
	for range 50 {
		step()
	}
}

//go:noinline
func step() error {
	err := work()
	// new code
	return err
}

var _ = errors.New
var _ = bits.Len
`
	old, dir := scenario.Extract(t, program), scenario.Extract(t, program)
	scenario.Replace(t, dir, "// new code", `audit()
	shape.size(scale())
	if err != nil {
		complain()
		return errors.New("failed")
	}
	if never {
		complain()
		panic("never")
	}`)
	scenario.Replace(t, dir, "var _ = errors.New", `func audit() {
	tick()
	never = bits.Len(uint(len(*sink))) > 64
	if never {
		if sink == nil {
			complain()
		}
	}
}
func tick()      {}
func complain()  {}
func scale() int { return 2 }`)

	recorded := record(t, old)
	plain, _ := refresh(t, recorded, bridge.Options{Dir: dir, Old: old})
	same(t, "without -guess", nil, inferred(plain, "flow"))

	// Not the error path, the panic, the rare branch, the intrinsic, or the line with an interface call.
	want := []string{"main.audit +1 main.tick", "main.step +2 main.audit"}
	guessed, report := refresh(t, recorded, bridge.Options{Dir: dir, Old: old, Guess: new(true)})
	same(t, "guessed edges", want, inferred(guessed, "flow"))
	same(t, "measured edges", edges.Of(plain), recording.Measured(guessed))
	if added := edges.Of(guessed).Total() - edges.Of(plain).Total(); report.Inferred.Flow != added || report.Hot.Guessed != 0 {
		t.Errorf("the report has %+v and %+v, want %d inferred and none of it among the measured", report.Inferred, report.Hot, added)
	}

	// A guess is no evidence: it does not spread, and it goes when the call does.
	scenario.Replace(t, dir, "func main() {", "\nfunc main() {")
	again, _ := refresh(t, guessed, bridge.Options{Dir: dir})
	same(t, "guessed again", want, inferred(again, "flow"))
	back, _ := refresh(t, guessed, bridge.Options{Dir: old})
	same(t, "back at the old code", edges.Of(recorded), edges.Of(back))
}

func TestGuessFollowsNewCode(t *testing.T) {
	t.Parallel()
	const program = goMod + `-- main.go --
package main

var (
	sink  *string
	count int
)

//go:noinline
func work() { sink = new(string) }

func main() {
	for range 50 {
		step()
	}
}

//go:noinline
func step() {
	work()
	// new code
}

// new functions
`
	const leaves = "func tick() {}\nfunc each(f func()) { f() }\n"
	old := scenario.Extract(t, program)
	recorded := record(t, old)
	for name, c := range map[string]struct{ code, functions, want string }{
		"a closure":       {"each(func() {\ntick()\n})", "", "main.step.func1 +1 main.tick"},
		"a new branch":    {"if count > 0 {\ntick()\n}", "", "main.step +3 main.tick"},
		"a loop":          {"a()", "func a() {\nif count > 0 {\nfor range count {\ntick()\n}\n}\n}", "main.a +3 main.tick"},
		"a chain of five": {"a()", "func a() { b() }\nfunc b() { c() }\nfunc c() { d() }\nfunc d() { e() }\nfunc e() { tick() }", "main.e +0 main.tick"},
	} {
		dir := scenario.Extract(t, program)
		scenario.Replace(t, dir, "// new code", c.code)
		scenario.Replace(t, dir, "// new functions", leaves+c.functions)
		guessed, _ := refresh(t, recorded, bridge.Options{Dir: dir, Old: old, Guess: new(true)})
		if got := inferred(guessed, "flow"); !slices.Contains(got, c.want) {
			t.Errorf("in %s, the guesses are %q, want %q among them", name, got, c.want)
		}
	}

	// Of a great many new calls, nothing says which are the few that run.
	for calls, want := range map[int]int{10: 10, 100: 0} {
		dir := scenario.Extract(t, program)
		scenario.Replace(t, dir, "// new code", strings.Repeat("if count > 0 {\ntick()\n}\n", calls))
		scenario.Replace(t, dir, "// new functions", leaves)
		guessed, _ := refresh(t, recorded, bridge.Options{Dir: dir, Old: old, Guess: new(true)})
		if got := len(inferred(guessed, "flow")); got != want {
			t.Errorf("%d of %d new calls are guessed, want %d", got, calls, want)
		}
	}
}

// costly returns statements that put a function over the ordinary inlining budget.
func costly() string {
	var b strings.Builder
	for i := range 20 {
		fmt.Fprintf(&b, "n = n*%d + n>>3; ", 3+2*i)
	}
	return b.String()
}

func nestedProgram(t *testing.T, extra string) string {
	return scenario.Extract(t, goMod+`-- main.go --
package main

var sink *string

func main() {
	for i := range 50 {
		outer(i)
		other(buffered(i))
	}
}

//go:noinline
func outer(n int) int {
	n = middle(n)
	`+extra+`
	return n
}

func other(n int) int { sink = new(string); `+costly()+`return n }

func buffered(n int) int `+withBuffer(4096)+`
-- middle.go --
package main

func inner(n int) int { sink = new(string); `+costly()+`return n }
`+strings.Repeat("\n", 9)+`func middle(n int) int {
	`+costly()+`
	return inner(n)
}
`)
}

func TestNested(t *testing.T) {
	for _, toolchain := range []compiletest.Toolchain{"", compiletest.Next} {
		t.Run(string(toolchain), func(t *testing.T) {
			dir := nestedProgram(t, "")
			recorded := record(t, dir)
			inlined := func(p *profile.Profile) bool {
				out := toolchain.Compile(t, dir, scenario.Save(t, p), "-m")
				if !strings.Contains(out, "main.go:14:12: inlining call to middle") {
					t.Fatalf("middle was not inlined into outer:\n%s", out)
				}
				return strings.Contains(out, "main.go:14:12: inlining call to inner")
			}
			if inlined(recorded) {
				t.Error("a fresh profile inlines two levels by itself")
			}
			if toolchain != "" {
				t.Setenv("GOTOOLCHAIN", string(toolchain))
			}
			nested, _ := refresh(t, recorded, bridge.Options{Dir: dir, Nested: new(true)})
			if !inlined(nested) {
				t.Errorf("the nested edges %q do not inline inner into outer", inferred(nested, "nested"))
			}
			off, _ := refresh(t, nested, bridge.Options{Dir: dir, Nested: new(false)})
			same(t, "with -nested=false", edges.Of(recorded), edges.Of(off))
		})
	}
}

func TestNestedKeyHarmsNoOtherCall(t *testing.T) {
	t.Parallel()
	// The call of inner is on line 15 of its file, and so is the line after the call of middle.
	const key = "main.outer +2 main.inner"
	for extra, want := range map[string]bool{"": true, "if n == -1 { buffered(n) }": false, "if f := other; n == -1 { f(n) }": false} {
		dir := nestedProgram(t, extra)
		out, _ := refresh(t, record(t, dir), bridge.Options{Dir: dir, Nested: new(true)})
		if got := inferred(out, "nested"); slices.Contains(got, key) != want {
			t.Errorf("with %q on that line, the nested edges are %q; want %q among them: %v", extra, got, key, want)
		}
	}
}

func TestDuplicatedCallSharesItsWeight(t *testing.T) {
	t.Parallel()
	const program = goMod + `-- main.go --
package main

var sink *string

//go:noinline
func work(int) { sink = new(string) }

func main() {
	for i := range 100 {
		work(i)
	}
}
`
	old, dir := scenario.Extract(t, program), scenario.Extract(t, program)
	scenario.Replace(t, dir, "\t\twork(i)", "if i%2 == 0 {\nwork(i)\n} else {\nwork(i)\n}")
	recorded := record(t, old)
	out, _ := refresh(t, recorded, bridge.Options{Dir: dir, Old: old})
	call := func(p *profile.Profile, offset int) int64 {
		return edges.Of(p)[edges.Edge{Caller: "main.main", Offset: offset, Callee: "main.work"}]
	}
	if was, a, b := call(recorded, 2), call(out, 3), call(out, 5); a == 0 || b == 0 || a+b != was {
		t.Errorf("a weight of %d was divided into %d and %d", was, a, b)
	}
}
