package main

import "example.com/maze/queue"

const side = 64

// A Grid holds the cost of entering each cell, and the best way there so far.
type Grid struct {
	cost, best [side * side]int
}

type step struct {
	cell int
}

func mix(x uint64) uint64 {
	for range 3 {
		x = (x ^ x>>31) * 0x9e3779b97f4a7c15
	}
	return x
}

func fill_grid(g *Grid, seed uint64) {
	for i := range g.cost {
		g.cost[i] = 1 + int(mix(seed+uint64(i))>>60)
		g.best[i] = -1
	}
}

func inside(x, y int) bool { return 0 <= x && x < side && 0 <= y && y < side }

func estimate(x, y int) int { return 2*side - 2 - x - y }

func relax(g *Grid, open *queue.Heap[step], from, x, y int) {
	if !inside(x, y) {
		return
	}
	cell := y*side + x
	if cost := g.best[from] + g.cost[cell]; g.best[cell] < 0 || cost < g.best[cell] {
		g.best[cell] = cost
		open.Push(step{cell: cell}, cost+estimate(x, y))
	}
}

func solve(g *Grid, open *queue.Heap[step]) int {
	g.best[0] = 0
	open.Push(step{}, 0)
	for open.Len() > 0 {
		at := open.Pop()
		x, y := at.cell%side, at.cell/side
		relax(g, open, at.cell, x+1, y)
		relax(g, open, at.cell, x, y+1)
		relax(g, open, at.cell, x-1, y)
		relax(g, open, at.cell, x, y-1)
	}
	return g.best[len(g.best)-1]
}
