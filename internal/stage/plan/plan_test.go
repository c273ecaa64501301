package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/dev/stagetest"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// padding returns statements that cost the inliner about nine each.
func padding(statements int) string {
	var b strings.Builder
	for i := range statements {
		fmt.Fprintf(&b, "n = n*%d + n>>3; ", 3+2*i)
	}
	return b.String()
}

// sample marks a place in a program as hot.
const sample = "sink = new(string)"

// A planned is a recorded program with its plan.
type planned struct {
	*testing.T
	Plan
	Calls []Call
	dir   string
}

func makePlan(t *testing.T, source string, chosen settings.Settings) planned {
	t.Helper()
	source = strings.NewReplacer("SAMPLE", sample, "WORK", padding(20)).Replace(source)
	dir := scenario.Extract(t, "-- go.mod --\nmodule example.com/m\n\ngo 1.26\n-- main.go --\npackage main\n\nvar sink *string\n"+source)
	recorded, err := scenario.Record(dir, nil)
	scenario.Must(t, err)
	carried := stagetest.Carry(t, recorded, stagetest.Load(t, dir), dir, chosen)
	plan := Make(t.Context(), draft.New(carried), chosen)
	return planned{t, plan, plan.Calls(t.Context()), dir}
}

// name returns a call as "caller -> callee", after the functions that it is inlined through.
func name(c Call) string {
	var chain []string
	for _, e := range c.Chain {
		chain = append(chain, e.Caller)
	}
	return strings.ReplaceAll(strings.Join(append(chain, callee(c)), " -> "), "main.", "")
}

func callee(c Call) string { return c.Chain[len(c.Chain)-1].Callee }

// want checks the decision for some calls, with the reason in place of "left".
func (p planned) want(decisions map[string]string) {
	p.Helper()
	got := map[string]string{}
	for _, c := range p.Calls {
		if got[name(c)] = string(c.Decision); c.Decision == Left {
			got[name(c)] = string(c.Reason)
		}
	}
	maps.DeleteFunc(got, func(call, _ string) bool { return decisions[call] == "" })
	if diff := cmp.Diff(decisions, got); diff != "" {
		p.Errorf("the decisions (-want +got):\n%s", diff)
	}
}

// wantCompiled checks that the compiler does with the draft what the plan says of the package's named callees.
func (p planned) wantCompiled(callees ...string) {
	p.Helper()
	out := compiletest.Compile(p, p.dir, compiletest.Profile(p, p.Draft.Edges()), "-m")
	for _, name := range callees {
		copies := 0
		for _, c := range p.Calls {
			if callee(c) == "main."+name && c.Decision != Left {
				copies++
			}
		}
		if got := strings.Count(out, "inlining call to "+name+"\n"); got != copies {
			p.Errorf("the compiler inlines %s %d times, and the plan %d times", name, got, copies)
		}
	}
}

func (p planned) call(called string) Call {
	p.Helper()
	i := slices.IndexFunc(p.Calls, func(c Call) bool { return name(c) == called })
	if i < 0 {
		p.Fatalf("the plan has no call %s", called)
	}
	return p.Calls[i]
}

func TestLeftCallsHaveReasons(t *testing.T) {
	t.Parallel()
	p := makePlan(t, `
func main() {
	for n := range 50 {
		run(n, func(n int) int { SAMPLE; return n })
	}
}

//go:noinline
func run(n int, f func(int) int) int {
	n = fine(n)
	n = deferring(n)
	n = barred(n)
	n = huge(n)
	n = buffered(n)
	return f(n)
}

func fine(n int) int      { SAMPLE; WORK return n }
func deferring(n int) int { defer func() {}(); SAMPLE; return n }
func huge(n int) int      { SAMPLE; `+padding(300)+` return n }
func buffered(n int) int  { var buf [4096]byte; buf[n&7] = 1; SAMPLE; WORK return int(buf[n&3]) }

//go:noinline
func barred(n int) int { SAMPLE; return n }
`, settings.Default())
	p.want(map[string]string{
		"run -> fine":      "inlined",
		"run -> deferring": "defer",
		"run -> barred":    "directive",
		"run -> huge":      "large-callee",
		"run -> buffered":  "frame",
		"run -> func1":     "closure",
	})
	p.wantCompiled("fine", "deferring", "barred", "huge", "buffered")
	if c := p.call("run -> fine"); c.Benefit <= c.Cost || c.Cost <= 0 {
		t.Errorf("an inlined call has the price %+v", c.Price)
	}
}

