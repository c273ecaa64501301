package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// This file shows the decisions of the plan.

// briefDecisions is how many calls are listed without -v.
const briefDecisions = 15

// byBenefit returns the selected calls, the one that has most to gain first.
func byBenefit(calls []bridge.PlannedCall, selected func(bridge.PlannedCall) bool) []bridge.PlannedCall {
	calls = slices.DeleteFunc(slices.Clone(calls), func(c bridge.PlannedCall) bool { return !selected(c) })
	slices.SortStableFunc(calls, func(a, b bridge.PlannedCall) int { return cmp.Compare(b.Benefit, a.Benefit) })
	return calls
}

// estimate formats a percentage of CPU time that was not measured.
func estimate(percent float64) string {
	if percent < 0.005 {
		return "<0.01%"
	}
	return fmt.Sprintf("~%.2f%%", percent)
}

// chainWords names the callees on the way to a call, each with the line on which it is called.
func chainWords(c bridge.PlannedCall, st style) string {
	var steps []string
	for _, s := range c.Chain {
		steps = append(steps, fmt.Sprintf("%s at %s", st.name(s.Callee), st.quote(fmt.Sprintf("%s:%d", path.Base(s.File), s.Line))))
	}
	return strings.Join(steps, ", and in that ")
}

// decisionWords says what becomes of a call, and why.
func decisionWords(c bridge.PlannedCall) string {
	switch {
	case c.Decision == bridge.Left && c.Reason == bridge.LeftReason(bridge.WithheldSize) && c.Cost > c.Benefit:
		return "not inlined: " + reasonWords(c.Reason) + ", which costs " + estimate(c.Cost)
	case c.Decision == bridge.Left:
		return "not inlined: " + reasonWords(c.Reason)
	case len(c.Chain) > 1:
		return "inlined into the copy of its caller, where it pays"
	case c.Inferred:
		return string(c.Decision) + ", by an inferred edge"
	}
	return string(c.Decision)
}

// decisions lists what becomes of the hot calls in one of today's functions.
func decisions(plan []bridge.PlannedCall, function string, st style) section {
	s := section{label: "plan", headings: []string{"Saves:", "Call", "Decision"}, brief: briefDecisions}
	for _, c := range byBenefit(plan, func(c bridge.PlannedCall) bool { return c.Host() == function }) {
		s.text = "its hot calls, with an estimate of the CPU time that inlining each saves"
		s.add(span{plain, estimate(c.Benefit)}, span{plain, chainWords(c, st)}, decisionSpan(c))
	}
	return s
}

// decisionsOn lists what becomes of the hot calls that lead to one of today's functions.
func (r Result) decisionsOn(function string, st style) section {
	s := section{label: "callers", headings: []string{"Saves:", "Caller", "Decision"}, brief: briefDecisions}
	for _, c := range byBenefit(r.Plan, func(c bridge.PlannedCall) bool { return c.Calls(function) }) {
		s.add(span{plain, estimate(c.Benefit)}, span{plain, st.name(c.Call().Caller) + " at " + r.where(c.Call())}, decisionSpan(c))
	}
	return s
}

func decisionSpan(c bridge.PlannedCall) span {
	if c.Decision == bridge.Left {
		return span{yellow, decisionWords(c)}
	}
	return span{green, decisionWords(c)}
}

// where gives the place of a call. In the user's own module, the path is from that module's root.
func (r Result) where(call bridge.Step) string {
	for _, m := range r.Modules {
		if file, inside := strings.CutPrefix(call.File, m.Path+"/"); inside && linkname.Within(r.Package, m.Path) {
			return fmt.Sprintf("%s:%d", file, call.Line)
		}
	}
	return place(call.File, call.Line)
}

// A remedy is a change of source that lets the compiler inline a call.
type remedy struct {
	words    string
	inCaller bool // and not in the callee
}

var remedies = map[bridge.LeftReason]remedy{
	bridge.LeftDirective:   {words: "remove the callee's //go:noinline"},
	bridge.LeftDefer:       {words: "replace the callee's defer, or move it to a function of its own"},
	bridge.LeftGo:          {words: "move the callee's go statement to a function of its own"},
	bridge.LeftRecover:     {words: "move the callee's recover further out"},
	bridge.LeftLargeCallee: {words: "move the callee's rare paths to other functions"},
	bridge.LeftLargeCaller: {words: "split the caller", inCaller: true},
	bridge.LeftClosure:     {words: "make the closure a named function, or a method behind an interface"},
}

// Freeable returns the hot calls that a change of the user's own source would let the compiler inline, the most gainful first.
func Freeable(plan []bridge.PlannedCall) []bridge.PlannedCall {
	return byBenefit(plan, func(c bridge.PlannedCall) bool {
		r, exists := remedies[c.Reason]
		return exists && len(c.Chain) == 1 && ((r.inCaller && c.OwnCaller) || (!r.inCaller && c.OwnCallee))
	})
}

// Remedies prints the plan of a result, which holds what [Freeable] has returned.
func (p Printer) Remedies(r Result) {
	s, st := section{headings: []string{"Saves:", "Where", "Call", "To free it"}, brief: briefDecisions}, p.style()
	for _, c := range r.Plan {
		call := c.Call()
		s.add(cells(estimate(c.Benefit), r.where(call), st.call(call.Caller, call.Callee), remedies[c.Reason].words)...)
	}
	d := document{title: r.title(), headline: "no change of your own source would let the compiler inline another hot call", sections: []section{s}}
	if len(r.Plan) > 0 {
		d.headline = "a change of your source would let the compiler inline " + plural(len(r.Plan), "more hot call")
		d.next = `the savings of CPU time are estimates; "pgorefresh explain FUNC" says more, and "pgorefresh bench" measures`
	}
	p.document(d)
}
