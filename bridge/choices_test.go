package bridge_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

// twoChains is a program in which outer and other each call middle, which calls inner.
func twoChains() string {
	return `
func main() {
	for i := range 50 {
		outer(i)
		other(i)
	}
}

//go:noinline
func outer(n int) int {
	n += 11
	n *= 13
	n -= 17
	return middle(n)
}

//go:noinline
func other(n int) int { return middle(n) + 1 }

func middle(n int) int {
	` + costly() + `
	return inner(n)
}

func inner(n int) int { sink = new(string); ` + costly() + `return n }
`
}

func choose(function string, choice bridge.Choice) bridge.Options {
	return bridge.Options{Choices: map[string]bridge.Choice{function: choice}}
}

func tunedOf(r *bridge.Report) []string {
	var list []string
	for _, f := range r.Tuned {
		list = append(list, fmt.Sprintf("%s %s changed=%v gone=%v", f.Function, f.Choice, f.Changed, f.Gone))
	}
	return list
}

func TestChoicesChangeOneFunction(t *testing.T) {
	onEachRelease(t, twoChains(), func(t trial) {
		usual, _ := t.refresh(t.recorded, bridge.Options{Nested: new(true), Withhold: new(true)})
		t.wantCopies("as usual", usual, map[string]int64{"middle": 2, "inner": 3})
		flat, _ := t.refresh(usual, choose("main.outer", bridge.InlineFlat))
		t.wantCopies("without nesting", flat, map[string]int64{"middle": 2, "inner": 2})
		none, report := t.refresh(flat, choose("main.outer", bridge.InlineNone))
		t.wantCopies("withheld", none, map[string]int64{"middle": 1, "inner": 2})
		same(t.T, "withheld calls", []string{"main.outer -> main.middle: tuned"}, withheldCalls(report))

		elsewhere := func(p *profile.Profile) edges.Weights {
			hot := edges.Of(p).Hot()
			maps.DeleteFunc(hot, func(e edges.Edge, _ int64) bool { return e.Caller == "main.outer" })
			return hot
		}
		same(t.T, "the hot edges of other functions", elsewhere(usual), elsewhere(none))
		if got, want := edges.Of(none).Total(), edges.Of(usual).Total(); got != want {
			t.Errorf("the weight is %d with the choice and %d without, so the hot cut can move", got, want)
		}

		for _, opts := range []bridge.Options{{}, {Detail: true}} {
			if _, again := t.refresh(none, opts); again.Changed || len(again.Tuned) != 1 {
				t.Errorf("the next refresh changes the profile: %v, and lists %v", again.Changed, again.Tuned)
			}
		}
		cleared, report := t.refresh(none, bridge.Options{Choices: map[string]bridge.Choice{}})
		same(t.T, "the edges once cleared", edges.Of(usual), edges.Of(cleared))
		same(t.T, "the choices once cleared", nil, tunedOf(report))
	})
}

func TestChoicesOverruleTheLimits(t *testing.T) {
	// Each of many frames would grow by the variables of middle and inner.
	onEachRelease(t, `
func main() {
	for range 20 {
		outer(100)
	}
}

//go:noinline
func outer(n int) int {
	if n > 0 {
		return outer(n-1) + 1
	}
	return middle(n)
}

func middle(n int) int { var buf [900]byte; buf[n&7] = 1; `+costly()+`
	return inner(n) + int(buf[n&3])
}

func inner(n int) int `+withBuffer(900), func(t trial) {
		limited, _ := t.refresh(t.recorded, bridge.Options{Nested: new(true), Withhold: new(true)})
		t.wantCopies("within the limits", limited, map[string]int64{"middle": 0, "inner": 1})
		full, report := t.refresh(limited, choose("main.outer", bridge.InlineFull))
		t.wantCopies("inlined fully", full, map[string]int64{"middle": 1, "inner": 2})
		same(t.T, "withheld calls", nil, withheldCalls(report))

		opts := choose("main.outer", bridge.InlineLimited)
		opts.Withhold = new(false)
		again, _ := t.refresh(full, opts)
		t.wantCopies("limited by choice", again, map[string]int64{"middle": 0, "inner": 1})
	})
}

func TestChoicesFollowTheFunction(t *testing.T) {
	t.Parallel()
	dir := scenario.Extract(t, goMod+"-- main.go --\npackage main\n\nvar sink *string\n"+twoChains())
	opts := choose("main.outer", bridge.InlineNone)
	opts.Dir, opts.Old = dir, "."
	p, _ := refresh(t, record(t, dir), opts)
	for _, step := range []struct{ old, with, want, withheld string }{
		{"outer(", "entry(", "main.entry none changed=false gone=false", "main.entry -> main.middle: tuned"},
		{"n += 11", "n += 12\n", "main.entry none changed=false gone=false", "main.entry -> main.middle: tuned"},
		{"n *= 13\n\tn -= 17", "n /= 3\n\tn ^= 5\n\tn |= 9", "main.entry none changed=true gone=false", "main.entry -> main.middle: tuned"},
	} {
		scenario.Replace(t, dir, step.old, step.with)
		for range 2 { // The second run finds nothing to do.
			var report *bridge.Report
			p, report = refresh(t, p, bridge.Options{Dir: dir})
			same(t, "the choices after "+step.with, []string{step.want}, tunedOf(report))
			same(t, "withheld calls after "+step.with, []string{step.withheld}, withheldCalls(report))
		}
	}

	opts = choose("main.entry", bridge.InlineNone)
	opts.Dir, opts.Choices["main.missing"] = dir, bridge.InlineFull
	_, report := refresh(t, p, opts)
	same(t, "the choices when made anew", []string{"main.entry none changed=false gone=false", "main.missing full changed=true gone=true"}, tunedOf(report))

	opts.Choices["main.entry"] = "some"
	if _, _, err := bridge.Refresh(t.Context(), p, opts); err == nil || !strings.Contains(err.Error(), `cannot have the choice "some"`) {
		t.Errorf("an unknown choice gives %v", err)
	}
}

func TestListAlternatives(t *testing.T) {
	t.Parallel()
	dir := scenario.Extract(t, goMod+"-- main.go --\npackage main\n\nvar sink *string\n"+twoChains())
	opts := choose("main.other", bridge.InlineFlat)
	opts.Dir, opts.Nested = dir, new(true)
	list, err := bridge.ListAlternatives(t.Context(), []bridge.Input{{Profile: record(t, dir)}}, opts)
	scenario.Must(t, err)
	var got []string
	for _, a := range list {
		got = append(got, fmt.Sprint(a.Function, " ", a.Choices, a.Inlines))
	}
	if !slices.IsSortedFunc(list, func(a, b bridge.Alternatives) int { return cmp.Compare(b.Promise, a.Promise) }) || list[len(list)-1].Promise <= 0 {
		t.Errorf("the promises are not positive and falling: %+v", list)
	}
	slices.Sort(got)
	same(t, "the alternatives", []string{
		"main.middle [usual none] [main.inner]",
		"main.other [flat usual none] [main.inner main.middle]",
		"main.outer [usual flat none] [main.inner main.middle]",
	}, got)
}