// sharedLoop is a program in which two functions call one that spends its time in a loop, and one that does not.
const sharedLoop = `
func main() {
	for n := range 20 {
		first(n)
		second(n)
	}
}

//go:noinline
func first(n int) int {
	n = straight(n)
	n = private(n)
	return looping(n)
}

//go:noinline
func second(n int) int {
	n = straight(n)
	return looping(n)
}

func straight(n int) int { SAMPLE; WORK return n }

func looping(n int) int {
	for range 10 {
		SAMPLE; WORK
	}
	return n
}

func private(n int) int {
	n++
	for range 2 {
		SAMPLE; WORK
	}
	return n
}
`

// crowd returns enough busy code to fill the instruction cache.
func crowd() string {
	return "\nfunc init() { for n := range 20 { filler(n) } }\n\nfunc filler(n int) int { for range 20 { SAMPLE }; " + padding(1500) + " return n }\n"
}

func TestLoopIsNotCopiedTwiceInLargeProgram(t *testing.T) {
	t.Parallel()
	p := makePlan(t, sharedLoop+crowd(), settings.Default())
	p.want(map[string]string{
		"first -> straight": "inlined", "second -> straight": "inlined",
		"first -> looping": "size", "second -> looping": "size",
	})
	p.wantCompiled("straight", "looping", "private")
	loop := p.call("first -> looping")
	if straight := p.call("first -> straight"); loop.Benefit >= straight.Benefit {
		t.Errorf("the loop has the price %+v and the other callee %+v, though both are called as often", loop.Price, straight.Price)
	}
	if private := p.call("first -> private"); loop.Cost < 10*private.Cost {
		t.Errorf("a loop costs %.2f if it also runs elsewhere, and %.2f if it does not", loop.Cost, private.Cost)
	}
	if roomy := makePlan(t, sharedLoop, settings.Default()).call("first -> looping"); loop.Cost < 4*roomy.Cost {
		t.Errorf("a copy of a loop costs %.2f in a large program, and %.2f in a small one", loop.Cost, roomy.Cost)
	}
}

func TestWithoutWithholdMeasuredCallsStay(t *testing.T) {
	t.Parallel()
	chosen := settings.Default()
	chosen.Withhold = false
	p := makePlan(t, sharedLoop+crowd(), chosen)
	p.want(map[string]string{"first -> looping": "inlined", "second -> looping": "inlined"})
	if len(p.Draft.Withheld) > 0 {
		t.Errorf("these lines are withheld: %v", p.Draft.Withheld)
	}
}

func TestFunctionWithoutStackCheckStaysAsItIs(t *testing.T) {
	t.Parallel()
	p := makePlan(t, `
func main() {
	for n := range 50 {
		step(n)
	}
}

//go:nosplit
//go:noinline
func step(n int) int {
	n = direct(n)
	return cheap(n)
}

func cheap(n int) int  { return inner(n) }
func direct(n int) int { SAMPLE; WORK return n }
func inner(n int) int  { SAMPLE; WORK return n }
`, settings.Default())
	p.want(map[string]string{"step -> direct": "nosplit", "cheap -> inner": "nosplit"})
	p.wantCompiled("direct", "inner")
}

// shapes returns a program that calls a method on each of the given values in turn, from a function that could be inlined.
func shapes(values, types string) string {
	return `
type shape interface{ area(int) int }

var all = []shape{` + values + `}

func main() {
	for n := range 20 {
		run(n)
	}
}

//go:noinline
func run(n int) int { return sum(n) }

func sum(n int) int {
	WORK
	for _, s := range all {
		n = s.area(n)
	}
	return n
}
` + types
}

