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

// A trial is a recorded program, and the compiler that judges its profiles.
type trial struct {
	*testing.T
	toolchain compiletest.Toolchain
	dir       string
	recorded  *profile.Profile
}

// onEachRelease runs a test on a program with every verified release of Go.
func onEachRelease(t *testing.T, source string, test func(trial)) {
	t.Helper()
	dir := scenario.Extract(t, goMod+"-- main.go --\npackage main\n\nvar sink *string\n"+source)
	recorded := record(t, dir)
	for _, toolchain := range []compiletest.Toolchain{"", compiletest.Next} {
		t.Run(string(toolchain), func(t *testing.T) {
			if toolchain != "" {
				toolchain.Compile(t, dir, "") // This skips the test if the toolchain cannot be had.
				t.Setenv("GOTOOLCHAIN", string(toolchain))
			}
			test(trial{t, toolchain, dir, recorded})
		})
	}
}

func (t trial) refresh(p *profile.Profile, opts bridge.Options) (*profile.Profile, *bridge.Report) {
	t.Helper()
	opts.Dir = t.dir
	return refresh(t.T, p, opts)
}

// wantCopies checks how often the compiler inlines each callee with a profile.
func (t trial) wantCopies(what string, p *profile.Profile, want map[string]int64) {
	t.Helper()
	out := t.toolchain.Compile(t.T, t.dir, scenario.Save(t.T, p), "-m")
	got := map[string]int64{}
	for callee := range want {
		got[callee] = int64(strings.Count(out, "inlining call to "+callee+"\n"))
	}
	same(t.T, "the copies "+what, want, got)
}

func withheldCalls(r *bridge.Report) []string {
	var calls []string
	for _, w := range r.Withheld {
		calls = append(calls, fmt.Sprintf("%s -> %s: %s", w.Caller, w.Callee, w.Reason))
	}
	return calls
}

// withBuffer returns the body of a function with a variable of the given size in its frame.
func withBuffer(size int) string {
	return fmt.Sprintf("{ var buf [%d]byte; buf[n&7] = 1; sink = new(string); %s return n + int(buf[n&3]) }", size, costly())
}

func TestWithholdKeepsBufferInItsFrame(t *testing.T) {
	onEachRelease(t, `
func main() {
	for i := range 50 {
		serve(i)
	}
}

//go:noinline
func serve(n int) int {
	n = large(n)
	n += int(create(n)[1])
	return small(n)
}

func create(n int) *[4096]byte { buf := new([4096]byte); sink = new(string); `+costly()+`buf[n&7] = 1; return buf }

func large(n int) int `+withBuffer(4096)+`
func small(n int) int `+withBuffer(64), func(t trial) {
		t.wantCopies("as recorded", t.recorded, map[string]int64{"large": 1, "small": 1})
		out, report := t.refresh(t.recorded, bridge.Options{Withhold: new(true)})
		t.wantCopies("with -withhold", out, map[string]int64{"large": 0, "small": 1, "create": 0})
		same(t.T, "withheld calls", []string{"main.serve -> main.create: frame", "main.serve -> main.large: frame"}, withheldCalls(report))
		if report.Hot.Precise != report.Hot.Checked() || len(report.Losses) > 0 {
			t.Errorf("the hot weight is %+v with losses %v, want all of it precise", report.Hot, report.Losses)
		}
		if !slices.ContainsFunc(out.Sample, func(s *profile.Sample) bool { return s.HasLabel(recording.WithheldLabel, "frame") }) {
			t.Error("no sample is labelled as withheld")
		}
		back, _ := t.refresh(out, bridge.Options{Withhold: new(false)})
		same(t.T, "with -withhold=false", edges.Of(t.recorded), edges.Of(back))
	})
}

func TestWithholdSeesTypeGrow(t *testing.T) {
	t.Parallel()
	body := strings.Replace(withBuffer(64), "[64]", "[size]", 1)
	dir := scenario.Extract(t, goMod+"-- main.go --\npackage main\n\nvar sink *string\n\nconst size = 64\n"+chain("", body))
	small, report := refresh(t, record(t, dir), bridge.Options{Dir: dir, Old: ".", Withhold: new(true)})
	same(t, "withheld calls", nil, withheldCalls(report))
	scenario.Replace(t, dir, "size = 64", "size = 4096")
	_, report = refresh(t, small, bridge.Options{Dir: dir})
	same(t, "withheld calls with a buffer", []string{"main.middle -> main.inner: frame"}, withheldCalls(report))
}

