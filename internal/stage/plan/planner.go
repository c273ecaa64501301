package plan

import (
	"context"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
)

// A planner holds what is known before anything is inlined.
type planner struct {
	contexts
	*frequencies
	code   *today.Code
	chosen settings.Settings

	// given is the draft to plan for, with its guesses. hotLines are the lines that it makes hot.
	given    draft.Draft
	hotLines map[edges.Site]bool

	// plain is the compiler without a profile, and recorded is the compiler with the measured edges alone.
	plain, recorded *inliner.Model

	depths   map[string]float64 // see meanDepths
	pinned   map[string]bool    // see pinnedHosts
	crowding float64            // see measureCrowding
}

func newPlanner(ctx context.Context, d draft.Draft, chosen settings.Settings) *planner {
	if chosen.Guess {
		d = withGuesses(ctx, d)
	}
	code := d.Carried.Today
	p := &planner{contexts: newContexts(ctx, d), code: code, chosen: chosen, given: d, hotLines: map[edges.Site]bool{}}
	// Only now that the callees are modelled does it show which of them can never be inlined.
	p.given.Inferred = slices.DeleteFunc(d.Inferred, func(e draft.Inferred) bool {
		callee, _ := code.Describe(e.To)
		return callee.Obstacle != ""
	})
	for e := range p.given.Edges().Hot() {
		p.hotLines[e.Site()] = true
	}
	p.plain, p.recorded = inliner.New(code, nil), inliner.New(code, d.Measured().Weights())
	p.frequencies = newFrequencies(d.Carried, p.contexts, p.plain)
	p.depths, p.pinned, p.crowding = meanDepths(d.Carried), p.pinnedHosts(), p.measureCrowding()
	return p
}

// suppose returns a model of the compiler with a profile that is yet to be written. Its indirect calls
// are those of d, and its hot lines are the given ones. One more edge is enough to let a function be inlined.
func (p *planner) suppose(d draft.Draft, hot map[edges.Site]bool) *inliner.Model {
	profile := d.Edges()
	callees := map[string]bool{}
	for e := range profile.Hot() {
		callees[e.Callee] = true
	}
	for _, h := range p.hosts {
		if p.chosen.Nested && !p.isBarred(h.Name) {
			callees[h.Name] = true
		}
	}
	return inliner.Suppose(p.code, profile, hot, callees)
}

func (p *planner) isBarred(function string) bool {
	return p.given.Carried.Bars.Today[linkname.Key(function)]
}

// meanDepths returns how many frames each function has on the stacks that it is on.
func meanDepths(carried carry.Set) map[string]float64 {
	frames, stacks := map[string]int64{}, map[string]int64{}
	onStack := map[string]bool{}
	for c := range chains(carried) {
		clear(onStack)
		for _, f := range c.frames {
			name := compilerName(f)
			frames[name] = count.Add(frames[name], c.weight)
			if !onStack[name] {
				onStack[name] = true
				stacks[name] = count.Add(stacks[name], c.weight)
			}
		}
	}
	depths := make(map[string]float64, len(frames))
	for name, n := range frames {
		depths[name] = float64(n) / float64(stacks[name])
	}
	return depths
}
