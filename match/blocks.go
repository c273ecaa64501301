package match

import (
	"iter"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// blockKeys are the ways to recognize a block, strongest first. Ties under one
// are left to the next, and a key of 0 recognizes nothing.
var blockKeys = []func(*ssacfg.Block) ssacfg.Hash{
	content,
	func(b *ssacfg.Block) ssacfg.Hash { return content(b).Mix(neighbours(b, content)) },
	func(b *ssacfg.Block) ssacfg.Hash {
		if b.Call == 0 {
			return 0
		}
		return b.Call.Mix(uint32(b.Loose))
	},
	func(b *ssacfg.Block) ssacfg.Hash { return b.Call },
	strict, // for a block whose callees were renamed
	func(b *ssacfg.Block) ssacfg.Hash { return b.Loose.Mix(neighbours(b, loose)) },
}

// content hashes a block's instructions together with its callees.
func content(b *ssacfg.Block) ssacfg.Hash { return b.Strict.Mix(uint32(b.Call)) }

func strict(b *ssacfg.Block) ssacfg.Hash { return b.Strict }
func loose(b *ssacfg.Block) ssacfg.Hash  { return b.Loose }

// neighbours hashes the blocks around b, in no order: a negated condition swaps them.
func neighbours(b *ssacfg.Block, hash func(*ssacfg.Block) ssacfg.Hash) uint32 {
	var before, after ssacfg.Hash
	for _, p := range b.Preds {
		before += hash(p)
	}
	for _, s := range b.Succs {
		after += hash(s)
	}
	return uint32(before.Mix(uint32(after)))
}

// matchBlocks pairs the blocks that are alone in having some key, and then
// spreads out from each pair to neighbours that do the same thing. The method
// follows BOLT's stale-profile matching.
func matchBlocks(old, f *ssacfg.Func) map[*ssacfg.Block]*ssacfg.Block {
	pairs, taken := make(map[*ssacfg.Block]*ssacfg.Block, len(old.Blocks)), make(map[*ssacfg.Block]bool, len(f.Blocks))
	var queue []*ssacfg.Block
	pairUnique := func(olds, news []*ssacfg.Block, key func(*ssacfg.Block) ssacfg.Hash) {
		for i, j := range unique(len(olds), len(news),
			func(i int) (ssacfg.Hash, bool) { k := key(olds[i]); return k, k != 0 && pairs[olds[i]] == nil },
			func(j int) (ssacfg.Hash, bool) { k := key(news[j]); return k, k != 0 && !taken[news[j]] }) {
			pairs[olds[i]], taken[news[j]], queue = news[j], true, append(queue, olds[i])
		}
	}
	for level, key := range blockKeys {
		pairUnique(old.Blocks, f.Blocks, key)
		for ; len(queue) > 0; queue = queue[1:] {
			a, b := queue[0], pairs[queue[0]]
			pairUnique(a.Succs, b.Succs, content)
			pairUnique(a.Preds, b.Preds, content)
			if level == len(blockKeys)-1 {
				pairUnique(a.Succs, b.Succs, strict)
				pairUnique(a.Succs, b.Succs, loose)
			}
		}
	}
	return pairs
}

// unique yields the indexes of the old and the new item for each key that
// exactly one of each has, in the old order. Items whose key function reports
// false do not count.
func unique(olds, news int, oldKey, newKey func(int) (ssacfg.Hash, bool)) iter.Seq2[int, int] {
	return func(yield func(i, j int) bool) {
		type seen struct{ olds, news, j int32 }
		keys := map[ssacfg.Hash]seen{}
		for i := range olds {
			if k, ok := oldKey(i); ok {
				s := keys[k]
				s.olds++
				keys[k] = s
			}
		}
		for j := 0; j < news && len(keys) > 0; j++ {
			if k, ok := newKey(j); ok {
				if s, ok := keys[k]; ok {
					keys[k] = seen{s.olds, s.news + 1, int32(j)}
				}
			}
		}
		for i := 0; i < olds && len(keys) > 0; i++ {
			if k, ok := oldKey(i); ok && keys[k].olds == 1 && keys[k].news == 1 && !yield(i, int(keys[k].j)) {
				return
			}
		}
	}
}