func TestWithholdCountsFramesOfRecursion(t *testing.T) {
	onEachRelease(t, `
func main() {
	for range 50 {
		deep(60)
		flat(60)
	}
}

//go:noinline
func deep(n int) int {
	if n > 0 {
		return deep(n - 1)
	}
	return underDeep(n)
}

//go:noinline
func flat(n int) int { return underFlat(n) }

func underDeep(n int) int `+withBuffer(800)+`
func underFlat(n int) int `+withBuffer(800), func(t trial) {
		t.wantCopies("as recorded", t.recorded, map[string]int64{"underDeep": 1, "underFlat": 1})
		out, report := t.refresh(t.recorded, bridge.Options{Withhold: new(true)})
		t.wantCopies("with -withhold", out, map[string]int64{"underDeep": 0, "underFlat": 1})
		same(t.T, "withheld calls", []string{"main.deep -> main.underDeep: frame"}, withheldCalls(report))
	})
}

func TestWithholdDropsLightestCallsOfLargeHost(t *testing.T) {
	const steps = 12
	var calls, callees strings.Builder
	for i := range steps {
		fmt.Fprintf(&calls, "for range %d { n = step%d(n) }\n", 20-i, i)
		fmt.Fprintf(&callees, "func step%d(n int) int { sink = new(string); %s return n }\n", i, strings.Repeat(costly(), 8))
	}
	source := "func main() { run(1) }\n\n//go:noinline\nfunc run(n int) int {\n" + calls.String() + "return n }\n" + callees.String()
	onEachRelease(t, source, func(t trial) {
		t.wantCopies("as recorded", t.recorded, map[string]int64{"step0": 1, "step11": 1})
		out, report := t.refresh(t.recorded, bridge.Options{Withhold: new(true)})
		t.wantCopies("with -withhold", out, map[string]int64{"step0": 1, "step11": 0})
		if got := withheldCalls(report); !slices.ContainsFunc(got, func(call string) bool { return strings.HasPrefix(call, "main.run -> main.step11:") }) {
			t.Errorf("the withheld calls are %q, want the lightest among them", got)
		}
	})
}

// chain returns a program in which outer calls middle, which calls inner.
func chain(middleDirective, innerBody string) string {
	return `
func main() {
	for i := range 50 {
		outer(i)
	}
}

//go:noinline
func outer(n int) int { return middle(n) }

` + middleDirective + `
func middle(n int) int {
	` + costly() + `
	return inner(n)
}

func inner(n int) int ` + innerBody
}

func TestNestedAddsOnlyKeysThatPay(t *testing.T) {
	for _, c := range []struct {
		name, source string
		keys         int
		copies       map[string]int64
	}{
		{"usable", chain("", withBuffer(64)), 1, map[string]int64{"middle": 1, "inner": 2}},
		{"buffer", chain("", withBuffer(4096)), 0, map[string]int64{"middle": 1, "inner": 1}},
		{"directive", chain("//go:noinline", withBuffer(64)), 0, map[string]int64{"middle": 0, "inner": 1}},
		{"defer", chain("", "{ defer func() {}(); sink = new(string); return n }"), 0, map[string]int64{"middle": 1, "inner": 0}},
		{"budget", chain("", "{ sink = new(string); "+strings.Repeat(costly(), 20)+" return n }"), 0, map[string]int64{"middle": 1, "inner": 0}},
	} {
		t.Run(c.name, func(t *testing.T) {
			onEachRelease(t, c.source, func(t trial) {
				out, _ := t.refresh(t.recorded, bridge.Options{Nested: new(true)})
				t.wantCopies("with -nested", out, c.copies)
				keys := slices.DeleteFunc(inferred(out, "nested"), func(key string) bool { return !strings.HasPrefix(key, "main.") })
				if len(keys) != c.keys {
					t.Errorf("the nested keys are %q, want %d", keys, c.keys)
				}
			})
		})
	}
}

