package bridge

import (
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/stage/plan"
)

// A PlannedCall is a hot call with what has been decided for it.
type PlannedCall struct {
	// Chain leads from the function that is compiled, through the calls that are inlined into it. The last step is the call itself.
	Chain []Step `json:"chain"`

	Decision Decision   `json:"decision"`
	Reason   LeftReason `json:"reason,omitempty"` // why it is left

	// Benefit and Cost are estimates for inlining it, in percent of the program's CPU time. Cost is 0 if the compiler cannot.
	Benefit float64 `json:"benefit"`
	Cost    float64 `json:"cost"`

	// Inferred says that no measured edge makes it hot there.
	Inferred bool `json:"inferred,omitempty"`

	// Withheld says that it is left by the plan, and that the compiler could inline it.
	Withheld bool `json:"withheld,omitempty"`

	// OwnCaller and OwnCallee say whether the caller and the callee of the last step are in the main package's module.
	OwnCaller bool `json:"ownCaller,omitempty"`
	OwnCallee bool `json:"ownCallee,omitempty"`
}

// Call returns the last step.
func (c PlannedCall) Call() Step { return c.Chain[len(c.Chain)-1] }

// A Step is a call with its place in the source.
type Step struct {
	Site
	File string `json:"file"`
	Line int    `json:"line"`
}

// A Decision says what becomes of a call.
type Decision = plan.Decision

// The decisions.
const (
	Inlined       = plan.Inlined
	Devirtualized = plan.Devirtualized // it is tested for its callee, which is then inlined or called directly
	Left          = plan.Left          // it stays a call
)

// A LeftReason says why a call is left. It is a [WithheldReason] if that is the plan's doing. Later releases may add reasons.
type LeftReason = plan.Reason

// The reasons that lie in the compiler.
const (
	LeftDirective   = LeftReason(inliner.Directive) // the callee has //go:noinline or the like
	LeftDefer       = LeftReason(inliner.Defers)
	LeftGo          = LeftReason(inliner.Spawns)
	LeftRecover     = LeftReason(inliner.Recovers)
	LeftCallerPC    = LeftReason(inliner.ReadsPC)
	LeftLargeCallee = plan.LargeCallee
	LeftLargeCaller = plan.LargeCaller
	LeftClosure     = plan.Closure
	LeftIndirect    = plan.Indirect
	LeftRecursive   = plan.Recursive
	LeftRare        = plan.Rare
)

// plannedCalls returns [Report.Plan].
func plannedCalls(code *today.Code, calls []plan.Call) []PlannedCall {
	var list []PlannedCall
	for _, c := range calls {
		planned := PlannedCall{Decision: c.Decision, Reason: c.Reason, Benefit: c.Benefit, Cost: c.Cost, Inferred: c.Inferred, Withheld: c.Withheld}
		for _, s := range c.Chain {
			planned.Chain = append(planned.Chain, Step{Site(s.Edge), s.From.File, s.From.Start + s.Offset})
		}
		planned.OwnCaller, planned.OwnCallee = code.Origin(planned.Call().Caller) == today.Own, code.Origin(planned.Call().Callee) == today.Own
		list = append(list, planned)
	}
	return list
}

// Host returns the function that the call is compiled in, without type arguments.
func (c PlannedCall) Host() string { return linkname.Key(c.Chain[0].Caller) }

// Calls reports whether the host calls the function directly, and not from a body that is inlined into it.
// The function is named without type arguments.
func (c PlannedCall) Calls(function string) bool {
	return len(c.Chain) == 1 && linkname.Key(c.Chain[0].Callee) == function
}
