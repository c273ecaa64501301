// Package plan is the stage that decides what the compiler is told, beyond the
// carried samples as they are.
//
// The compiler inlines every call that the profile makes hot, and weighs nothing against that.
// Here each call gets a price, and stays hot or is made so only if it gains more than it costs:
//
//  1. guess.go and deepen.go add the calls that have no samples, but are likely to run.
//  2. contexts.go sorts the samples by the chain of calls that leads to them.
//  3. frequency.go estimates how often each call runs, and price.go what inlining it gains and costs.
//  4. guards.go decides the indirect calls, and choose.go what is inlined into each function.
//  5. encode.go turns that into edges, and safety.go checks what the compiler would make of those.
//
// A "host" is a function that calls are inlined into, and a "copy" is a callee's body within it. A "key" is
// the number by which the compiler looks up a call in a host: the call's line less the host's start line,
// even if the call lies in a copy. A "guard" is the test for one callee that devirtualizes an indirect call.
//
// All of it works from the recorded samples alone, so nothing inferred is ever evidence. It looks at all the
// recordings together, so it does not matter in how many files they came. docs/inlining.md describes it for users.
package plan

import (
	"context"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
)

// A Plan is a decision for each hot call, and the profile that makes the compiler follow them.
type Plan struct {
	Draft draft.Draft

	planner *planner // nil if the samples are only carried
	decided decisions
}

// Make plans as the settings say. With a release of Go that is older than the model of the
// compiler, it only carries. It gives up when ctx ends, which the caller must check.
func Make(ctx context.Context, d draft.Draft, chosen settings.Settings) Plan {
	d = divide(d)
	if !chosen.Plans() || d.Carried.Today.Release().Before(compiler.OldestVerified) {
		return Plan{Draft: d}
	}
	p := newPlanner(ctx, d, chosen)
	if ctx.Err() != nil {
		return Plan{Draft: d}
	}
	usual := p.chooseAll()
	decided, d := p.tune(usual, p.encode(usual))
	d = p.secure(d)
	d.Tuned = p.review(ctx, d)
	return Plan{d, p, decided}
}

// Warnings says so if the settings ask for a plan, and the model has not been verified for a release of Go.
func Warnings(chosen settings.Settings, release compiler.Release) []*problem.Error {
	switch {
	case !chosen.Plans() || release.Verified():
		return nil
	case release.Before(compiler.OldestVerified):
		return []*problem.Error{problem.Newf(problem.UnverifiedRelease,
			"the profile is only carried, because how %s inlines has not been verified; upgrade Go, or ask for no more than that", release)}
	}
	return []*problem.Error{problem.Newf(problem.UnverifiedRelease,
		"the inlining is planned as for earlier releases, because how %s inlines has not been verified; upgrade pgorefresh, or only carry the samples", release)}
}

// withGuesses returns d with the calls that are likely to be hot though they have no samples.
func withGuesses(ctx context.Context, d draft.Draft) draft.Draft {
	proposed := slices.Concat(guess(ctx, d), deepen(d))
	if b := d.Carried.Today.Binary; b != nil {
		proposed = slices.DeleteFunc(proposed, func(e draft.Inferred) bool { return !b.Has(e.Caller) || !b.Has(e.Callee) })
	}
	d.Inferred = admissible(d.Edges(), proposed)
	return d
}
