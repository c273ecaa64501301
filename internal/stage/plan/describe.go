package plan

import (
	"cmp"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Call is a hot call as one function's code has it, with what has been decided for it.
// The calls that the compiler inlines without a profile, or that it inserts itself, have none.
type Call struct {
	edges.Edge

	// Via are the inlined calls that lead to its caller from the function that is compiled, outermost first.
	Via []edges.Edge

	Decision Decision
	Reason   Reason // empty unless it is left
	Price           // of inlining it; zero if the compiler cannot
}

// A Decision says what becomes of a call.
type Decision string

// The decisions.
const (
	Inlined       Decision = "inlined"
	Devirtualized Decision = "devirtualized" // it is tested for its callee, which is then inlined or called directly
	Left          Decision = "left"          // it stays a call
)

// A Reason says why a call is left. It is a [recording.Reason] if that is the plan's
// doing, an [inliner.Obstacle] in the callee, or else one of the constants.
type Reason string

// The reasons for which the compiler leaves a call, besides the obstacles.
const (
	LargeCallee Reason = "large-callee"
	LargeCaller Reason = "large-caller"
	Indirect    Reason = "indirect" // the compiler cannot test for this callee, or tests for another
	Recursive   Reason = "recursive"
	Rare        Reason = "rare" // it runs too seldom in this place
)

// describe lists the hot calls, given the finished draft and the model of the compiler with it.
func (p *planner) describe(ds decisions, d draft.Draft, compiled *inliner.Model) []Call {
	var calls []Call
	for _, h := range p.hosts {
		var visit func(caller *priced, via []edges.Edge)
		visit = func(caller *priced, via []edges.Edge) {
			for _, sampled := range caller.samples.sorted() {
				call := Call{Edge: edges.Edge{Caller: caller.Name, Offset: sampled.offset, Callee: sampled.callee}, Via: via}
				samples := caller.samples.calls[sampled]
				if i := slices.IndexFunc(caller.inner, func(c *priced) bool { return c.samples == samples }); i >= 0 {
					inner := caller.inner[i]
					if call.Decision, call.Price = Inlined, inner.Price; inner.Call.Devirtualized {
						call.Decision = Devirtualized
					}
					if inner.NeedsProfile() {
						calls = append(calls, call)
					}
					visit(inner, append(slices.Clip(via), call.Edge))
					continue
				}
				line := h.line(caller.Func.Start + sampled.offset - h.Func.Start)
				refused := ds.hosts[h].refused[line.Offset]
				refused.reason = cmp.Or(d.Withheld[line], refused.reason)
				isHot := refused.reason != "" || (via == nil && p.hotLines[line])
				if isHot && p.describeLeft(&call, compiled, caller.Node, refused) {
					calls = append(calls, call)
				}
			}
		}
		visit(p.price(compiled, h, compiled.Compile(h.Instance), max(minUsed, ds.used[h])), nil)
	}
	return calls
}

// describeLeft fills in the decision for a call that is not inlined. It reports false if the source has no such call.
func (p *planner) describeLeft(call *Call, compiled *inliner.Model, caller *inliner.Node, refused refusal) bool {
	callee := p.byName[call.Callee]
	if callee == nil {
		return false
	}
	named, indirect := false, false
	for _, c := range compiled.Calls(caller.Instance) {
		switch {
		case c.Offset != call.Offset:
		case c.Callee.Name == call.Callee && c.Devirtualized && caller.Parent == nil:
			call.Decision = Devirtualized
			return true
		case c.Site.Kind == ssacfg.Static:
			named = named || c.Callee.Name == call.Callee
		default:
			indirect = indirect || !compiler.MayInsert(call.Caller, call.Callee)
		}
	}
	body, _ := p.code.Describe(callee.Func)
	switch call.Decision = Left; {
	case body.Obstacle != "":
		call.Reason = Reason(body.Obstacle)
	case p.isBarred(call.Callee):
		call.Reason = Reason(recording.Barred)
	case caller.Host().Body.IsBig():
		call.Reason = LargeCaller
	case refused.reason != "":
		call.Reason, call.Price = Reason(refused.reason), refused.Price
	case !named:
		call.Reason = Indirect
	case compiled.IsTooLarge(callee.Instance):
		call.Reason = LargeCallee
	case call.Caller == call.Callee:
		call.Reason = Recursive
	default:
		call.Reason = Rare
	}
	return named || indirect
}
