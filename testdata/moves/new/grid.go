package main

import "example.com/maze/internal/pq"

const side = 64

// A Grid holds the cost of entering each cell, and the best way there so far.
type Grid struct {
	cost, best [side * side]int
}

type step struct {
	cell, from int
}

func mix(x uint64) uint64 {
	for range 3 {
		x = (x ^ x>>31) * 0x9e3779b97f4a7c15
	}
	return x
}

func (g *Grid) fill(seed uint64) {
	for i := range g.cost {
		g.cost[i] = 1 + int(mix(seed+uint64(i))>>60)
		g.best[i] = -1
	}
}

func inside(x, y int) bool { return 0 <= x && x < side && 0 <= y && y < side }

func estimate(x, y int) int { return 2*side - 2 - x - y }

func (g *Grid) relax(open *pq.Heap[step], from, x, y int) {
	if !inside(x, y) {
		return
	}
	cell := y*side + x
	if cost := g.best[from] + g.cost[cell]; g.best[cell] < 0 || cost < g.best[cell] {
		g.best[cell] = cost
		open.Push(step{cell: cell, from: from}, cost+estimate(x, y))
	}
}

func (g *Grid) solve(open *pq.Heap[step]) int {
	g.best[0] = 0
	open.Push(step{}, 0)
	for open.Len() > 0 {
		at := open.Pop()
		x, y := at.cell%side, at.cell/side
		g.relax(open, at.cell, x+1, y)
		g.relax(open, at.cell, x, y+1)
		g.relax(open, at.cell, x-1, y)
		g.relax(open, at.cell, x, y-1)
	}
	return g.best[len(g.best)-1]
}