func shapeType(name, directive string, samples int) string {
	return fmt.Sprintf("\ntype %s struct{}\n\n%s\nfunc (*%[1]s) area(n int) int {\n%[3]s return n }\n", name, directive, strings.Repeat("SAMPLE; ", samples))
}

func TestGuards(t *testing.T) {
	t.Parallel()
	t.Run("one that holds is kept, and its function is not copied", func(t *testing.T) {
		p := makePlan(t, shapes("&a{}, &a{}, &a{}, &a{}", shapeType("a", "", 1)), settings.Default())
		p.want(map[string]string{"sum -> (*a).area": "devirtualized", "run -> sum": "size"})
		p.wantCompiled("(*a).area", "sum")
	})
	t.Run("one that seldom holds is hidden", func(t *testing.T) {
		var types string
		for _, name := range []string{"a", "b", "c", "d", "e"} {
			types += shapeType(name, "", 1)
		}
		p := makePlan(t, shapes("&a{}, &b{}, &c{}, &d{}, &e{}", types), settings.Default())
		p.want(map[string]string{"sum -> (*a).area": "guard"})
		p.wantCompiled("(*a).area")
	})
	t.Run("a base type that lacks part of the interface gets none", func(t *testing.T) {
		program := shapes("&whole{}, &whole{}", shapeType("base", "", 1)+"type whole struct{ base }\n\nfunc (*whole) name() {}\n")
		p := makePlan(t, strings.Replace(program, "area(int) int }", "area(int) int; name() }", 1), settings.Default())
		if got := p.call("sum -> (*base).area").Decision; got != Left {
			t.Errorf("the call is %s", got)
		}
		if out := compiletest.Compile(t, p.dir, compiletest.Profile(t, p.Draft.Edges()), "-m"); strings.Contains(out, "PGO devirtualizing") {
			t.Errorf("the compiler devirtualizes it:\n%s", out)
		}
	})
	t.Run("one that a heavier callee blocks is freed", func(t *testing.T) {
		p := makePlan(t, shapes("&a{}, &a{}, &b{}, &b{}, &b{}", shapeType("a", "", 1)+shapeType("b", "//go:noinline", 1)), settings.Default())
		p.want(map[string]string{"sum -> (*a).area": "devirtualized", "sum -> (*b).area": "directive"})
		p.wantCompiled("(*a).area")
	})
}

func TestTiming(t *testing.T) {
	// The entry leads to a loop on line 1, and that to line 2, where a branch leads to an error on line 3 or to line 4.
	f := &ssacfg.Func{Span: 4}
	for offset := range 5 {
		b := &ssacfg.Block{Cold: offset == 3}
		f.Blocks, f.Lines = append(f.Blocks, b), append(f.Lines, &ssacfg.Line{Offset: offset, Block: b})
	}
	for _, e := range [][2]int{{0, 1}, {1, 1}, {1, 2}, {2, 3}, {2, 4}} {
		from, to := f.Blocks[e[0]], f.Blocks[e[1]]
		from.Succs, to.Preds = append(from.Succs, to), append(to.Preds, from)
	}
	work := map[int]float64{1: 10, 2: 5, 3: 500, 4: 5}
	inLoop := estimateSplit(f, work, leafSamples{byOffset: map[int]float64{1: 1000}, running: 1000})
	after := estimateSplit(f, work, leafSamples{byOffset: map[int]float64{2: 10}})
	inPrologue := estimateSplit(f, work, leafSamples{byOffset: map[int]float64{0: 400, 2: 600}, running: 1000, inPrologue: 400})
	for _, c := range []struct {
		what             string
		got, least, most float64
	}{
		{"the time in a loop that has all the samples", inLoop.looping, 0.99, 1},
		{"the call of a function that only loops", inLoop.calling, 0, 0.01},
		{"the call of a short path past a long error path", after.calling, 0.3, 0.5},
		{"the call of a function with many samples in its prologue", inPrologue.calling, 0.55, 0.65},
	} {
		if c.got < c.least || c.got > c.most {
			t.Errorf("%s has the share %.3f, want %g to %g", c.what, c.got, c.least, c.most)
		}
	}
}
