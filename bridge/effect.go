package bridge

import (
	"context"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/decide"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/internal/stage/effect"
)

// A prediction says what the compiler does with the given profile and with the result.
type prediction struct {
	recording.Effect
	stale float64 // see [Report.Stale]
}

// remembered returns the prediction for a profile that is as a refresh wrote it for this very code.
func remembered(totals recording.Totals) prediction {
	e := totals.Effect
	e.Before, e.Gained = e.After, ByOrigin{}
	return prediction{Effect: e}
}

// predict asks the model of the compiler about the profile that builds have used so far, and about the result.
func (req *request) predict(ctx context.Context, d draft.Draft, outcome decide.Outcome) prediction {
	before, planned, measured := req.inUse(), d.Edges(), d.Measured().Weights()
	compiler := effect.New(ctx, req.Today, before, planned, measured)
	was, withPlan := compiler.Optimizations(before), compiler.Optimizations(planned)
	now, left := was, compiler.Optimizations(measured).Count(withPlan)
	if outcome.Verdict == decide.Write {
		now = withPlan
	}
	p := prediction{Effect: recording.Effect{
		Optimized: Optimized{Before: was.Count(nil), After: now.Count(nil), Gained: now.Count(was), Left: left.Total()},
		Replaced:  recording.Digest(before),
		Module:    req.Today.Module("main"),
	}}

	harmless := map[string]bool{}
	for e := range outcome.After.Lost {
		soFar, seen := harmless[e.Callee]
		harmless[e.Callee] = (soFar || !seen) && compiler.IsHarmless(e)
	}
	maps.DeleteFunc(harmless, func(_ string, is bool) bool { return !is })
	p.Harmless = slices.Sorted(maps.Keys(harmless))

	percentOptimizable := func(fit draft.Fit) float64 {
		var weight int64
		for e, w := range fit.Fitting {
			if compiler.CanChange(e.Site()) {
				weight = count.Add(weight, w)
			}
		}
		return 100 * float64(weight) / float64(max(1, fit.Hot.Checked()))
	}
	p.stale = max(0, min(percentOptimizable(outcome.After)-percentOptimizable(outcome.Before), outcome.After.Percent()-outcome.Before.Percent()))
	return p
}

// inUse returns the edges of the profile that builds have had so far. That is the input which is held
// or replaced. If there is none, the new inputs stand for it, except in a blend, where no build has had them yet.
func (req *request) inUse() edges.Weights {
	files := req.files.With(Held, Replaced)
	if len(files) == 0 && req.opts.Blend == nil {
		files = req.files
	}
	all := edges.Weights{}
	for _, f := range files {
		for e, weight := range edges.Usable(f.Profile) {
			all[e] = count.Add(all[e], weight)
		}
	}
	return all
}
