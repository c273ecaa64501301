package flow

import (
	"container/heap"
	"math"
)

// A move runs along arc i, or against it as ^i.
type move int

func (m move) arc() int      { return int(max(m, ^m)) }
func (m move) forward() bool { return m >= 0 }

// push sends flow along a move.
func (n *network) push(m move, amount int64) {
	if !m.forward() {
		amount = -amount
	}
	n.arcs[m.arc()].flow += amount
}

// span returns the nodes where a move starts and ends.
func (n *network) span(m move) (from, to int) {
	a := &n.arcs[m.arc()]
	if m.forward() {
		return a.from, a.to
	}
	return a.to, a.from
}

// residual returns how much a move can carry before its cost changes, and that cost.
func (n *network) residual(m move) (room, cost int64) {
	a := &n.arcs[m.arc()]
	switch {
	case m.forward() && a.flow < a.want:
		return a.want - a.flow, -lowerCost
	case m.forward():
		return math.MaxInt64, a.raise
	case a.flow > a.want:
		return a.flow - max(a.want, a.floor), -a.raise
	}
	return a.flow - a.floor, lowerCost
}

// A search is the state of Dijkstra's algorithm. Starting it again takes
// constant time, so a short search stays cheap in a large network.
type search struct {
	labels  []label
	round   int
	radius  int64 // the distance of the node last settled
	level   []int // the settled nodes, then the open ones at that distance
	queue   queue // the other open nodes
	offers  int
	settled []int // nearest first; a prefix of level
}

type label struct {
	round    int
	distance int64
	via      move
}

func newSearch(n *network) *search { return &search{labels: make([]label, len(n.out))} }

func (s *search) start(v int) {
	s.round++
	s.radius, s.level, s.queue, s.settled = 0, s.level[:0], s.queue[:0], s.settled[:0]
	s.offer(v, 0, 0)
}

func (s *search) seen(v int) bool { return s.labels[v].round == s.round }

// offer records a way to v, unless one as short is known.
func (s *search) offer(v int, distance int64, via move) {
	if s.seen(v) && distance >= s.labels[v].distance {
		return
	}
	s.labels[v] = label{s.round, distance, via}
	if distance == s.radius {
		s.level = append(s.level, v)
		return
	}
	s.offers++
	s.queue = append(s.queue, offer{distance, s.offers, v})
	heap.Fix(&s.queue, len(s.queue)-1)
}

// next settles the nearest open node; among equals, the first offered.
func (s *search) next() (v int, ok bool) {
	for len(s.queue) > 0 && (len(s.settled) == len(s.level) || s.queue[0].distance == s.radius) {
		o := s.queue[0]
		heap.Pop(&s.queue)
		if o.distance == s.labels[o.node].distance {
			s.radius, s.level = o.distance, append(s.level, o.node)
		}
	}
	if len(s.settled) == len(s.level) {
		return 0, false
	}
	s.settled = s.level[:len(s.settled)+1]
	return s.settled[len(s.settled)-1], true
}

type offer struct {
	distance     int64
	serial, node int
}

// A queue is a heap of offers. Its users append and read elements themselves,
// which saves boxing each in an interface.
type queue []offer

func (q *queue) Len() int      { return len(*q) }
func (q *queue) Swap(i, j int) { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(o any)    { *q = append(*q, o.(offer)) }

func (q *queue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}

func (q *queue) Less(i, j int) bool {
	a, b := &(*q)[i], &(*q)[j]
	return a.distance < b.distance || (a.distance == b.distance && a.serial < b.serial)
}

// tree returns the cheapest paths from the root to every node, or from every
// node to the root. A node's move leads away from the root in both cases.
func (n *network) tree(fromRoot bool, cost func(*arc) int64) *search {
	s := newSearch(n)
	s.start(n.root)
	for v, ok := s.next(); ok; v, ok = s.next() {
		if fromRoot {
			for _, i := range n.out[v] {
				s.offer(n.arcs[i].to, s.labels[v].distance+cost(&n.arcs[i]), move(i))
			}
		} else {
			for _, i := range n.in[v] {
				s.offer(n.arcs[i].from, s.labels[v].distance+cost(&n.arcs[i]), ^move(i))
			}
		}
	}
	return s
}
