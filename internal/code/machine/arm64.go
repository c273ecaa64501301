package machine

import (
	"strings"
	"sync"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
)

const arm64Size = 4

// Registers with a role in Go code. A reg is the hardware's number plus 1.
const (
	armTemp  reg = 27 + 1
	armFrame reg = 29 + 1
	armStack reg = 31 + 1
)

// arm64Lock guards arm64asm.Decode, which records coverage in a package
// variable, and every arm64's cache.
var arm64Lock sync.Mutex

type arm64 struct {
	image *image
	seen  map[uint32]inst // arm64asm searches a thousand formats for each word, and most words recur
}

func (a *arm64) decode(text []byte, pc uint64, _ pclntab.Runs) []inst {
	arm64Lock.Lock()
	defer arm64Lock.Unlock()
	insts := make([]inst, len(text)/arm64Size)
	for i := range insts {
		at := i * arm64Size
		word := le.Uint32(text[at:])
		in, ok := relativeARM(word, pc+uint64(at))
		if !ok {
			in, ok = a.seen[word]
			if !ok {
				in = classifyARM(text[at:])
				a.seen[word] = in
			}
		}
		// ADRP gives the page of a symbol, and the next instruction the rest.
		afterADRP := i > 0 && insts[i-1].flow == flowNext && insts[i-1].op == 0 && insts[i-1].target != 0
		if afterADRP && insts[i-1].dst == in.src {
			if in.op == opAdd {
				in.op, in.target = opAddress, insts[i-1].target+uint64(word>>10&0xfff)
			}
			in.constant, in.field = 0, 0
		}
		in.offset, in.size = uint32(at), arm64Size
		insts[i] = in
	}
	return insts
}

func (a *arm64) syntax(text []byte, pc uint64, symbol func(uint64) (string, uint64)) string {
	arm64Lock.Lock()
	defer arm64Lock.Unlock()
	in, err := arm64asm.Decode(text)
	if err != nil {
		return "?"
	}
	return arm64asm.GoSyntax(in, pc, symbol, a.image)
}

// signed returns the n bits of word from bit low up, sign-extended.
func signed(word uint32, low, n int) int64 { return int64(int32(word<<(32-low-n)) >> (32 - n)) }

// relativeARM decodes the instructions that hold an offset from pc, whose
// words seldom recur.
func relativeARM(word uint32, pc uint64) (inst, bool) {
	to := func(low, n int) uint64 { return pc + uint64(signed(word, low, n)*arm64Size) }
	r := reg(word&31) + 1
	switch {
	case word&0xfc000000 == 0x94000000: // BL
		return inst{op: opCall, flow: flowCall, target: to(0, 26)}, true
	case word&0xfc000000 == 0x14000000: // B
		return inst{flow: flowJump, target: to(0, 26)}, true
	case word&0xff000010 == 0x54000000: // B.cond
		return inst{op: opBranch, flow: flowBranch, target: to(5, 19)}, true
	case word&0x7e000000 == 0x34000000: // CBZ, CBNZ
		return inst{op: opBranch, flow: flowBranch, target: to(5, 19), src: r, constant: constant(0)}, true
	case word&0x7e000000 == 0x36000000: // TBZ, TBNZ
		return inst{op: opBranch, flow: flowBranch, target: to(5, 14), src: r}, true
	case word&0x9f000000 == 0x90000000: // ADRP
		const pageBits = 12
		pages := signed(word, 5, 19)<<2 | int64(word>>29&3)
		return inst{dst: r, target: (pc>>pageBits + uint64(pages)) << pageBits}, true
	}
	return inst{}, false
}

// armReg returns the register that arg names. The zero register is none.
func armReg(arg arm64asm.Arg) reg {
	r, ok := arg.(arm64asm.Reg)
	if sp, isSP := arg.(arm64asm.RegSP); isSP {
		r, ok = arm64asm.Reg(sp), true
		if r == arm64asm.SP {
			return armStack
		}
	}
	switch {
	case ok && arm64asm.X0 <= r && r <= arm64asm.X30:
		return reg(r-arm64asm.X0) + 1
	case ok && r <= arm64asm.W30:
		return reg(r-arm64asm.W0) + 1
	}
	return 0
}

