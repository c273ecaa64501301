package machine

import (
	"sort"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// An arch decodes the instructions of one architecture.
type arch interface {
	// decode returns the instructions in text, which lies at pc. The ends of
	// lines are known to be the ends of instructions.
	decode(text []byte, pc uint64, lines pclntab.Runs) []inst

	// syntax prints the one instruction in text as the Go assembler would read it.
	syntax(text []byte, pc uint64, symbol func(uint64) (string, uint64)) string
}

// A flow says where control goes after an instruction.
type flow uint8

const (
	flowNext flow = iota
	flowCall
	flowCallIndirect // to the address in src
	flowBranch       // to target or onward; tests src, or the flags if there is none
	flowJump
	flowJumpIndirect // to the address in src, or in a table at src if field is set
	flowStop
)

// A reg is a general register, numbered from 1. Zero is none or any other.
type reg uint8

// An inst is what the model needs of an instruction, on any architecture.
type inst struct {
	target     uint64      // of a call or jump, or the address that it puts in dst
	offset     uint32      // from the function's entry
	op         ssacfg.Hash // its class; 0 for what register allocation, frames and alignment add
	constant   ssacfg.Hash // of its immediate operand; 0 if it has none
	field      int32       // its displacement from src, if that is not the stack pointer
	immediate  int32       // the low half of that operand, where a move gives one
	line, node int32
	size       uint16
	flow       flow
	dst, src   reg
	move       bool // it copies src to dst
	bad        bool // it did not decode
	guard      bool // it is part of a stack check, a write barrier or a run-time check
}

func class(name string) ssacfg.Hash { return ssacfg.Hash(0).Add(name) }

// The classes that both architectures have. Other operations go by their mnemonics.
var (
	opLoad    = class("load")
	opStore   = class("store")
	opConst   = class("const")
	opAddress = class("address")
	opAdd     = class("add")
	opCompare = class("compare")
	opBranch  = class("branch")
	opSelect  = class("select")
	opSwitch  = class("switch")
	opCall    = class("call")
	opReturn  = class("return")
	opUnknown = class("unknown")
)

func constant(n int64) ssacfg.Hash { return opConst.Mix(uint32(n)).Mix(uint32(n >> 32)) }

// A code is a decoded physical function.
type code struct {
	*pclntab.Positions
	insts  []inst
	calls  map[int]*pclntab.Func // by instruction: the targets of calls and of jumps out of the function
	blocks []block
	home   []int32 // the block of each instruction
}

// code decodes f, once.
func (b *Binary) code(f *pclntab.Func) *code {
	p := &b.physical[f.Index]
	p.codeOnce.Do(func() { p.code = b.decode(f) })
	return p.code
}

func (b *Binary) decode(f *pclntab.Func) *code {
	c := &code{Positions: b.positions(f), calls: map[int]*pclntab.Func{}}
	if len(c.Lines) == 0 {
		return c
	}
	text := b.image.at(f.Entry)
	c.insts = b.arch.decode(text[:min(uint64(len(text)), uint64(c.Lines[len(c.Lines)-1].End))], f.Entry, c.Lines)
	lines, nodes := c.Lines, c.Tree.Runs
	for i := range c.insts {
		in := &c.insts[i]
		in.line, in.node = advance(&lines, in.offset), advance(&nodes, in.offset)
		if in.bad {
			b.undecoded.Add(1)
		}
		leaves := (in.flow == flowJump || in.flow == flowBranch) && (in.target < f.Entry || in.target >= f.End)
		if in.flow == flowCall || leaves {
			if callee := b.table.Find(in.target); callee != nil {
				c.calls[i] = callee
			}
		}
	}
	c.findBlocks(b.image)
	return c
}

// advance drops the runs before offset and returns the value there, or 0.
func advance(runs *pclntab.Runs, offset uint32) int32 {
	for ; len(*runs) > 0; *runs = (*runs)[1:] {
		if r := (*runs)[0]; offset < r.End {
			return r.Value
		}
	}
	return 0
}

// find returns the index of the instruction that holds an address, or -1.
func (c *code) find(pc uint64) int {
	offset := pc - c.Func.Entry
	i := sort.Search(len(c.insts), func(i int) bool { return offset < uint64(c.insts[i].offset) }) - 1
	if i < 0 || offset >= uint64(c.insts[i].offset)+uint64(c.insts[i].size) {
		return -1
	}
	return i
}

// startingAt returns the index of the instruction that starts at an address, or -1.
func (c *code) startingAt(pc uint64) int {
	if i := c.find(pc); i >= 0 && c.addr(i) == pc {
		return i
	}
	return -1
}

func (c *code) addr(i int) uint64 { return c.Func.Entry + uint64(c.insts[i].offset) }

// definition returns the instruction that gave r the value that it has at
// instruction i, or -1 if a call or a jump comes between them.
func (c *code) definition(i int, r reg) int {
	for i--; i >= 0 && r != 0; i-- {
		switch in := &c.insts[i]; {
		case in.flow != flowNext && in.flow != flowBranch:
			return -1
		case in.dst == r && in.move:
			r = in.src
		case in.dst == r:
			return i
		}
	}
	return -1
}

// isInterfaceCall reports whether the indirect call at i goes through an itab.
// The code pointer of a func value is its first word, while the methods of an
// itab come after three others.
func (c *code) isInterfaceCall(i int) bool {
	const firstMethod = 24
	def := c.definition(i, c.insts[i].src)
	return def >= 0 && !c.Func.Assembly && c.insts[def].op == opLoad && c.insts[def].field >= firstMethod
}
