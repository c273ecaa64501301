package machine

import (
	"bytes"
	"math"
	"strings"
	"sync"

	"golang.org/x/arch/x86/x86asm"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

type amd64 struct{}

// misread returns the name and size of the instruction at the start of text
// if it is one that x86asm gets wrong without saying so.
func misread(text []byte) (string, int) {
	switch text[0] {
	case 0xc5: // x86asm takes the next byte too
		if bytes.HasPrefix(text, []byte{0xc5, 0xf8, 0x77}) {
			return "VZEROUPPER", 3
		}
		if bytes.HasPrefix(text, []byte{0xc5, 0xfc, 0x77}) {
			return "VZEROALL", 3
		}
	case 0x66, 0xf3: // x86asm takes only the prefix
		if bytes.HasPrefix(text, []byte{0xf3, 0x0f, 0x1e, 0xfa}) {
			return "ENDBR64", 4
		}
		op := 1
		if len(text) > 1 && text[1]&0xf0 == 0x40 { // REX
			op++
		}
		if !bytes.HasPrefix(text[op:], []byte{0x0f, 0x38, 0xf6}) {
			break
		}
		// ADCX and ADOX have operands like those of CRC32.
		var crc [15]byte
		n := copy(crc[:], text)
		crc[0], crc[op+2] = 0xf2, 0xf1
		if in, err := x86asm.Decode(crc[:n], 64); err == nil && in.Op == x86asm.CRC32 {
			if text[0] == 0x66 {
				return "ADCX", in.Len
			}
			return "ADOX", in.Len
		}
	}
	return "", 0
}

// decodeX86 decodes one instruction. x86asm can index past the end of a
// truncated one.
func decodeX86(text []byte) (in x86asm.Inst, ok bool) {
	defer func() {
		if recover() != nil {
			ok = false
		}
	}()
	in, err := x86asm.Decode(text, 64)
	return in, err == nil && in.Op != 0 && in.Len > 0 && in.Len <= len(text)
}

func (amd64) decode(text []byte, pc uint64, lines pclntab.Runs) []inst {
	const meanSize = 4
	insts := make([]inst, 0, len(text)/meanSize+1)
	for at := 0; at < len(text); {
		var in inst
		if name, size := misread(text[at:]); size > 0 {
			in = inst{op: class(name), size: uint16(size)}
		} else if x, ok := decodeX86(text[at:]); ok {
			in = classifyX86(&x, pc+uint64(at+x.Len))
		} else {
			// Its length is unknown, so go on from the next line.
			advance(&lines, uint32(at))
			in = inst{op: opUnknown, bad: true, size: uint16(min(min(int(lines[0].End), len(text))-at, math.MaxUint16))}
		}
		in.offset = uint32(at)
		insts = append(insts, in)
		at += int(in.size)
	}
	return insts
}

func (amd64) syntax(text []byte, pc uint64, symbol func(uint64) (string, uint64)) string {
	if name, size := misread(text); size > 0 {
		return name
	}
	if in, ok := decodeX86(text); ok {
		return x86asm.GoSyntax(in, pc, symbol)
	}
	return "?"
}

// x86Classes holds the class of each x86asm.Op. A plain move is opLoad here.
var x86Classes = sync.OnceValue(func() []ssacfg.Hash {
	var classes []ssacfg.Hash
	for op := x86asm.Op(0); op == 0 || !strings.HasPrefix(op.String(), "Op("); op++ {
		name := op.String()
		h := class(name)
		switch {
		case strings.HasPrefix(name, "MOV") && !isStringMove(op):
			h = opLoad
		case strings.HasPrefix(name, "SET"), strings.HasPrefix(name, "CMOV"):
			h = opSelect
		case strings.HasPrefix(name, "J"), strings.HasPrefix(name, "LOOP"):
			h = opBranch
		}
		switch op {
		case x86asm.NOP, x86asm.PUSH, x86asm.POP, x86asm.LEAVE:
			h = 0
		case x86asm.ADD, x86asm.SUB, x86asm.INC, x86asm.DEC, x86asm.LEA:
			h = opAdd
		case x86asm.CMP, x86asm.TEST, x86asm.BT, x86asm.UCOMISD, x86asm.UCOMISS:
			h = opCompare
		}
		classes = append(classes, h)
	}
	return classes
})

func isStringMove(op x86asm.Op) bool {
	return op == x86asm.MOVSB || op == x86asm.MOVSW || op == x86asm.MOVSD || op == x86asm.MOVSQ
}

func x86Reg(arg x86asm.Arg) reg {
	switch r, _ := arg.(x86asm.Reg); {
	case x86asm.RAX <= r && r <= x86asm.R15:
		return reg(r-x86asm.RAX) + 1
	case x86asm.EAX <= r && r <= x86asm.R15L:
		return reg(r-x86asm.EAX) + 1
	}
	return 0
}

// classifyX86 reduces an instruction that ends at next.
func classifyX86(x *x86asm.Inst, next uint64) inst {
	in := inst{size: uint16(x.Len), op: opUnknown}
	if classes := x86Classes(); int(x.Op) < len(classes) {
		in.op = classes[x.Op]
	}
	var mem x86asm.Mem
	memArg := -1
	for i, arg := range x.Args {
		switch arg := arg.(type) {
		case x86asm.Mem:
			mem, memArg = arg, i
		case x86asm.Imm:
			in.constant, in.immediate = constant(int64(arg)), int32(arg)
		case x86asm.Rel:
			in.target = next + uint64(int64(arg))
		}
	}
	stack := memArg >= 0 && mem.Base == x86asm.RSP
	if memArg >= 0 && !stack && mem.Base != x86asm.RIP {
		in.src, in.field = x86Reg(mem.Base), int32(mem.Disp)
	}
	if in.op != opCompare {
		in.dst = x86Reg(x.Args[0])
	}

	_, direct := x.Args[0].(x86asm.Rel)
	switch op := x.Op; {
	case op == x86asm.CALL && direct:
		in.op, in.flow = opCall, flowCall
	case op == x86asm.CALL:
		in.op, in.flow, in.src, in.dst = opCall, flowCallIndirect, in.dst, 0
	case op == x86asm.JMP && direct:
		in.op, in.flow = 0, flowJump
	case op == x86asm.JMP:
		in.op, in.flow, in.dst = opSwitch, flowJumpIndirect, 0
		if mem.Index != 0 {
			in.field = int32(mem.Scale)
		}
	case in.op == opBranch:
		in.flow = flowBranch
	case op == x86asm.RET:
		in.op, in.flow = opReturn, flowStop
	case op == x86asm.UD2, op == x86asm.INT && x.Args[0] == x86asm.Imm(3):
		in.op, in.flow = 0, flowStop
	case x.Args[0] == x86asm.RSP, op == x86asm.TEST && x.Args[1] == x86asm.AL && memArg == 0: // the frame; a nil check
		in.op = 0
	case op == x86asm.XCHG && memArg < 0:
		in.op = 0
	case (op == x86asm.XOR || op == x86asm.XORPS) && x.Args[0] == x.Args[1]:
		in.op, in.constant = opConst, constant(0)
	case op == x86asm.TEST && x.Args[0] == x.Args[1]:
		in.constant = constant(0)
	case op == x86asm.INC, op == x86asm.DEC:
		in.constant = constant(1)
	case op == x86asm.LEA && mem.Base == x86asm.RIP:
		in.op, in.target = opAddress, next+uint64(int64(int32(mem.Disp)))
	case op == x86asm.LEA && stack:
		in.op = 0
	case op == x86asm.LEA && in.field != 0: // The compiler picks LEA, ADD or SUB to suit the registers, so they must hash alike.
		in.constant, in.field = constant(max(int64(in.field), -int64(in.field))), 0
	case in.op == opAdd:
		if n, ok := x.Args[1].(x86asm.Imm); ok {
			in.constant = constant(int64(max(n, -n)))
		}
	case in.op != opLoad:
	case stack && in.constant == 0:
		in.op = 0
	case memArg == 0 && !stack:
		in.op = opStore
	case in.constant != 0:
		in.op = opConst
	case memArg < 0:
		in.op, in.move, in.src = 0, true, x86Reg(x.Args[1])
	}
	return in
}
