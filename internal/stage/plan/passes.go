// Package plan is the stage that decides what the compiler is told, beyond the
// carried samples as they are.
//
// A pass is a function from one [draft.Draft] to the next. To add one, write it
// in a file of its name and give it a row in the table below. A pass that adds
// edges only proposes them, and a later pass admits those that do no harm.
//
// Passes work from the recorded samples alone, so nothing inferred is ever
// evidence. They look at all the recordings together, so it does not matter in
// how many files the samples came. docs/inference.md describes them for users.
package plan

import (
	"context"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
)

// A pass is one row of the table.
type pass struct {
	run     func(context.Context, draft.Draft) draft.Draft
	enabled func(settings.Settings) bool
}

// inOrder lists the passes in the order in which they run.
var inOrder = []pass{
	// Dividing settles the measured edges, which all the later passes read.
	{divide, always},

	{bar, always},

	// These propose all the edges that would make the compiler inline a hot call.
	{guess, func(s settings.Settings) bool { return s.Guess }},
	{deepen, func(s settings.Settings) bool { return s.Guess }},
	{nest, func(s settings.Settings) bool { return s.Nested }},

	// Whether inlining a call pays depends on all else that goes into the same function.
	{screen, func(s settings.Settings) bool { return (s.Guess || s.Nested) && !s.Withhold }},
	{withhold, func(s settings.Settings) bool { return s.Withhold }},

	// Every added edge moves the hot cut, so all the proposals are judged together.
	{admit, always},

	// A choice for one function must leave the others as they were measured, so it amends the finished plan.
	{tune, func(s settings.Settings) bool { return len(s.Choices) > 0 }},
}

func always(settings.Settings) bool { return true }

// Run runs the passes that the settings ask for. With a release of Go that has not
// been verified, it runs none that relies on how the compiler inlines. It gives up
// when ctx ends, which the caller must check.
func Run(ctx context.Context, d draft.Draft, chosen settings.Settings) draft.Draft {
	if !d.Carried.Today.Release().Verified() {
		chosen = settings.Settings{}
	}
	for _, p := range inOrder {
		if p.enabled(chosen) && ctx.Err() == nil {
			d = p.run(ctx, d)
		}
	}
	return d
}

// Warnings says so if [Run] ignores some of the settings with a release of Go.
func Warnings(chosen settings.Settings, release compiler.Release) []*problem.Error {
	if !chosen.Plans() || release.Verified() {
		return nil
	}
	return []*problem.Error{problem.Newf(problem.UnverifiedRelease,
		"the profile is only carried, because how %s inlines has not been verified; upgrade pgorefresh, or ask for no more than that", release)}
}

// propose returns d with more proposed edges.
func propose(d draft.Draft, proposals []draft.Inferred) draft.Draft {
	d.Proposed = slices.Concat(d.Proposed, proposals)
	d.Considered = slices.Concat(d.Considered, proposals)
	return d
}
