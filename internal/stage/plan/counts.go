package plan

import (
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/plan/flow"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// blockCounts says how often each block of a function runs.
type blockCounts map[*ssacfg.Block]int64

// An instance is one of today's functions under one link name, with the samples on its lines.
type instance struct {
	name     string
	f        *ssacfg.Func
	typeArgs []string

	// extracted says that it is a new helper, into which only some sampled calls have moved.
	extracted bool

	samples    map[int]int64    // by offset
	recordings []*carry.Carried // those that the samples are from

	blocks blockCounts // see measuredCounts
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
				all[frame.Name] = &instance{name: frame.Name, f: frame.Func, typeArgs: frame.TypeArgs, extracted: frame.Added}
			}
			all[frame.Name].add(c.recording, frame.Offset, c.weight)
		}
	}
	return all
}

// measuredCounts returns an estimate for every block, from those that have samples.
func (in *instance) measuredCounts() blockCounts {
	if in.blocks == nil {
		known := blockCounts{}
		for offset, n := range in.samples {
			b := in.f.BlockAt(offset)
			known[b] = count.Add(known[b], n)
		}
		in.blocks = inferCounts(in.f, known)
	}
	return in.blocks
}

// newTo returns a recording whose code lacked the call s, or nil. The recordings may be of
// different versions, so a call can be new to only some of them.
func (in *instance) newTo(s *ssacfg.Site) *carry.Carried {
	for _, c := range in.recordings {
		if c.Matches.IsNew(in.f, s) {
			return c
		}
	}
	return nil
}

// generousCounts returns the counts by which new calls are guessed. A branch that was added after the
// recording has no samples, which does not show that it is never taken. So each block gets at least half
// the count of a block before it. In a new helper, the likely blocks count as much as its entry.
func (in *instance) generousCounts() blockCounts {
	measured := in.measuredCounts()
	counts := maps.Clone(measured)
	for _, b := range in.f.Blocks {
		for _, before := range b.Preds {
			counts[b] = max(counts[b], measured[before]/2)
		}
	}
	if in.extracted {
		for b, n := range likelyBlocks(in.f, measured[in.f.Blocks[0]]) {
			counts[b] = max(counts[b], n)
		}
	}
	return counts
}

// likelyBlocks gives a weight to the blocks in which a call of f is likely to spend its time: those in
// loops, and those that at least half of the calls would run if every branch but an error path were even.
func likelyBlocks(f *ssacfg.Func, weight int64) blockCounts {
	const calls = 1 << 10
	counts := blockCounts{}
	for b, n := range inferCounts(f, blockCounts{f.Blocks[0]: calls}) {
		if 2*n >= calls {
			counts[b] = weight
		}
	}
	for b := range inLoops(f) {
		counts[b] = weight
	}
	return counts
}

// inLoops returns the blocks of f that can be reached from themselves.
func inLoops(f *ssacfg.Func) map[*ssacfg.Block]bool {
	looped := map[*ssacfg.Block]bool{}
	open, seen := map[*ssacfg.Block]bool{}, map[*ssacfg.Block]bool{}
	var mark, visit func(*ssacfg.Block)
	mark = func(b *ssacfg.Block) {
		if !looped[b] {
			looped[b] = true
			for _, before := range b.Preds {
				mark(before)
			}
		}
	}
	visit = func(b *ssacfg.Block) {
		seen[b], open[b] = true, true
		for _, next := range b.Succs {
			if open[next] {
				// This edge goes back to a loop's head. The body is what leads here from there.
				looped[next] = true
				mark(b)
			} else if !seen[next] {
				visit(next)
			}
		}
		open[b] = false
	}
	visit(f.Blocks[0])
	return looped
}

// inferCounts infers a function's block counts from some of them.
func inferCounts(f *ssacfg.Func, known blockCounts) blockCounts {
	index := make(map[*ssacfg.Block]int, len(f.Blocks))
	for i, b := range f.Blocks {
		index[b] = i
	}
	g := flow.Graph{Blocks: make([]int64, len(f.Blocks))}
	for i, b := range f.Blocks {
		g.Blocks[i] = known[b]
		for _, succ := range b.Succs {
			g.Edges = append(g.Edges, flow.Edge{From: i, To: index[succ], Unlikely: succ.Cold})
		}
	}
	counts := make(blockCounts, len(f.Blocks))
	for i, n := range flow.Infer(g).Blocks {
		counts[f.Blocks[i]] = n
	}
	return counts
}
