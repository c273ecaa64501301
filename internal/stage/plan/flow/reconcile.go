package flow

import "slices"

// reconcile finds the conserving flow that departs from the evidence at least
// cost. It starts from the evidence and sends each node's excess along the
// cheapest path to a node that lacks flow (successive shortest paths).
func (n *network) reconcile() {
	for i := range n.arcs {
		a := &n.arcs[i]
		a.flow = max(a.want, a.floor)
	}
	r := &reconciler{
		network: n, search: newSearch(n), excess: n.excess(),
		potential: make([]int64, len(n.out)), steps: n.allowance(),
	}
	r.gather()
	for _, v := range n.order {
		for r.excess[v] > 0 {
			if r.steps < 0 {
				r.sweep()
				return
			}
			r.augment(v)
		}
	}
}

type reconciler struct {
	*network
	*search
	excess    []int64
	potential []int64 // keeps every reduced cost non-negative
	steps     int     // left to take
}

// raise adds flow to an arc.
func (r *reconciler) raise(a *arc, amount int64) {
	a.flow += amount
	r.excess[a.from] -= amount
	r.excess[a.to] += amount
}

// gather moves imbalances along free arcs where there is no choice, so that the
// arms of a large switch do not each need a search.
func (r *reconciler) gather() {
	for _, v := range r.order {
		if a := &r.arcs[r.out[v][0]]; r.excess[v] > 0 && len(r.out[v]) == 1 && a.free() {
			r.raise(a, r.excess[v])
		}
	}
	for _, v := range slices.Backward(r.order) {
		if a := &r.arcs[r.in[v][0]]; r.excess[v] < 0 && len(r.in[v]) == 1 && a.free() {
			r.raise(a, -r.excess[v])
		}
	}
}

// augment sends the excess of source to the nearest nodes that lack flow, until
// it is gone or the cost of a path changes. The network is strongly connected,
// so the search cannot run dry before that.
func (r *reconciler) augment(source int) {
	r.start(source)
	for {
		v, _ := r.next()
		if r.excess[v] < 0 && r.deliver(source, v) {
			break
		}
		for _, i := range r.out[v] {
			r.relax(move(i))
		}
		for _, i := range r.in[v] {
			r.relax(^move(i))
		}
	}
	for _, v := range r.settled {
		r.potential[v] += r.labels[v].distance - r.radius
	}
}

// deliver sends flow along the path found to target, and reports whether that
// ends the search.
func (r *reconciler) deliver(source, target int) (done bool) {
	limit := r.excess[source]
	for v := target; v != source; v, _ = r.span(r.labels[v].via) {
		room, _ := r.residual(r.labels[v].via)
		limit = min(limit, room)
		r.steps--
	}
	amount := min(limit, -r.excess[target])
	for v := target; v != source; v, _ = r.span(r.labels[v].via) {
		r.push(r.labels[v].via, amount)
	}
	r.excess[source] -= amount
	r.excess[target] += amount
	return amount == limit || r.steps < 0
}

func (r *reconciler) relax(m move) {
	r.steps--
	if room, cost := r.residual(m); room > 0 {
		from, to := r.span(m)
		r.offer(to, r.labels[from].distance+cost+r.potential[from]-r.potential[to], m)
	}
}

// sweep removes all remaining imbalance in two passes that only raise counts:
// excess runs down a tree to the exits, and what is still lacking comes down a
// tree from the entry.
func (r *reconciler) sweep() {
	for _, fromRoot := range []bool{false, true} {
		t := r.tree(fromRoot, func(a *arc) int64 { return a.raise })
		for _, v := range slices.Backward(t.settled[1:]) {
			amount := r.excess[v]
			if fromRoot {
				amount = -amount
			}
			r.raise(&r.arcs[t.labels[v].via.arc()], max(amount, 0))
		}
	}
}

// anchor requires flow on a path from the entry to each arc with evidence. A
// loop conserves flow by itself, so nothing else makes flow enter it. Paths
// follow existing flow where they can; anchor reports whether one could not.
func (n *network) anchor() (changed bool) {
	t := n.tree(true, func(a *arc) int64 {
		if a.flow > 0 {
			return 0
		}
		return 1 + a.raise
	})
	needed := make([]bool, len(n.out))
	for _, a := range n.arcs {
		needed[a.from] = needed[a.from] || a.want > 0
	}
	for _, v := range slices.Backward(t.settled[1:]) {
		if a := &n.arcs[t.labels[v].via.arc()]; needed[v] {
			a.floor, needed[a.from] = 1, true
			changed = changed || a.flow == 0
		}
	}
	return changed
}
