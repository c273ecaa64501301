package infer

import (
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/stage/passes/flow"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// instances returns today's sampled functions with the samples on their lines.
// Only frames near the leaf count: one that waits long for a single call is
// on many stacks, but its block does not run often.
func (p *Program) instances() map[string]*instance {
	if p.heat != nil {
		return p.heat
	}
	p.heat = map[string]*instance{}
	p.each(func(placed []match.Placed, read int, weight int64) {
		for _, frame := range placed[read:] {
			if frame.Func == nil || frame.Func.Blocks == nil || frame.Also != nil {
				continue
			}
			in := p.heat[frame.Name]
			if in == nil {
				in = &instance{name: frame.Name, f: frame.Func, args: frame.TypeArgs, lines: map[int]int64{}}
				p.heat[frame.Name] = in
			}
			in.lines[frame.Offset] = count.Add(in.lines[frame.Offset], weight)
		}
	})
	return p.heat
}

// counts returns an estimate for every block, from those that have samples.
func (in *instance) counts() map[*ssacfg.Block]int64 {
	if in.flow == nil {
		known := map[*ssacfg.Block]int64{}
		for offset, n := range in.lines {
			b := in.f.BlockAt(offset)
			known[b] = count.Add(known[b], n)
		}
		in.flow = solve(in.f, known)
	}
	return in.flow
}

// solve infers a function's block counts from some of them.
func solve(f *ssacfg.Func, known map[*ssacfg.Block]int64) map[*ssacfg.Block]int64 {
	index := make(map[*ssacfg.Block]int, len(f.Blocks))
	for i, b := range f.Blocks {
		index[b] = i
	}
	g := flow.Graph{Blocks: make([]flow.Count, len(f.Blocks))}
	for i, b := range f.Blocks {
		if n := known[b]; n > 0 {
			g.Blocks[i] = flow.Count{N: n, Known: true}
		}
		for _, succ := range b.Succs {
			g.Edges = append(g.Edges, flow.Edge{From: i, To: index[succ], Unlikely: succ.Cold})
		}
	}
	counts := make(map[*ssacfg.Block]int64, len(f.Blocks))
	for i, n := range flow.Infer(g).Blocks {
		counts[f.Blocks[i]] = n
	}
	return counts
}

// Shares returns the proportions in which the places of a duplicated call run.
// None is 0, since thin samples cannot show that a branch is never taken.
func (p *Program) Shares(call match.Placed) []int64 {
	shares := make([]int64, 1+len(call.Also))
	in := p.instances()[call.Name]
	for i, offset := range append([]int{call.Offset}, call.Also...) {
		if shares[i] = 1; in != nil {
			shares[i] = count.Add(1, in.counts()[in.f.BlockAt(offset)])
		}
	}
	return shares
}
