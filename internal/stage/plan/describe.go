package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Call is a hot call as one function's code has it, with what has been decided for it.
// The calls that the compiler inlines without a profile, or that it inserts itself, have none.
type Call struct {
	// Chain leads from the function that is compiled, through the calls that are inlined into it. The last step is the call itself.
	Chain []Step

	Decision Decision
	Reason   Reason // empty unless it is left

	// Price is that of inlining it. It has no cost if the compiler cannot.
	Price

	// Inferred says that no measured edge makes it hot there.
	Inferred bool

	// Withheld says that it is left by the plan, and that the compiler could inline it.
	Withheld bool
}

// A Step is a call in the source of a function.
type Step struct {
	edges.Edge
	From *ssacfg.Func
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
	Closure     Reason = "closure"  // the call is indirect, and the compiler cannot test for a closure
	Indirect    Reason = "indirect" // it tests for another callee, or cannot for this one
	Recursive   Reason = "recursive"
	Rare        Reason = "rare" // the callee is hot nowhere, or runs too seldom here
)

// Calls lists the hot calls, by the function that is compiled. It gives up when ctx ends, which the caller must check.
func (plan Plan) Calls(ctx context.Context) []Call {
	p := plan.planner
	if p == nil {
		p = newPlanner(ctx, plan.Draft, settings.Settings{})
	}
	d := describer{planner: p, draft: plan.Draft, decided: plan.decided, compiled: inliner.New(p.code, plan.Draft.Edges()), measured: map[edges.Site]bool{}}
	for e := range plan.Draft.Measured().Weights().Hot() {
		d.measured[e.Site()] = true
	}
	for _, h := range p.hosts {
		d.host, d.used = h, 1
		if plan.planner != nil {
			d.used = max(minUsed, plan.decided.used[h])
		}
		d.addCalls(p.price(d.compiled, h, d.compiled.Compile(h.Instance), d.used), nil)
	}
	return d.calls
}

// A describer lists the calls of one host after another.
type describer struct {
	*planner
	draft    draft.Draft
	decided  decisions
	compiled *inliner.Model      // the compiler with the finished draft
	measured map[edges.Site]bool // the lines that are hot in the recording

	host  *host
	used  float64
	calls []Call
}

// addCalls adds the sampled calls of a host or a copy, given the chain that leads to it.
func (d *describer) addCalls(caller *priced, chain []Step) {
	for _, sampled := range caller.samples.sorted() {
		step := Step{edges.Edge{Caller: caller.Name, Offset: sampled.offset, Callee: sampled.callee}, caller.Func}
		line := d.host.line(caller.Func.Start + sampled.offset - d.host.Func.Start)
		call := Call{Chain: append(slices.Clip(chain), step), Inferred: chain != nil || !d.measured[line]}
		samples := caller.samples.calls[sampled]

		if i := slices.IndexFunc(caller.inner, func(c *priced) bool { return c.samples == samples }); i >= 0 {
			inner := caller.inner[i]
			if call.Decision, call.Price = Inlined, inner.Price; inner.Call.Devirtualized {
				call.Decision, call.Benefit = Devirtualized, d.used*d.overhead(inner.Instance, samples)
			}
			if inner.NeedsProfile() {
				d.calls = append(d.calls, call)
			}
			d.addCalls(inner, call.Chain)
			continue
		}
		refused := d.decided.hosts[d.host].refused[line.Offset]
		refused.reason = cmp.Or(d.draft.Withheld[line], refused.reason)
		isHot := refused.reason != "" || (chain == nil && d.hotLines[line])
		if callee := d.byName[sampled.callee]; callee != nil && isHot {
			call.Price = Price{Benefit: d.used * d.overhead(callee.Instance, samples)}
			call.Decision, call.Reason = d.decision(caller.Node, step.Edge, callee, refused.reason)
			if call.Withheld = call.Decision == Left && (call.Reason == Reason(refused.reason) || d.isBarred(sampled.callee)); call.Withheld {
				call.Price = cmp.Or(refused.Price, call.Price)
			}
			if call.Decision != "" {
				d.calls = append(d.calls, call)
			}
		}
	}
}

// decision says what becomes of a call that is not inlined. The decision is empty if the source has no such call.
func (d *describer) decision(caller *inliner.Node, call edges.Edge, callee *host, refused recording.Reason) (Decision, Reason) {
	named, indirect := false, false
	for _, c := range d.compiled.Calls(caller.Instance) {
		switch {
		case c.Offset != call.Offset:
		case c.Callee.Name == call.Callee && c.Devirtualized && caller.Parent == nil:
			return Devirtualized, ""
		case c.Site.Kind == ssacfg.Static:
			named = named || c.Callee.Name == call.Callee
		default:
			indirect = indirect || !compiler.MayInsert(call.Caller, call.Callee)
		}
	}
	switch body, _ := d.code.Describe(callee.Func); {
	case !named && !indirect:
		return "", ""
	case body.Obstacle != "":
		return Left, Reason(body.Obstacle)
	case d.isBarred(call.Callee):
		return Left, Reason(recording.Barred)
	case !named && callee.Func.Parent != nil:
		return Left, Closure
	case d.compiled.IsTooLarge(callee.Instance):
		return Left, LargeCallee
	case caller.Host().Body.IsBig():
		return Left, LargeCaller
	case refused != "":
		return Left, Reason(refused)
	case !named:
		return Left, Indirect
	case call.Caller == call.Callee:
		return Left, Recursive
	}
	return Left, Rare
}
