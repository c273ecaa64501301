package refactorings

import (
	"flag"
	"fmt"
	"go/ast"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

var (
	rounds = flag.Int("rounds", 6, "how many libraries to refactor, about ten cases each")
	seed   = flag.Uint64("seed", 1, "the seed of the first round")
)

// libraries import only public packages, so they type-check anywhere.
var libraries = []string{
	"text/template/parse", "regexp/syntax", "go/scanner", "compress/flate", "text/tabwriter", "image/png",
	"go/doc/comment", "encoding/asn1", "go/constant", "debug/gosym", "text/scanner", "image/gif", "index/suffixarray",
}

// A trial is one refactoring or decoy, known by the mark of its function.
type trial struct {
	kind     string
	function mark
}

// fullRun is how many refactorings it takes to measure precision to a point.
const fullRun = 500

type outcome struct{ right, wrong, missed int }

func (o *outcome) add(other outcome) {
	o.right, o.wrong, o.missed = o.right+other.right, o.wrong+other.wrong, o.missed+other.missed
}

func TestRefactorings(t *testing.T) {
	outcomes := map[string]*outcome{}
	for i := range uint64(*rounds) {
		round(t, *seed+i, outcomes)
	}
	var real, decoy outcome
	for _, kind := range slices.Sorted(maps.Keys(outcomes)) {
		o := outcomes[kind]
		t.Logf("%-30s %4d right %3d wrong %3d missed", kind, o.right, o.wrong, o.missed)
		if strings.HasPrefix(kind, "decoy") {
			decoy.add(*o)
		} else {
			real.add(*o)
		}
	}
	cases := real.right + real.wrong + real.missed
	precision, recall := float64(real.right)/float64(real.right+real.wrong+decoy.wrong), float64(real.right)/float64(cases)
	t.Logf("%d refactorings and %d decoys: precision %.1f%%, recall %.1f%%", cases, decoy.right+decoy.wrong, 100*precision, 100*recall)
	// In a quick run each case is worth over a point, and GOROOT differs between releases.
	wantPrecision, wantRecall := 0.98, 0.90
	if cases < fullRun {
		wantPrecision, wantRecall = 0.95, 0.85
	}
	if precision < wantPrecision || recall < wantRecall || cases == 0 {
		t.Errorf("precision %.3f and recall %.3f, want at least %.2f and %.2f", precision, recall, wantPrecision, wantRecall)
	}
}

// round refactors one library in many places at once and judges the refresh.
func round(t *testing.T, seed uint64, outcomes map[string]*outcome) {
	r := rand.New(rand.NewPCG(seed, 0))
	library, backward := libraries[seed%uint64(len(libraries))], seed%2 == 0
	before := load(t, library, extra(r))
	after := before
	var trials []trial
	used := map[mark]bool{}
	for _, d := range decoys {
		gone, added, name := d.pick(after, r)
		if gone == nil {
			continue
		}
		goneMark, addedMark := after.markAt(gone.Body.Lbrace), after.markAt(added.Body.Lbrace)
		if before.marked(goneMark) == nil || before.marked(addedMark) == nil {
			continue
		}
		a, b := before.apply([]edit{replace(before.marked(addedMark), "")}), after.apply([]edit{replace(gone, ""), replace(added.Name, name)})
		if a != nil && b != nil {
			before, after, used[goneMark], used[addedMark] = a, b, true, true
			if backward {
				goneMark = addedMark
			}
			trials = append(trials, trial{d.name, goneMark})
		}
	}
	for _, i := range r.Perm(len(refactorings)) {
		if next, m := attempt(after, refactorings[i], used, r); next != nil {
			kind := refactorings[i].forward
			if backward {
				kind = refactorings[i].backward
			}
			after, used[m], trials = next, true, append(trials, trial{kind, m})
		}
	}
	if backward {
		before, after = after, before
	}

	was, is := before.graph(), after.graph()
	p, sampled := was.profile(r)
	_, report, err := bridge.Refresh(t.Context(), p, bridge.Options{Dir: after.write(t), Old: before.write(t), Detail: true})
	if err != nil {
		t.Fatalf("seed %d, %s: %v", seed, library, err)
	}
	for _, tr := range trials {
		o, why := judge(tr, was, is, sampled, report)
		if why != "" {
			t.Logf("seed %d, %s, %s: %s", seed, library, tr.kind, strings.ReplaceAll(why, libPath+".", ""))
		}
		if outcomes[tr.kind] == nil {
			outcomes[tr.kind] = &outcome{}
		}
		outcomes[tr.kind].add(o)
	}
}

// attempt applies a refactoring to some function that it suits, and half of
// the time edits that function's body too.
func attempt(c *code, re refactoring, used map[mark]bool, r *rand.Rand) (*code, mark) {
	const maxTries = 12
	tries := 0
	for _, i := range r.Perm(len(c.funcs)) {
		fn := c.funcs[i]
		m := c.markAt(fn.Body.Lbrace)
		if m == 0 || used[m] || len(fn.Body.List) == 0 || fn.Name.Name == "init" || c.fset.File(fn.Pos()).Name() == "extra.go" {
			continue
		}
		edits := re.edits(c, fn, r)
		if edits == nil {
			continue
		}
		if next := c.apply(edits); next != nil {
			return edited(next, next.marked(m), r), m
		}
		if tries++; tries == maxTries {
			break
		}
	}
	return nil, 0
}

func edited(c *code, fn *ast.FuncDecl, r *rand.Rand) *code {
	if fn != nil && r.IntN(2) == 0 {
		if next := c.apply(editBody(c, fn, r)); next != nil {
			return next
		}
	}
	return c
}

// judge calls a trial wrong if its function, or any sampled call from it or to
// it, went to the wrong place, and missed if any of them went nowhere.
func judge(tr trial, was, is *graph, sampled []call, report *bridge.Report) (outcome, string) {
	find := func(f *function) *bridge.Function {
		return &report.Functions[slices.IndexFunc(report.Functions, func(fn bridge.Function) bool { return fn.Name == linkname.Key(f.name) })]
	}
	missed := ""
	for _, f := range was.funcs[tr.function] {
		got, want := find(f), is.funcs[tr.function]
		switch {
		case got.Match != nil && !slices.ContainsFunc(want, func(w *function) bool { return linkname.Key(w.name) == got.Match.Name }):
			return outcome{wrong: 1}, fmt.Sprintf("WRONG: %s became %+v by %s", f.name, *got.Match, got.Reason)
		case got.Match == nil && len(want) == 1 && len(was.funcs[tr.function]) == 1: // one that was split or merged is judged by its calls
			missed = fmt.Sprintf("%s did not become %s; the runner-up is %+v", f.name, want[0].name, got.RunnerUp)
		}
	}
	// Its calls are those that lie in it or call it, in either version.
	concerned := map[mark]bool{}
	for _, g := range []*graph{was, is} {
		for _, c := range g.calls {
			concerned[c.mark] = concerned[c.mark] || slices.Contains(g.funcs[tr.function], c.callee) ||
				slices.ContainsFunc(g.funcs[tr.function], func(f *function) bool { return c.caller == f || strings.HasPrefix(c.caller.name, f.name+"-") })
		}
	}
	for _, c := range sampled {
		if c.mark == 0 || !concerned[c.mark] {
			continue
		}
		var want []bridge.Site
		for _, now := range is.calls {
			if now.mark == c.mark {
				want = append(want, bridge.Site{Caller: now.caller.name, Offset: now.line - now.caller.start, Callee: now.callee.name})
			}
		}
		placed := false
		for _, got := range find(c.caller).Calls {
			if got.Offset != c.line-c.caller.start || got.Callee != c.callee.name || len(got.Path) == 0 {
				continue
			}
			// Several calls of one callee on one line are one call to a profile.
			twin := slices.ContainsFunc(was.calls, func(o call) bool {
				return o.mark != c.mark && o.caller == c.caller && o.line == c.line && o.callee == c.callee
			})
			if placed = true; !twin && !slices.ContainsFunc(got.Path, func(s bridge.Site) bool { return slices.Contains(want, s) }) {
				return outcome{wrong: 1}, fmt.Sprintf("WRONG: %s+%d calling %s went to %v (%s), want %v", c.caller.name, got.Offset, c.callee.name, got.Path, got.Quality, want)
			}
		}
		if !placed && want != nil && missed == "" {
			missed = fmt.Sprintf("%s+%d calling %s did not go to %v", c.caller.name, c.line-c.caller.start, c.callee.name, want)
		}
	}
	if missed != "" {
		return outcome{missed: 1}, missed
	}
	return outcome{right: 1}, ""
}
