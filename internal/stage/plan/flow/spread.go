package flow

import "slices"

// spread evens out the flow on free arcs, which a cheapest path piles on one
// branch. It works from the entry down and moves flow only around cycles of
// free arcs, so conservation and the cost stay as they are.
func (n *network) spread() {
	s := &spreader{
		network: n, search: newSearch(n), steps: n.allowance(),
		position: make([]int, len(n.out)), fixed: make([]bool, len(n.arcs)),
	}
	for i, v := range n.order {
		s.position[v] = i
	}
	for _, a := range n.arcs {
		s.hottest = max(s.hottest, a.want)
	}
	for _, v := range n.order {
		s.turn(v)
		if len(n.out[v]) > 1 {
			s.level(v)
		}
	}
}

type spreader struct {
	*network
	*search
	position []int  // of each node in the order
	fixed    []bool // the arms of the branches already levelled
	hottest  int64  // the largest known count
	steps    int    // left to take
}

// turn sends the flow that enters a loop without evidence round it once, which
// is what even odds at the loop's test come to. It sends no more than the
// largest known count, or each level of nesting would double the flow.
func (s *spreader) turn(head int) {
	latch, amount := -1, int64(0)
	for _, i := range s.in[head] {
		a := &s.arcs[i]
		if s.position[a.from] < s.position[head] || a.from == s.root {
			amount += min(a.flow, s.hottest-amount)
		} else if a.flow > 0 {
			return
		} else if a.free() {
			latch = i
		}
	}
	if latch < 0 || amount == 0 {
		return
	}
	tail := s.arcs[latch].from
	s.explore(tail, map[int]bool{head: true}, func(m move) bool {
		a := &s.arcs[m.arc()]
		return m.forward() && s.position[a.from] >= s.position[head] && a.flow < maxEvidence
	})
	if s.seen(head) {
		s.push(move(latch), s.send(head, tail, amount))
	}
}

// level evens out the free arms of the branch at v, as far as they rejoin.
func (s *spreader) level(v int) {
	arms := slices.DeleteFunc(slices.Clone(s.out[v]), func(i int) bool {
		a := &s.arcs[i]
		if !a.free() || a.to == s.root { // the way out of an infinite loop is no real branch
			return true
		}
		// The only way into a block with evidence has no choice of flow.
		return len(s.in[a.to]) == 1 && !s.arcs[s.out[a.to][0]].free()
	})
	for len(arms) > 1 && s.steps > 0 {
		s.steps -= len(arms)
		heaviest := 0
		for j, i := range arms {
			if s.arcs[i].flow > s.arcs[arms[heaviest]].flow {
				heaviest = j
			}
		}
		heavy := arms[heaviest]
		light := slices.DeleteFunc(slices.Clone(arms), func(i int) bool { return s.arcs[i].flow >= s.arcs[heavy].flow-1 })
		if len(light) == 0 {
			break
		}
		if s.shed(heavy, light, false) {
			continue
		}
		// An arm such as a break can get flow only if an earlier branch becomes uneven
		// again. That is done only for an arm that would otherwise have no flow at all.
		light = slices.DeleteFunc(light, func(i int) bool { return s.arcs[i].flow > 0 })
		if !s.shed(heavy, light, true) {
			arms = slices.Delete(arms, heaviest, heaviest+1)
		}
	}
	for _, i := range s.out[v] {
		s.fixed[i] = true
	}
}

// shed moves flow from one arm to lighter ones, and reports whether it could.
func (s *spreader) shed(heavy int, light []int, disturb bool) (moved bool) {
	from := &s.arcs[heavy]
	wanted := map[int]bool{}
	for _, i := range light {
		wanted[s.arcs[i].to] = true
	}
	s.explore(from.to, wanted, func(m move) bool {
		return s.arcs[m.arc()].from != from.from && (disturb || !s.fixed[m.arc()])
	})
	total, count := from.flow, int64(1)
	for _, i := range light {
		if s.seen(s.arcs[i].to) {
			total += s.arcs[i].flow
			count++
		}
	}
	mean := total / count
	for _, i := range light {
		to := &s.arcs[i]
		amount := min(max(mean-to.flow, 1), from.flow-max(mean, to.flow+1))
		if s.seen(to.to) && to.flow <= mean && amount > 0 {
			amount = s.send(to.to, from.to, amount)
			to.flow += amount
			from.flow -= amount
			moved = moved || amount > 0
		}
	}
	return moved
}

// room returns how much a move may carry. A branch that has already been evened out gives up at most half of its flow.
func (s *spreader) room(m move) int64 {
	room, _ := s.residual(m)
	if s.fixed[m.arc()] {
		return room / 2
	}
	return room
}

// explore finds paths of allowed moves on free arcs that lead to target. It
// stops once it has one from each wanted node, and uses up that set.
func (s *spreader) explore(target int, wanted map[int]bool, allowed func(move) bool) {
	try := func(m move) {
		s.steps--
		if from, _ := s.span(m); !s.seen(from) && s.arcs[m.arc()].free() && s.room(m) > 0 && allowed(m) {
			s.offer(from, 0, m)
			delete(wanted, from)
		}
	}
	s.start(target)
	delete(wanted, target)
	for v, ok := s.next(); ok && len(wanted) > 0 && s.steps > 0; v, ok = s.next() {
		for _, i := range s.in[v] {
			try(move(i))
		}
		for _, i := range s.out[v] {
			try(^move(i))
		}
	}
}

// send pushes up to amount along an explored path, and returns how much.
func (s *spreader) send(source, target int, amount int64) int64 {
	for v := source; v != target; _, v = s.span(s.labels[v].via) {
		s.steps--
		if s.steps < 0 {
			return 0
		}
		amount = min(amount, s.room(s.labels[v].via))
	}
	for v := source; v != target; _, v = s.span(s.labels[v].via) {
		s.push(s.labels[v].via, amount)
	}
	return amount
}
