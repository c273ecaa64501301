package ssacfg

import "slices"

// Odds estimates how likely a call of f is to reach each block, from the graph alone. The ways out of a block are
// equally likely, but a [Block.Cold] one counts only as much as cold says. Each loop is gone through once. f must have blocks.
func (f *Func) Odds(cold float64) map[*Block]float64 {
	var postorder []*Block
	finished := map[*Block]int{}
	var visit func(*Block)
	visit = func(b *Block) {
		finished[b] = -1
		for _, next := range b.Succs {
			if finished[next] == 0 {
				visit(next)
			}
		}
		postorder = append(postorder, b)
		finished[b] = len(postorder)
	}
	visit(f.Blocks[0])

	odds := map[*Block]float64{f.Blocks[0]: 1}
	for _, b := range slices.Backward(postorder) {
		branches, total := map[*Block]float64{}, 0.0
		for _, next := range b.Succs {
			goesBack := finished[next] >= finished[b]
			if goesBack || branches[next] > 0 {
				continue
			}
			if branches[next] = 1; next.Cold {
				branches[next] = cold
			}
			total += branches[next]
		}
		for next, share := range branches {
			if share > 0 {
				odds[next] += odds[b] * share / total
			}
		}
	}
	return odds
}
