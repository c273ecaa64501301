package passes

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/passes/flow"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// An instance is one of today's functions under one link name, with the samples on its lines.
type instance struct {
	name     string
	f        *ssacfg.Func
	typeArgs []string

	samples    map[int]int64    // by offset
	recordings []*carry.Carried // those that the samples are from

	blocks map[*ssacfg.Block]int64 // see blockCounts
}

// add counts samples of a recording at an offset.
func (in *instance) add(from *carry.Carried, offset int, weight int64) {
	if in.samples == nil {
		in.samples = map[int]int64{}
	}
	in.samples[offset] = count.Add(in.samples[offset], weight)
	if !slices.Contains(in.recordings, from) {
		in.recordings = append(in.recordings, from)
	}
}

// sampledInstances returns the sampled functions that have been modelled, by link
// name. Only frames near the leaf count: a frame that waits long for a single
// call is on many stacks, but its block does not run often.
func sampledInstances(carried carry.Set) map[string]*instance {
	all := map[string]*instance{}
	for c := range chains(carried) {
		for _, frame := range c.frames[c.firstRead:] {
			// The samples of a duplicated call say nothing about which of its places runs.
			if frame.Func == nil || frame.Func.Blocks == nil || frame.Also != nil {
				continue
			}
			if all[frame.Name] == nil {
				all[frame.Name] = &instance{name: frame.Name, f: frame.Func, typeArgs: frame.TypeArgs}
			}
			all[frame.Name].add(c.recording, frame.Offset, c.weight)
		}
	}
	return all
}

// blockCounts returns an estimate for every block, from those that have samples.
func (in *instance) blockCounts() map[*ssacfg.Block]int64 {
	if in.blocks == nil {
		known := map[*ssacfg.Block]int64{}
		for offset, n := range in.samples {
			b := in.f.BlockAt(offset)
			known[b] = count.Add(known[b], n)
		}
		in.blocks = inferCounts(in.f, known)
	}
	return in.blocks
}

// inferCounts infers a function's block counts from some of them.
func inferCounts(f *ssacfg.Func, known map[*ssacfg.Block]int64) map[*ssacfg.Block]int64 {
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
