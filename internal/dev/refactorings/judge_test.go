package refactorings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
)

// A judge compares a report with what the marks say.
type judge struct {
	was, is *graph
	sampled []call
	report  *bridge.Report
}

// A ruling is the judge's word on one function or call.
type ruling struct {
	quality       match.Quality
	wrong, missed string // what went amiss, if anything
}

func (j *judge) find(f *function) *bridge.Function {
	return &j.report.Functions[slices.IndexFunc(j.report.Functions, func(fn bridge.Function) bool { return fn.Name == linkname.Key(f.name) })]
}

// function rules on an old function with the mark m.
func (j *judge) function(f *function, m mark) ruling {
	got, want := j.find(f), j.is.funcs[m]
	r := ruling{quality: got.Quality}
	switch {
	case got.Match != nil && !slices.ContainsFunc(want, func(w *function) bool { return linkname.Key(w.name) == got.Match.Name }):
		r.wrong = fmt.Sprintf("WRONG: %s became %+v by %s and %s", f.name, *got.Match, got.Reason, got.Rule)
	case got.Match == nil && len(want) == 1 && len(j.was.funcs[m]) == 1: // One that was split or merged is judged by its calls.
		r.missed = fmt.Sprintf("%s did not become %s; %s refused %+v", f.name, want[0].name, got.Rule, got.RunnerUp)
	}
	return r
}

// becomes reports whether one of today's functions has the mark or the name of an old one.
func (j *judge) becomes(old, today *function) bool {
	if linkname.Local(old.name) == linkname.Local(today.name) {
		return true
	}
	for m, funcs := range j.was.funcs {
		if slices.Contains(funcs, old) {
			return m == 0 || slices.Contains(j.is.funcs[m], today) // An adapter has no mark to go by.
		}
	}
	return false
}

// call rules on a sampled call that has a mark.
func (j *judge) call(c call) ruling {
	var want []bridge.Site
	for _, now := range j.is.calls {
		if now.mark == c.mark && (!c.dispatched || j.becomes(c.callee, now.callee)) {
			want = append(want, bridge.Site{Caller: now.caller.name, Offset: now.line - now.caller.start, Callee: now.callee.name})
		}
	}
	// Several calls of one callee on one line are one call to a profile.
	twin := slices.ContainsFunc(j.was.calls, func(o call) bool {
		return o.mark != c.mark && o.caller == c.caller && o.line == c.line && o.callee == c.callee
	})
	var r ruling
	offset := c.line - c.caller.start
	for _, got := range j.find(c.caller).Calls {
		if got.Offset != offset || got.Callee != c.callee.name || len(got.Path) == 0 {
			continue
		}
		r.quality = got.Quality
		if !twin && !slices.ContainsFunc(got.Path, func(s bridge.Site) bool { return slices.Contains(want, s) }) {
			r.wrong = fmt.Sprintf("WRONG: %s+%d calling %s went to %v (%s), want %v", c.caller.name, offset, c.callee.name, got.Path, got.Quality, want)
			return r
		}
	}
	if r.quality == match.Unmatched && want != nil {
		r.missed = fmt.Sprintf("%s+%d calling %s did not go to %v", c.caller.name, offset, c.callee.name, want)
	}
	return r
}

// trial calls a trial wrong if its function, or any sampled call from it or to
// it, went to the wrong place, and missed if any of them went nowhere.
func (j *judge) trial(tr trial) (outcome, string) {
	var rulings []ruling
	for _, f := range j.was.funcs[tr.function] {
		rulings = append(rulings, j.function(f, tr.function))
	}
	concerned := j.callsOf(tr.function)
	for _, c := range j.sampled {
		if c.mark != 0 && concerned[c.mark] {
			rulings = append(rulings, j.call(c))
		}
	}
	if i := slices.IndexFunc(rulings, func(r ruling) bool { return r.wrong != "" }); i >= 0 {
		return outcome{wrong: 1}, rulings[i].wrong
	}
	if i := slices.IndexFunc(rulings, func(r ruling) bool { return r.missed != "" }); i >= 0 {
		return outcome{missed: 1}, rulings[i].missed
	}
	return outcome{right: 1}, ""
}

// callsOf returns the marks of the calls that lie in a function or call it, in either version.
func (j *judge) callsOf(m mark) map[mark]bool {
	concerned := map[mark]bool{}
	for _, g := range []*graph{j.was, j.is} {
		for _, c := range g.calls {
			holds := func(f *function) bool {
				inInit := strings.Contains(f.name, ".init.") && strings.HasPrefix(c.caller.name, f.name+".")
				return c.caller == f || strings.HasPrefix(c.caller.name, f.name+"-") || inInit
			}
			if slices.Contains(g.funcs[m], c.callee) || slices.ContainsFunc(g.funcs[m], holds) {
				concerned[c.mark] = true
			}
		}
	}
	return concerned
}

// adjusted counts all the marked functions and calls that are graded adjusted, and describes the wrong ones.
func (j *judge) adjusted(all *results) (wrong []string) {
	tally := func(o *outcome, r ruling) {
		switch {
		case r.quality != match.Adjusted:
		case r.wrong == "":
			o.right++
		default:
			o.wrong++
			wrong = append(wrong, r.wrong)
		}
	}
	for _, m := range slices.Sorted(maps.Keys(j.was.funcs)) {
		for _, f := range j.was.funcs[m] {
			if m != 0 {
				tally(&all.functions, j.function(f, m))
			}
		}
	}
	for _, c := range j.sampled {
		if c.mark != 0 {
			tally(&all.calls, j.call(c))
		}
	}
	return wrong
}
