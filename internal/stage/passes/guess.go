package passes

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/compiler/shape"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

const (
	// minFlow is the least count of a block whose new calls are guessed to be
	// hot. A single sample is as likely noise.
	minFlow = 2

	// maxGuessDepth is how far new functions are followed into one another.
	maxGuessDepth = 3
)

// guess proposes the new calls in hot blocks, and the calls that the new
// functions reached from them cannot avoid. Each has its block's count as weight.
func guess(ctx context.Context, d draft.Draft) draft.Draft {
	code := d.Carried.Today
	g := &guesser{program: code.Program(), barred: d.Carried.Bars.Today, reached: map[string]*instance{}}
	done := sampledInstances(d.Carried)
	for _, in := range byName(done) {
		g.newCalls(in, func(b *ssacfg.Block) int64 { return in.blockCounts()[b] })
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
				counts := unavoidable(in.f, in.samples[0])
				g.newCalls(in, func(b *ssacfg.Block) int64 { return counts[b] })
			}
		}
	}
	return propose(d, g.found)
}

func byName(instances map[string]*instance) []*instance {
	return slices.SortedFunc(maps.Values(instances), func(a, b *instance) int { return strings.Compare(a.name, b.name) })
}

type guesser struct {
	program *ssacfg.Program
	barred  map[string]bool
	found   []draft.Inferred

	// reached holds the callees of the latest guesses. The weight of the guessed
	// calls of each stands as the samples at its offset 0.
	reached map[string]*instance
}

// newCalls guesses the new calls of one function, given the counts of its blocks.
func (g *guesser) newCalls(in *instance, countOf func(*ssacfg.Block) int64) {
	for _, l := range in.f.Lines {
		for _, s := range l.Sites {
			callee := staticCallee(g.program, s)
			if callee == nil || !g.worthGuessing(l, s, callee) {
				continue
			}
			// The recordings may be of different versions. A call is new if it is so for any of them.
			isNew := func(c *carry.Carried) bool { return c.Matches.IsNew(in.f, s) }
			newTo := slices.IndexFunc(in.recordings, isNew)
			if newTo < 0 {
				continue
			}
			weight, typeArgs := countOf(s.Block), shape.Fill(s.TypeArgs, in.typeArgs)
			if weight < minFlow || (callee.Generic && typeArgs == nil) {
				continue
			}
			e := edges.Edge{Caller: in.name, Offset: l.Offset, Callee: linkname.Instantiate(callee.Name, typeArgs, callee.MethodTypeParams)}
			g.found = append(g.found, draft.Inferred{Edge: e, From: in.f, To: callee, Weight: weight, By: recording.Flow})
			if g.reached[e.Callee] == nil {
				g.reached[e.Callee] = &instance{name: e.Callee, f: callee, typeArgs: typeArgs}
			}
			g.reached[e.Callee].add(in.recordings[newTo], 0, weight)
		}
	}
}

// worthGuessing reports whether an edge for the call s on line l could do good and no harm.
func (g *guesser) worthGuessing(l *ssacfg.Line, s *ssacfg.Site, callee *ssacfg.Func) bool {
	onErrorPath := s.Block == nil || s.Block.Cold
	return !onErrorPath && !hasIndirectCall(l) && !g.barred[callee.Name] && linkname.Package(callee.Name) != "runtime"
}

// unavoidable gives the given count to the blocks that most calls of f run, error
// paths aside. Flow that has no evidence splits evenly, so these get at least half
// of it: they lie on every path, or on one side of a single branch or loop test.
func unavoidable(f *ssacfg.Func, count int64) map[*ssacfg.Block]int64 {
	const calls = 1 << 10
	counts := map[*ssacfg.Block]int64{}
	for b, n := range inferCounts(f, map[*ssacfg.Block]int64{f.Blocks[0]: calls}) {
		if 2*n >= calls {
			counts[b] = count
		}
	}
	return counts
}
