package plan

import (
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file estimates how often calls run. A sample measures time, so a callee's weight says little of that: one
// with a long loop is heavy though it is seldom called. What is estimated is the share of a function's own
// time that goes to entering and leaving it. That share of a call's weight is what inlining the call saves.
//
// Work is counted in the inliner's nodes, or in instructions where there is an executable. A node and an instruction
// take about equally long. On 699 calls in nine programs, the estimates were off from callgrind's exact counts by a median
// factor of 1.7, and the compiler's edge weights by 1.9.

const (
	// callWork is the work that inlining does away with: the call, the stack check, and the moves of arguments and results.
	callWork = 15

	// callerWork is what a call that remains adds to the work of its line, by saving and restoring registers.
	callerWork = 5

	// cheapCopyShare is how much of an inlined function's code is taken to run.
	cheapCopyShare = 0.5

	// errorPathOdds are the odds of a branch that leads to a panic or an error.
	errorPathOdds = 0.02

	// Without samples, a loop is taken to go round usualTrips times. The function's samples
	// are averaged with that guess, which has the weight of loopGuessSamples samples.
	usualTrips       = 3
	loopGuessSamples = 2

	// The samples on a function's first line are those of its prologue, and a whole call takes
	// callPerPrologue times as long. That measurement is averaged with the estimate from the
	// function's blocks, which has the weight of blockEstimateSamples samples.
	callPerPrologue      = 1.5
	blockEstimateSamples = 20

	// usualCallShare is the share of its time that goes to the call in a function of which nothing is known.
	usualCallShare = 0.3

	// maxEvidenceDepth is how far down the calls within a callee are taken as evidence of how often it runs.
	maxEvidenceDepth = 3
)

// frequencies estimates how often calls run.
type frequencies struct {
	code    *today.Code
	plain   *inliner.Model
	callees map[string]*host
	leaves  map[string]leafSamples
	splits  map[string]timeSplit // worked out on first use
}

// leafSamples are the samples that fell in one function's own code.
type leafSamples struct {
	byOffset map[int]float64

	running    float64 // those that were not taken in a copy of it that is inlined elsewhere
	percent    float64 // running, as a share of all the samples
	inPrologue float64
}

// A timeSplit says how a function divides its own time. Both are shares from 0 to 1.
type timeSplit struct {
	calling float64 // entering and leaving it
	looping float64

	looped map[*ssacfg.Block]bool // the blocks in its loops
}

func newFrequencies(carried carry.Set, c contexts, plain *inliner.Model) *frequencies {
	leaves, unit := map[string]leafSamples{}, float64(carried.Unit())
	for stack := range chains(carried) {
		samples, frames := float64(stack.weight)/unit, stack.frames[stack.leaf:]
		for i, frame := range frames {
			leaf := leaves[compilerName(frame)]
			if leaf.byOffset == nil {
				leaf.byOffset = map[int]float64{}
			}
			leaf.byOffset[frame.Offset] += samples
			if i == 0 {
				leaf.running += samples
				leaf.percent += 100 * float64(stack.weight) / c.total
			}
			if len(frames) == 1 && frame.Offset == 0 {
				leaf.inPrologue += samples
			}
			leaves[compilerName(frame)] = leaf
		}
	}
	return &frequencies{carried.Today, plain, c.byName, leaves, map[string]timeSplit{}}
}

// overhead returns the percentage of all CPU time that goes to making one call, given its callee and its samples, which may be nil.
func (q *frequencies) overhead(callee inliner.Instance, samples *callTree) float64 {
	return q.overheadWithin(callee, samples, maxEvidenceDepth)
}

func (q *frequencies) overheadWithin(callee inliner.Instance, samples *callTree, depth int) float64 {
	if samples == nil {
		return 0
	}
	own := samples.own * q.timeSplit(callee).calling
	if depth == 0 || len(callee.Func.Blocks) == 0 {
		return own
	}
	// A function runs at least as often as any call that it makes outside a loop.
	least, looped := own, q.timeSplit(callee).looped
	for call, inner := range samples.calls {
		if g := q.callees[call.callee]; g != nil && !looped[callee.Func.BlockAt(call.offset)] && !q.plain.IsCheap(g.Instance) {
			least = max(least, q.overheadWithin(g.Instance, inner, depth-1))
		}
	}
	return (own + least) / 2
}

func (q *frequencies) timeSplit(f inliner.Instance) timeSplit {
	t, known := q.splits[f.Name]
	if !known {
		t = estimateSplit(f.Func, q.workByOffset(f), q.leaves[f.Name])
		q.splits[f.Name] = t
	}
	return t
}

// workByOffset returns how much work each line of a function is, with what is inlined into it without a profile.
func (q *frequencies) workByOffset(f inliner.Instance) map[int]float64 {
	work := map[int]float64{}
	if q.code.Binary != nil {
		for offset, n := range q.code.Binary.InstructionsByLine(f.Name) {
			work[offset] = float64(n)
		}
	}
	tree := q.plain.Compile(f)
	if len(work) > 0 || tree == nil {
		return work
	}
	for offset, l := range tree.Body.Lines {
		work[offset] += float64(l.Nodes)
	}
	for _, c := range tree.Copies {
		if !c.Closure {
			work[c.Call.Offset] += cheapCopyShare * float64(c.Size.Nodes)
		}
	}
	for _, l := range f.Func.Lines {
		work[l.Offset] += float64(callerWork * len(l.Sites))
	}
	return work
}

// estimateSplit works out how a function divides its time, from the work on its lines, and corrects that by its samples.
func estimateSplit(f *ssacfg.Func, work map[int]float64, samples leafSamples) timeSplit {
	if len(f.Blocks) == 0 {
		return timeSplit{calling: usualCallShare}
	}
	looped, odds := inLoops(f), f.Odds(errorPathOdds)
	delete(looped, f.Blocks[0])

	// split adds up figures by whether their lines are in a loop. The order is fixed, since it changes how floats are rounded.
	split := func(byOffset map[int]float64, weight func(*ssacfg.Block) float64) (inside, outside float64) {
		for _, offset := range slices.Sorted(maps.Keys(byOffset)) {
			if b := f.BlockAt(offset); looped[b] {
				inside += byOffset[offset] * weight(b)
			} else {
				outside += byOffset[offset] * weight(b)
			}
		}
		return inside, outside
	}
	loopWork, pathWork := split(work, func(b *ssacfg.Block) float64 { return odds[b] })
	inside, outside := split(samples.byOffset, func(*ssacfg.Block) float64 { return 1 })
	pathWork += callWork

	guess := usualTrips * loopWork / (usualTrips*loopWork + pathWork)
	looping := (inside + loopGuessSamples*guess) / (inside + outside + loopGuessSamples)
	byBlocks := (1 - looping) * callWork / pathWork
	calling := (callPerPrologue*samples.inPrologue + blockEstimateSamples*byBlocks) / (samples.running + blockEstimateSamples)
	return timeSplit{calling: min(1, calling), looping: looping, looped: looped}
}
