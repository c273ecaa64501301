package machine

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A block is a basic block of the program as written. Guards (stack checks,
// write barriers and run-time checks) come and go with unrelated edits, so they
// do not end a block: their slow paths belong to the block that tests for them.
type block struct {
	succs []int32
	cold  bool
}

// A span is a basic block of the machine, guards and all.
type span struct {
	first, last int // instructions
	succs       []int
	role        compiler.Role
	empty       bool // it has no operation
	preds       int
	into        int // a span whose block it shares, or itself
}

// findBlocks sets c.blocks and c.home, and marks the instructions of guards.
func (c *code) findBlocks(m *image) {
	if len(c.insts) == 0 {
		return
	}
	spans := c.findSpans(m)
	if !c.Func.Assembly {
		c.foldGuards(spans)
	}
	for _, s := range spans {
		for _, to := range s.succs {
			spans[to].preds++
		}
	}
	root := func(i int) int {
		for spans[i].into != i {
			spans[i].into = spans[spans[i].into].into
			i = spans[i].into
		}
		return i
	}
	for i := range spans {
		s := &spans[i]
		if i > 0 && s.into == i && s.preds == 0 && s.empty { // padding
			s.into, s.succs = root(i-1), nil
		}
		if len(s.succs) == 1 {
			if to := s.succs[0]; to != 0 && spans[to].preds == 1 && spans[to].into == to && root(i) != to {
				spans[to].into, s.succs = root(i), nil
			}
		}
	}
	number := make([]int32, len(spans))
	for i := range spans {
		if root(i) == i {
			number[i] = int32(len(c.blocks))
			c.blocks = append(c.blocks, block{})
		}
	}
	c.home = make([]int32, len(c.insts))
	for i, s := range spans {
		n := number[root(i)]
		for j := s.first; j <= s.last; j++ {
			c.home[j] = n
		}
		b := &c.blocks[n]
		for _, to := range s.succs {
			b.succs = append(b.succs, number[root(to)])
		}
		unfoldedCheck := s.role == compiler.RoleCheck && !c.insts[s.last].guard
		b.cold = b.cold || s.role == compiler.RolePanic || unfoldedCheck
	}
}

// role returns the role of the function that instruction i calls, if it is a direct call.
func (c *code) role(i int) compiler.Role {
	if c.insts[i].flow == flowCall && c.calls[i] != nil {
		return compiler.RoleOf(c.calls[i].Name)
	}
	return compiler.RoleNone
}

// findSpans cuts the instructions into spans, in the order of their addresses.
func (c *code) findSpans(m *image) []span {
	jumps := c.jumpTables(m)
	leader := make([]bool, len(c.insts)+1)
	falls := make([]bool, len(c.insts))
	for i, in := range c.insts {
		switch in.flow {
		case flowBranch, flowJump:
			if to := c.startingAt(in.target); to >= 0 {
				jumps[i] = []int{to}
			}
			falls[i], leader[i+1] = in.flow == flowBranch, true
		case flowJumpIndirect, flowStop:
			leader[i+1] = true
		default:
			r := c.role(i)
			leader[i+1] = r == compiler.RolePanic || r == compiler.RoleCheck
			falls[i] = !leader[i+1]
		}
	}
	for _, targets := range jumps {
		for _, to := range targets {
			leader[to] = true
		}
	}
	var spans []span
	spanOf := make([]int, len(c.insts))
	for i, in := range c.insts {
		if i == 0 || leader[i] {
			spans = append(spans, span{first: i, empty: true, into: len(spans)})
		}
		s := &spans[len(spans)-1]
		s.last, s.empty, spanOf[i] = i, s.empty && in.op == 0, len(spans)-1
		if r := c.role(i); r != compiler.RoleNone {
			s.role = r
		}
	}
	for i := range spans {
		s := &spans[i]
		if falls[s.last] && i+1 < len(spans) {
			s.succs = append(s.succs, i+1)
		}
		for _, to := range jumps[s.last] {
			if !slices.Contains(s.succs, spanOf[to]) {
				s.succs = append(s.succs, spanOf[to])
			}
		}
	}
	return spans
}

// jumpTables returns the targets of each jump through a table. A table has no
// length: it ends at the next one, or with a word that is no instruction of c.
func (c *code) jumpTables(m *image) map[int][]int {
	tables := map[int]uint64{}
	isTable := map[uint64]bool{}
	for i, in := range c.insts {
		if in.flow != flowJumpIndirect {
			continue
		}
		def := c.definition(i, in.src)
		if in.field == 0 && def >= 0 && c.insts[def].op == opLoad {
			def = c.definition(def, c.insts[def].src)
		}
		if def >= 0 && c.insts[def].op == opAddress {
			tables[i], isTable[c.insts[def].target] = c.insts[def].target, true
		}
	}
	jumps := map[int][]int{}
	for i, table := range tables {
		words := m.at(table)
		for n := 0; n == 0 || !isTable[table+8*uint64(n)]; n++ {
			to := c.startingAt(m.pointer(words, n))
			if to < 0 {
				break
			}
			jumps[i] = append(jumps[i], to)
		}
	}
	return jumps
}

// foldGuards takes the slow paths of guards out of the graph.
func (c *code) foldGuards(spans []span) {
	// slow returns the slow path that starts at span i, past any jump, or -1.
	slow := func(i int) int {
		if spans[i].empty && len(spans[i].succs) == 1 {
			i = spans[i].succs[0]
		}
		if r := spans[i].role; r == compiler.RoleNone || r == compiler.RolePanic || i == 0 || len(spans[i].succs) > 1 {
			return -1
		}
		return i
	}
	var folded []int
	for i := range spans {
		s := &spans[i]
		if len(s.succs) != 2 || c.insts[s.last].flow != flowBranch {
			continue
		}
		for side, to := range slices.Backward(s.succs) {
			path := slow(to)
			if path < 0 {
				continue
			}
			s.succs = []int{s.succs[1-side]}
			c.markTest(s, spans[path].role)
			for _, j := range []int{to, path} {
				if spans[j].into == j && j != i && spans[i].into == i {
					spans[j].into, folded = i, append(folded, j)
				}
			}
			break
		}
	}
	for _, i := range folded {
		spans[i].succs = nil
		c.mark(spans[i].first, spans[i].last)
	}
}

// mark marks the instructions from first to last, inclusive, as part of a guard.
func (c *code) mark(first, last int) {
	for i := first; i <= last; i++ {
		c.insts[i].guard = true
	}
}

// markTest marks the branch that ends s, and what only serves it.
func (c *code) markTest(s *span, r compiler.Role) {
	c.mark(s.last, s.last)
	switch tested := c.insts[s.last].src; {
	case r == compiler.RoleStackCheck:
		c.mark(s.first, s.last)
	case tested == 0:
		for i := s.last; i >= s.first; i-- {
			if c.insts[i].op == opCompare {
				c.mark(i, i)
				break
			}
		}
	case r == compiler.RoleBarrier:
		if def := c.definition(s.last, tested); def >= 0 {
			c.mark(def, def)
		}
	}
}

// calleeHash stands for a callee in hashes. It leaves out what changes by
// itself: the package, the receiver, shapes and the numbers of closures.
func calleeHash(key string) ssacfg.Hash {
	if last := key[max(0, len(key)-1):]; "0" <= last && last <= "9" && isClosure(key) {
		return opCall
	}
	return opCall.Mix(uint32(ssacfg.KeyOf(key)))
}

// graph returns new, unsealed blocks for the instructions that keep accepts,
// indexed like c.blocks. A block without such an instruction is nil.
func (c *code) graph(keep func(*inst) bool) []*ssacfg.Block {
	blocks := make([]*ssacfg.Block, len(c.blocks))
	ops := make([][]ssacfg.Hash, len(c.blocks))
	for i := range c.insts {
		in, n := &c.insts[i], c.home[i]
		if !keep(in) {
			continue
		}
		if blocks[n] == nil {
			blocks[n] = &ssacfg.Block{Cold: c.blocks[n].cold}
		}
		if in.op == 0 || in.guard {
			continue
		}
		b := blocks[n]
		b.Strict = b.Strict.Mix(uint32(in.op + in.constant + ssacfg.Hash(in.field)))
		if in.flow == flowCall && c.calls[i] != nil {
			b.Strict = b.Strict.Mix(uint32(calleeHash(linkname.Key(c.calls[i].Name))))
		}
		if !slices.Contains(ops[n], in.op) {
			ops[n] = append(ops[n], in.op)
			b.Loose += in.op
		}
	}
	for n, b := range blocks {
		for _, to := range c.blocks[n].succs {
			if b != nil && blocks[to] != nil {
				b.Succs = append(b.Succs, blocks[to])
			}
		}
	}
	return blocks
}

// present returns the blocks that are not nil.
func present(blocks []*ssacfg.Block) []*ssacfg.Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b *ssacfg.Block) bool { return b == nil })
}
