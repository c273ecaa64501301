package infer

import (
	"maps"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/compiler/shape"
	"github.com/pgorefresh/pgorefresh/internal/count"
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

// Guess returns the new calls in hot blocks, and the calls that the new
// functions reached from them cannot avoid. Each has its block's count as weight.
func (p *Program) Guess(measured edges.Weights) []recording.Inferred {
	g := &guesser{Program: p, measured: measured, barred: p.Recording.Barred()}
	sampled := p.instances()
	for _, name := range slices.Sorted(maps.Keys(sampled)) {
		in := sampled[name]
		g.calls(in, func(s *ssacfg.Site) int64 {
			if !p.IsNew(in.f, s) {
				return 0
			}
			return in.counts()[s.Block]
		})
	}
	done := map[string]bool{}
	for range maxGuessDepth {
		reached := g.reached
		g.reached = nil
		var funcs []*ssacfg.Func
		for _, name := range slices.Sorted(maps.Keys(reached)) {
			funcs = append(funcs, reached[name].f)
		}
		p.Model(funcs)
		for _, name := range slices.Sorted(maps.Keys(reached)) {
			if in := reached[name]; sampled[name] == nil && !done[name] && in.f.Blocks != nil {
				done[name] = true
				always := unavoidable(in.f)
				g.calls(in, func(s *ssacfg.Site) int64 {
					if !always[s.Block] || !p.IsNew(in.f, s) {
						return 0
					}
					return in.lines[0]
				})
			}
		}
	}
	return g.found
}

type guesser struct {
	*Program
	measured edges.Weights
	barred   map[string]bool
	found    []recording.Inferred
	reached  map[string]*instance // the callees of the latest guesses, with their counts at offset 0
}

// calls guesses the calls of one function, by the counts that weigh gives them.
func (g *guesser) calls(in *instance, weigh func(*ssacfg.Site) int64) {
	for _, l := range in.f.Lines {
		for _, s := range l.Sites {
			callee := g.callee(s)
			if callee == nil || s.Block == nil || s.Block.Cold || indirect(l) || g.barred[callee.Name] || strings.HasPrefix(callee.Name, "runtime.") {
				continue
			}
			args := shape.Fill(s.TypeArgs, in.args)
			weight := weigh(s)
			if weight < minFlow || callee.Generic && args == nil {
				continue
			}
			e := edges.Edge{Caller: in.name, Offset: l.Offset, Callee: linkname.Instantiate(callee.Name, args)}
			if g.measured[e] == 0 {
				g.found = append(g.found, recording.Inferred{Edge: e, From: in.declared(), To: declared(callee), Weight: weight, Kind: Flow})
			}
			if g.reached == nil {
				g.reached = map[string]*instance{}
			}
			if g.reached[e.Callee] == nil {
				g.reached[e.Callee] = &instance{name: e.Callee, f: callee, args: args, lines: map[int]int64{}}
			}
			g.reached[e.Callee].lines[0] = count.Add(g.reached[e.Callee].lines[0], weight)
		}
	}
}

// unavoidable returns the blocks that most calls of f run, error paths aside.
// Flow that has no evidence splits evenly, so these get at least half of it:
// they lie on every path, or on one side of a single branch or loop test.
func unavoidable(f *ssacfg.Func) map[*ssacfg.Block]bool {
	const calls = 1 << 10
	always := map[*ssacfg.Block]bool{}
	for b, n := range solve(f, map[*ssacfg.Block]int64{f.Blocks[0]: calls}) {
		always[b] = 2*n >= calls
	}
	return always
}
