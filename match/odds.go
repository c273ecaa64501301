package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// odds estimates how likely a call of f is to get to an offset, from the graph
// alone. It is 1 if f has no blocks.
func (m *placer) odds(f *ssacfg.Func, offset int) float64 {
	if len(f.Blocks) == 0 {
		return 1
	}
	if m.blockOdds[f] == nil {
		m.blockOdds[f] = splitEvenly(f)
	}
	return m.blockOdds[f][f.BlockAt(offset)]
}

// splitEvenly sends one call through a function, and divides it evenly at each
// branch, error paths aside. It goes once through each loop.
func splitEvenly(f *ssacfg.Func) map[*ssacfg.Block]float64 {
	order := reversePostorder(f.Blocks[0])
	share := map[*ssacfg.Block]float64{f.Blocks[0]: 1}
	done := map[*ssacfg.Block]bool{}
	for _, b := range order {
		done[b] = true
		next := slices.DeleteFunc(slices.Clone(b.Succs), func(s *ssacfg.Block) bool { return done[s] || s.Cold })
		for _, s := range next {
			share[s] += share[b] / float64(len(next))
		}
	}
	return share
}

// reversePostorder lists the blocks so that, loops aside, each comes before those that it leads to.
func reversePostorder(entry *ssacfg.Block) []*ssacfg.Block {
	var order []*ssacfg.Block
	seen := map[*ssacfg.Block]bool{}
	var visit func(*ssacfg.Block)
	visit = func(b *ssacfg.Block) {
		seen[b] = true
		for _, s := range b.Succs {
			if !seen[s] {
				visit(s)
			}
		}
		order = append(order, b)
	}
	visit(entry)
	slices.Reverse(order)
	return order
}
