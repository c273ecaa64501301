package ssacfg

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// Seal completes a function whose producer has set its Lines, their Sites, and
// each block's Strict and Loose hashes and Succs. It drops blocks that do
// nothing (those with a zero Strict hash and one successor), and derives the
// sites' keys, each block's Sites, Preds, Call hash and Label, and the
// function's hashes.
func (f *Func) Seal() {
	f.dropEmptyBlocks()
	for _, b := range f.Blocks {
		b.Preds, b.Sites = nil, nil
	}
	for _, b := range f.Blocks {
		for _, s := range b.Succs {
			s.Preds = append(s.Preds, b)
		}
	}
	for s := range f.Sites() {
		if s.Callee != "" {
			s.Key = KeyOf(s.Callee)
		}
		if s.Block != nil {
			s.Block.Sites = append(s.Block.Sites, s)
		}
	}
	strict, loose := make([]Hash, len(f.Blocks)), make([]Hash, len(f.Blocks))
	for i, b := range f.Blocks {
		b.Call = callHash(b.Sites)
		strict[i], loose[i] = b.Strict, b.Loose
	}
	f.Hashes = Hashes{Strict: unordered(strict), Loose: unordered(loose), Call: callHash(slices.Collect(f.Sites()))}
	f.label()
}

func callHash(sites []*Site) Hash {
	var keys []Hash
	for _, s := range sites {
		if s.Key != 0 && s.Kind != Inserted && !s.Deferred {
			keys = append(keys, Hash(s.Key))
		}
	}
	return unordered(keys)
}

// unordered hashes a multiset. It sorts its argument.
func unordered(parts []Hash) (h Hash) {
	slices.Sort(parts)
	for _, p := range parts {
		h = h.Mix(uint32(p))
	}
	return h
}

// dropEmptyBlocks routes edges, lines and sites around blocks that only jump.
func (f *Func) dropEmptyBlocks() {
	empty := func(b *Block) bool { return b.Strict == 0 && len(b.Succs) == 1 }
	if !slices.ContainsFunc(f.Blocks, empty) {
		return
	}
	stands := map[*Block]*Block{} // for each empty block, the one that stands for it
	for _, b := range f.Blocks {
		var chain []*Block
		for empty(b) && stands[b] == nil {
			stands[b] = b // so that a cycle of empty blocks keeps one of them
			chain = append(chain, b)
			b = b.Succs[0]
		}
		for _, c := range chain {
			stands[c] = cmp.Or(stands[b], b)
		}
	}
	resolve := func(b *Block) *Block { return cmp.Or(stands[b], b) }
	entry := resolve(f.Blocks[0])
	kept := []*Block{entry}
	for _, b := range f.Blocks {
		if resolve(b) == b && b != entry {
			kept = append(kept, b)
		}
	}
	f.Blocks = kept
	for _, b := range kept {
		for i, s := range b.Succs {
			b.Succs[i] = resolve(s)
		}
	}
	for _, l := range f.Lines {
		l.Block = resolve(l.Block)
		for _, s := range l.Sites {
			s.Block = resolve(s.Block)
		}
	}
}

// label names each block after what it does. Blocks that do the same thing
// are told apart by their neighbours, and then by their order in a walk of the
// graph from the entry. The idea of labels that outlive reordering is Subzero's.
func (f *Func) label() {
	const labelBits = 1<<24 - 1
	same := make(map[Hash]int, len(f.Blocks))
	for _, b := range f.Blocks {
		same[b.content()&labelBits]++
	}
	used := make(map[Hash]int, len(f.Blocks))
	for _, b := range f.walk() {
		h := b.content()
		if same[h&labelBits] > 1 {
			var before Hash
			for _, p := range b.Preds {
				before += p.content()
			}
			h = h.Mix(uint32(before))
			for _, s := range b.Succs {
				h = h.Mix(uint32(s.content()))
			}
		}
		h &= labelBits
		b.Label = fmt.Sprintf("b%06x", uint32(h))
		used[h]++
		if used[h] > 1 {
			b.Label += "." + strconv.Itoa(used[h])
		}
	}
}

func (b *Block) content() Hash { return b.Strict.Mix(uint32(b.Call)) }

// walk lists the blocks breadth first from the entry, then the unreachable ones.
func (f *Func) walk() []*Block {
	order := make([]*Block, 0, len(f.Blocks))
	seen := make(map[*Block]bool, len(f.Blocks))
	visit := func(b *Block) {
		if !seen[b] {
			seen[b] = true
			order = append(order, b)
		}
	}
	next := 0
	for _, root := range f.Blocks {
		for visit(root); next < len(order); next++ {
			for _, s := range order[next].Succs {
				visit(s)
			}
		}
	}
	return order
}