// displacement returns the offset in a load or store, which arm64asm keeps private.
func displacement(word uint32) int32 {
	switch size := word >> 30; {
	case word&0x3b000000 == 0x39000000: // unsigned and scaled
		return int32(word >> 10 & 0xfff << size)
	case word&0x3b200000 == 0x38000000: // unscaled
		return int32(signed(word, 12, 9))
	case word&0x3a000000 == 0x28000000: // a pair
		return int32(signed(word, 15, 7) << (2 + size>>1))
	}
	return 0
}

// classifyARM reduces the instruction at the start of text, which must not be one that relativeARM decodes.
func classifyARM(text []byte) inst {
	word := le.Uint32(text)
	if word == 0 { // padding
		return inst{flow: flowStop}
	}
	x, err := arm64asm.Decode(text)
	if err != nil {
		return inst{op: opUnknown, bad: true}
	}
	name := x.Op.String()
	in := inst{op: class(name), dst: armReg(x.Args[0]), src: armReg(x.Args[1])}
	memory := false
	for _, arg := range x.Args {
		switch arg := arg.(type) {
		case arm64asm.MemImmediate:
			memory, in.src, in.field = true, armReg(arg.Base), displacement(word)
		case arm64asm.MemExtend:
			memory, in.src = true, armReg(arg.Base)
		case arm64asm.Imm:
			in.constant, in.immediate = constant(int64(arg.Imm)), int32(arg.Imm)
		case arm64asm.Imm64:
			in.constant, in.immediate = constant(int64(arg.Imm)), int32(arg.Imm)
		case arm64asm.ImmShift:
			in.constant = constant(int64(word >> 10 & 0xfff))
			if word&0x1f800000 == 0x12800000 { // a wide move
				in.immediate = int32(word >> 5 & 0xffff)
				in.constant = constant(int64(in.immediate))
			}
		}
	}
	zero := x.Args[1] == arm64asm.XZR || x.Args[1] == arm64asm.WZR
	switch x.Op {
	case arm64asm.BLR:
		return inst{op: opCall, flow: flowCallIndirect, src: in.dst}
	case arm64asm.BR:
		return inst{op: opSwitch, flow: flowJumpIndirect, src: in.dst}
	case arm64asm.RET:
		return inst{op: opReturn, flow: flowStop}
	case arm64asm.BRK:
		return inst{flow: flowStop}
	case arm64asm.NOP:
		return inst{}
	case arm64asm.CMP, arm64asm.CMN, arm64asm.TST, arm64asm.FCMP:
		in.op, in.dst = opCompare, 0
	case arm64asm.CSEL, arm64asm.CSET, arm64asm.CSETM, arm64asm.CSINC, arm64asm.CINC, arm64asm.FCSEL:
		in.op = opSelect
	case arm64asm.ADD, arm64asm.SUB:
		in.op = opAdd
	case arm64asm.MOV, arm64asm.ORR, arm64asm.FMOV, arm64asm.MOVZ, arm64asm.MOVN, arm64asm.MOVK:
		switch {
		case x.Op == arm64asm.ORR && !zero:
		case in.constant != 0:
			in.op = opConst
		case zero:
			in.op, in.constant = opConst, constant(0)
		default:
			in.op, in.move = 0, true
		}
	}
	switch {
	case memory && strings.HasPrefix(name, "ST"):
		in.op, in.dst = opStore, 0
	case x.Op == arm64asm.LDRSB && in.dst == armTemp: // a nil check
		in.op = 0
	case memory:
		in.op = opLoad
	}
	if in.src == armStack || in.dst == armStack || in.dst == armFrame {
		in.op, in.field = 0, 0
	}
	return in
}
