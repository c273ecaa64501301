// Package flow infers a count for every block and edge of a control-flow graph
// from counts that are sparse and may contradict each other.
//
// A virtual edge from the exits back to the entry closes the graph, so that
// flow is conserved at every block. Then [Infer] tries two things in turn.
//
// If the edges without evidence fit in a spanning tree, conservation determines
// their counts from the rest (Knuth and Stevenson, "Optimal measurement points
// for program frequency counts", 1973). Where that agrees with all the
// evidence, it is the answer.
//
// Otherwise a minimum-cost circulation reconciles the evidence (Levin, Newman
// and Haber, "Complementing missing and inaccurate profiling using a minimum
// cost circulation algorithm", 2008). Hot loops are then tied to the entry, and
// flow that no evidence steers is spread over the branches open to it.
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

// A Count is the evidence for how often a block or edge ran. N is ignored
// unless Known, and counts as zero if negative.
type Count struct {
	N     int64
	Known bool
}

// An Edge leads from one block to another, both given by index.
type Edge struct {
	From, To int
	Count    Count
	Unlikely bool // leads to a panic or an error path: taken only as the evidence demands
}

// A Graph is a control-flow graph with evidence. Block 0 is the entry, and a
// block without successors is an exit. Loops may be irreducible or infinite,
// and edges parallel.
type Graph struct {
	Blocks []Count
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
// Blocks that the entry cannot reach get zero. Any other block or edge with a
// positive known count gets a positive one, and flow leads to it from the entry.
//
// Counts that would not fit in an int64 are all scaled down alike.
func Infer(g Graph) Result {
	result := Result{make([]int64, len(g.Blocks)), make([]int64, len(g.Edges))}
	if len(g.Blocks) == 0 {
		return result
	}
	n := newNetwork(g)
	if !n.derive() {
		n.estimate()
	}
	for i := range result.Blocks {
		result.Blocks[i] = n.arcs[i].flow
	}
	for i := range result.Edges {
		result.Edges[i] = n.arcs[len(g.Blocks)+i].flow
	}
	return result
}

// estimate finds the flows where the evidence is incomplete or contradictory.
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
