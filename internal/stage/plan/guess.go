package plan

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/compiler/shape"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

const (
	// minFlow is the least number of samples of a block whose new calls are guessed to be
	// hot. A single sample is as likely noise.
	minFlow = 2

	// maxGuessDepth is how far new functions are followed into one another.
	maxGuessDepth = 5

	// maxNewCalls is how many new calls one function may have for any to be guessed. Beyond that it
	// chooses among many cases, of which few run, and nothing says which.
	maxNewCalls = 64
)

// guess proposes the new calls in hot blocks, and the calls that the new functions and
// closures reached from them are likely to make. Each has its block's count as weight.
func guess(ctx context.Context, d draft.Draft) []draft.Inferred {
	code := d.Carried.Today
	g := &guesser{program: code.Program(), barred: d.Carried.Bars.Today, least: minFlow * d.Carried.Unit(), reached: map[string]*instance{}}
	done := sampledInstances(d.Carried)
	for _, in := range byName(done) {
		g.guessCalls(in, sync.OnceValue(in.generousCounts))
	}

	for range maxGuessDepth {
		reached := slices.DeleteFunc(byName(g.reached), func(in *instance) bool { return done[in.name] != nil })
		clear(g.reached)
		funcs := make([]*ssacfg.Func, len(reached))
		for i, in := range reached {
			funcs[i] = in.f
		}
		code.Model(ctx, funcs)
		for _, in := range reached {
			done[in.name] = in
			if in.f.Blocks != nil {
				g.guessCalls(in, sync.OnceValue(func() blockCounts { return likelyBlocks(in.f, in.samples[0]) }))
			}
		}
	}
	return g.found
}

func byName(instances map[string]*instance) []*instance {
	return slices.SortedFunc(maps.Values(instances), func(a, b *instance) int { return strings.Compare(a.name, b.name) })
}

type guesser struct {
	program *ssacfg.Program
	barred  map[string]bool
	least   int64 // minFlow, as a weight
	found   []draft.Inferred

	// reached holds the callees of the latest guesses. The weight of the guessed
	// calls of each stands as the samples at its offset 0.
	reached map[string]*instance
}

// A newCall is a call that was added to the code after one of the recordings was taken.
type newCall struct {
	*ssacfg.Site
	callee *ssacfg.Func   // nil unless an edge to it is worth guessing
	from   *carry.Carried // the build of that recording
}

// newCalls returns the new calls of one function that may be hot, given the counts of its blocks.
func (g *guesser) newCalls(in *instance, counts func() blockCounts) []newCall {
	var calls []newCall
	for _, l := range in.f.Lines {
		for _, s := range l.Sites {
			callee := staticCallee(g.program, s)
			if callee != nil && !g.worthGuessing(l, s, callee) {
				callee = nil
			}
			if callee == nil && s.Body == nil {
				continue
			}
			if from := in.newTo(s); from != nil && counts()[s.Block] >= g.least {
				calls = append(calls, newCall{s, callee, from})
			}
		}
	}
	return calls
}

// guessCalls proposes the new calls of one function, and notes what they reach.
func (g *guesser) guessCalls(in *instance, counts func() blockCounts) {
	calls := g.newCalls(in, counts)
	if len(calls) > maxNewCalls {
		return
	}
	for _, c := range calls {
		weight := counts()[c.Block]
		if c.Body != nil && !c.Deferred && !c.Block.Cold {
			g.enter(c.Body, in.typeArgs, c.from, weight)
		}
		typeArgs := shape.Fill(c.TypeArgs, in.typeArgs)
		if c.callee != nil && (!c.callee.Generic || typeArgs != nil) {
			e := edges.Edge{Caller: in.name, Offset: c.Offset, Callee: g.enter(c.callee, typeArgs, c.from, weight)}
			g.found = append(g.found, draft.Inferred{Edge: e, From: in.f, To: c.callee, Weight: weight, By: recording.Flow})
		}
	}
}

// enter notes that f is guessed to run, and returns its link name.
func (g *guesser) enter(f *ssacfg.Func, typeArgs []string, from *carry.Carried, weight int64) string {
	name := linkname.Instantiate(f.Name, typeArgs, f.MethodTypeParams)
	if g.reached[name] == nil {
		g.reached[name] = &instance{name: name, f: f, typeArgs: typeArgs}
	}
	g.reached[name].add(from, 0, weight)
	return name
}

// worthGuessing reports whether an edge for the call s on line l could do good and no harm.
func (g *guesser) worthGuessing(l *ssacfg.Line, s *ssacfg.Site, callee *ssacfg.Func) bool {
	onErrorPath := s.Block == nil || s.Block.Cold
	gainsNothing := inliner.IsIntrinsic(callee.Name) || linkname.Package(callee.Name) == "runtime"
	return !onErrorPath && !gainsNothing && !hasIndirectCall(l) && !g.barred[callee.Name]
}