func TestNoInline(t *testing.T) {
	onEachRelease(t, chain("", withBuffer(64)), func(t trial) {
		barred, report := t.refresh(t.recorded, bridge.Options{Nested: new(true), NoInline: map[string]bool{"main.middle": true}})
		t.wantCopies("with the bar", barred, map[string]int64{"middle": 0, "inner": 1})
		same(t.T, "withheld calls", []string{"main.outer -> main.middle: noinline"}, withheldCalls(report))

		merged, _, err := bridge.Merge(t.Context(), []bridge.Input{{Profile: t.recorded}, {Profile: barred}}, bridge.Options{Dir: t.dir})
		scenario.Must(t.T, err)
		t.wantCopies("after a merge", merged, map[string]int64{"middle": 0})

		forgotten, _ := t.refresh(barred, bridge.Options{NoInline: map[string]bool{"main.middle": false}})
		t.wantCopies("once it is forgotten", forgotten, map[string]int64{"middle": 1})

		t.dir = scenario.Copy(t.T, t.dir)
		scenario.Replace(t.T, t.dir, "middle(", "centre(")
		renamed, report := t.refresh(barred, bridge.Options{})
		t.wantCopies("after a rename", renamed, map[string]int64{"centre": 0, "inner": 1})
		same(t.T, "withheld calls after a rename", []string{"main.outer -> main.centre: noinline"}, withheldCalls(report))

		forgotten, _ = t.refresh(renamed, bridge.Options{NoInline: map[string]bool{"main.centre": false}})
		t.wantCopies("once it is forgotten by its new name", forgotten, map[string]int64{"centre": 1})
	})
}

// The profile's only edge to inner is a nested key, which no measured call would show to be unsafe.
func TestKeyThatHasBecomeUnsafeIsRemoved(t *testing.T) {
	t.Parallel()
	source := strings.Replace(chain("", strings.Replace(withBuffer(64), "[64]", "[size]", 1)), "\t"+costly()+"\n", "", 1)
	for old, with := range map[string]string{"size = 64": "size = 4096", "//go:noinline": "//go:nosplit\n//go:noinline"} {
		dir := scenario.Extract(t, goMod+"-- main.go --\npackage main\n\nvar sink *string\n\nconst size = 64\n"+source)
		safe, _ := refresh(t, record(t, dir), bridge.Options{Dir: dir, Old: ".", Withhold: new(true), Nested: new(true)})
		copies := func(p *profile.Profile) int {
			return strings.Count(compiletest.Compile(t, dir, scenario.Save(t, p), "-m"), "inlining call to inner")
		}
		before := copies(safe)
		scenario.Replace(t, dir, old, with)
		if out, _ := refresh(t, safe, bridge.Options{Dir: dir}); before != 1 || copies(out) != 0 {
			t.Errorf("with %q, inner is inlined %d times, and was %d times", with, copies(out), before)
		}
	}
}

func TestBufferOfExecutableStaysOutOfFrames(t *testing.T) {
	t.Parallel()
	for _, allocation := range []string{"new([4096]byte)[:]", "make([]byte, 4096)"} {
		source := strings.Replace(chain("", "{ return int(create(n)[1]) }"), "\t"+costly()+"\n", "", 1) +
			"\nfunc create(n int) []byte {\nbuf := " + allocation + "\nsink = new(string)\n" + strings.ReplaceAll(costly(), ";", "\n") + "buf[n&7] = 1\nreturn buf\n}\n"
		dir := scenario.Extract(t, goMod+"-- main.go --\npackage main\n\nvar sink *string\n"+source)
		executable, _, err := buildAndRun(t, dir, "")
		scenario.Must(t, err)
		out, _ := refresh(t, record(t, dir), bridge.Options{Dir: t.TempDir(), Binary: executable, Withhold: new(true), Nested: new(true)})
		if messages := compiletest.Compile(t, dir, scenario.Save(t, out), "-m"); strings.Contains(messages, "inlining call to create") {
			t.Errorf("a callee that returns %s is inlined", allocation)
		}
	}
}
