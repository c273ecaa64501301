// Package flow infers a count for every block and edge of a control-flow graph
// from samples, which are sparse and may contradict each other.
//
// A virtual edge from the exits back to the entry closes the graph, so that
// flow is conserved at every block. A minimum-cost circulation then finds the counts
// that are nearest to the samples (Levin, Newman and Haber, "Complementing missing and
// inaccurate profiling using a minimum cost circulation algorithm", 2008). Last, hot loops are
// tied to the entry, and flow that no sample steers is spread over the branches open to it.
//
// Work is bounded by a constant for each block and edge. In BenchmarkInfer,
// structured code reaches that bound at about 20,000 blocks, and a tangle of
// jumps at about 3,000. Past it, a linear pass settles the rest: the result
// still conserves flow, but may be higher or less even than the best.
package flow

import (
	"math"
	"math/bits"
)

// An Edge leads from one block to another, both given by index.
type Edge struct {
	From, To int
	Unlikely bool // leads to a panic or an error path: taken only as the evidence demands
}

// A Graph is a control-flow graph with evidence. Block 0 is the entry, and a
// block without successors is an exit. Loops may be irreducible or infinite,
// and edges parallel.
type Graph struct {
	Blocks []int64 // the samples in each; 0 says nothing about how often it ran
	Edges  []Edge
}

// A Result holds a count for each block and edge of a [Graph], by index.
type Result struct{ Blocks, Edges []int64 }

// maxEvidence bounds the sum of the counts that are reconciled. No arc's flow
// exceeds a few times that sum, so none overflows.
const maxEvidence = 1 << 59

// Infer returns counts that conserve flow, are never negative, and depend on g
// alone.
//
// A block's count is the sum of its incoming edges, plus the calls of the
// function for block 0. It is also the sum of its outgoing edges, except at an
// exit and at the head of an infinite loop, where the flow that entered ends.
// Blocks that the entry cannot reach get zero. Any other block with
// samples gets a positive count, and flow leads to it from the entry.
//
// If the samples add up to more than maxEvidence, their lowest bits are ignored.
func Infer(g Graph) Result {
	result := Result{make([]int64, len(g.Blocks)), make([]int64, len(g.Edges))}
	if len(g.Blocks) == 0 {
		return result
	}
	n := newNetwork(g)
	n.estimate()
	for i := range result.Blocks {
		result.Blocks[i] = n.arcs[i].flow
	}
	for i := range result.Edges {
		result.Edges[i] = n.arcs[len(g.Blocks)+i].flow
	}
	return result
}

// estimate finds the flow of every arc.
func (n *network) estimate() {
	shift := n.shrink()
	n.reconcile()
	if n.anchor() {
		n.reconcile()
	}
	n.spread()

	// Flow that circles in a loop which no flow enters has no evidence behind it by now, so it is dropped.
	reached, peak := n.reached(), int64(1)
	for i := range n.arcs {
		if a := &n.arcs[i]; reached[a.from] {
			peak = max(peak, a.flow)
		} else {
			a.flow = 0
		}
	}
	factor := min(1<<shift, math.MaxInt64/peak)
	for i := range n.arcs {
		n.arcs[i].flow *= factor
	}
}

// shrink halves the evidence until it sums to about maxEvidence or less, and
// returns how often.
func (n *network) shrink() int {
	sum := 0.0
	for _, a := range n.arcs {
		sum += float64(a.want)
	}
	shift := bits.Len64(uint64(sum / maxEvidence))
	for i := range n.arcs {
		a := &n.arcs[i]
		a.want = max(a.want>>shift, a.floor)
	}
	return shift
}
