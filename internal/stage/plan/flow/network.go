package flow

import "slices"

// The cost of moving a count by one. Only their order and rough ratios matter.
const (
	// Of two explanations, prefer that with fewer calls of the function, so
	// that a hot loop does not heat the code around it.
	callCost = 1
	// Samples measure time, so a short block shows less than it ran.
	raiseCost = 2
	// Flow takes an error path only if that saves raising a whole arm of a branch.
	unlikelyCost = 50
	// A sample proves that its block ran. So a count is lowered only
	// if the alternative is to raise some hundred others.
	lowerCost = 400
)

// An arc carries the flow of a block, of an edge, or of a virtual edge.
type arc struct {
	from, to int
	want     int64 // the samples
	raise    int64 // the cost of each unit above want
	floor    int64 // the least flow allowed: 0 or 1
	flow     int64
}

// free reports whether the arc takes any flow at no cost.
func (a *arc) free() bool { return a.raise == 0 }

// A network is a Graph as a circulation problem. Block b is arc b, from node 2b
// to node 2b+1. The edges' arcs follow, then the virtual ones, which pass through
// the root node. Arcs that the entry cannot reach are linked to no node; the
// rest are strongly connected.
type network struct {
	arcs    []arc
	out, in [][]int // arcs by node
	root    int
	order   []int // the nodes that the entry reaches, in reverse postorder
}

func newNetwork(g Graph) *network {
	root := 2 * len(g.Blocks)
	n := &network{root: root, out: make([][]int, root+1), in: make([][]int, root+1)}
	n.arcs = make([]arc, 0, len(g.Blocks)+len(g.Edges)+2)
	for b, samples := range g.Blocks {
		a := arc{from: 2 * b, to: 2*b + 1}
		if samples > 0 {
			a.want, a.floor, a.raise = samples, 1, raiseCost
		}
		n.add(a)
	}
	for _, e := range g.Edges {
		a := arc{from: 2*e.From + 1, to: 2 * e.To}
		if e.Unlikely {
			a.raise = unlikelyCost
		}
		n.add(a)
	}
	reachable := n.sort()
	for i := range n.arcs {
		if a := &n.arcs[i]; !reachable[a.from] {
			*a = arc{from: a.from, to: a.to}
		}
	}
	for v := range n.in {
		n.in[v] = slices.DeleteFunc(n.in[v], func(i int) bool { return !reachable[n.arcs[i].from] })
	}
	for _, v := range n.ends() {
		n.add(arc{from: v, to: root})
	}
	n.add(arc{from: root, to: 0, raise: callCost})
	n.order = append(n.order, root)
	return n
}

func (n *network) add(a arc) {
	n.out[a.from] = append(n.out[a.from], len(n.arcs))
	n.in[a.to] = append(n.in[a.to], len(n.arcs))
	n.arcs = append(n.arcs, a)
}

// sort sets n.order, and reports which nodes are in it.
func (n *network) sort() []bool {
	seen, next := make([]bool, len(n.out)), make([]int, len(n.out))
	seen[0] = true
	for stack := []int{0}; len(stack) > 0; {
		v := stack[len(stack)-1]
		if next[v] == len(n.out[v]) {
			n.order, stack = append(n.order, v), stack[:len(stack)-1]
			continue
		}
		if w := n.arcs[n.out[v][next[v]]].to; !seen[w] {
			seen[w], stack = true, append(stack, w)
		}
		next[v]++
	}
	slices.Reverse(n.order)
	return seen
}

// ends returns the nodes where flow leaves the function: one for each strongly
// connected component (found as by Kosaraju) that has no way out. That is an
// exit, or the first block of an infinite loop.
func (n *network) ends() []int {
	component := slices.Repeat([]int{-1}, len(n.out)) // by its first node
	hasWayOut := make([]bool, len(n.out))
	var stack []int
	for _, first := range n.order {
		if component[first] >= 0 {
			continue
		}
		component[first] = first
		for stack = append(stack, first); len(stack) > 0; {
			v := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			for _, i := range n.in[v] {
				if u := n.arcs[i].from; component[u] < 0 {
					component[u], stack = first, append(stack, u)
				} else if component[u] != first {
					hasWayOut[component[u]] = true
				}
			}
		}
	}
	var ends []int
	for _, v := range n.order {
		if component[v] == v && !hasWayOut[v] {
			ends = append(ends, v|1) // after the block has run
		}
	}
	return ends
}

// reached reports the nodes to which flow leads from the root.
func (n *network) reached() []bool {
	seen := make([]bool, len(n.out))
	seen[n.root] = true
	for queue := []int{n.root}; len(queue) > 0; queue = queue[1:] {
		for _, i := range n.out[queue[0]] {
			if a := &n.arcs[i]; a.flow > 0 && !seen[a.to] {
				seen[a.to], queue = true, append(queue, a.to)
			}
		}
	}
	return seen
}

// excess returns each node's inflow less its outflow.
func (n *network) excess() []int64 {
	excess := make([]int64, len(n.out))
	for _, a := range n.arcs {
		excess[a.to] += a.flow
		excess[a.from] -= a.flow
	}
	return excess
}

// These bound the steps of one phase of the inference. A step is a look at one arc.
const (
	baseSteps   = 1 << 20 // some ten milliseconds
	stepsPerArc = 200
)

func (n *network) allowance() int { return baseSteps + stepsPerArc*len(n.arcs) }
