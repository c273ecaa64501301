package flow

import "math"

// derive gives the known arcs their counts, and the others what conservation
// leaves them, working inward from the leaves of the tree that they form. It
// reports whether they do form one and the result is a possible execution.
func (n *network) derive() bool {
	// For each node, the number of its open arcs and the XOR of their indexes,
	// which is the index itself once one is left.
	degree, open := make([]int, len(n.out)), make([]int, len(n.out))
	link := func(i, delta int) {
		for _, v := range [...]int{n.arcs[i].from, n.arcs[i].to} {
			degree[v] += delta
			open[v] ^= i
		}
	}
	for i := range n.arcs {
		a := &n.arcs[i]
		a.flow = a.want
		if !a.known {
			link(i, +1)
		}
	}
	// Sums may wrap on the way. That spoils no count that fits, and the last
	// loop catches one that does not.
	excess := n.excess()
	for _, v := range n.order {
		for degree[v] == 1 {
			a := &n.arcs[open[v]]
			link(open[v], -1)
			a.flow = excess[v]
			parent := a.to
			if a.to == v {
				a.flow, parent = -excess[v], a.from
			}
			excess[parent] += excess[v]
			v = parent
		}
	}
	reached := n.reached()
	for _, v := range n.order {
		in, inFits := n.sum(n.in[v])
		out, outFits := n.sum(n.out[v])
		conserved := inFits && outFits && in == out
		cutOff := in > 0 && !reached[v]
		if degree[v] > 0 || !conserved || cutOff {
			return false
		}
	}
	return true
}

// sum adds up flows. It fails if one is negative or the total does not fit.
func (n *network) sum(arcs []int) (total int64, ok bool) {
	for _, i := range arcs {
		flow := n.arcs[i].flow
		if flow < 0 || flow > math.MaxInt64-total {
			return 0, false
		}
		total += flow
	}
	return total, true
}
