package pclntab

import (
	"encoding/binary"
	"sort"
)

// A Run gives a value to the code from the end of the run before it up to
// End, which is an offset from the function's entry.
type Run struct {
	End   uint32
	Value int32
}

// Runs give a value to each instruction of a function.
type Runs []Run

// At returns the value at an offset from the entry, or -1 if there is none.
func (r Runs) At(offset uint32) int32 {
	if i := sort.Search(len(r), func(i int) bool { return offset < r[i].End }); i < len(r) {
		return r[i].Value
	}
	return -1
}

// Lines returns the line of each instruction, which for inlined code is a line
// of the innermost callee. Code that is not Go's has no runs.
func (f *Func) Lines() Runs { return f.runs(f.pcLine) }

// Files returns the file of each instruction, for [Func.FileName].
func (f *Func) Files() Runs { return f.runs(f.pcFile) }

// StackDepths returns, for each instruction, how many bytes the stack pointer
// lies below its value at the entry. The runs end where the padding starts.
func (f *Func) StackDepths() Runs { return f.runs(f.pcSP) }

// runs decodes a list of (zigzag value delta, address delta) varints.
func (f *Func) runs(offset uint32) Runs {
	if offset == 0 {
		return nil
	}
	var runs Runs
	p, size := from(f.table.pcs, offset), f.End-f.Entry
	value, end := int32(-1), uint64(0)
	for end < size {
		delta, n := binary.Uvarint(p)
		endMarker := delta == 0 && end > 0 // Only the first delta can be 0.
		if n <= 0 || endMarker {
			break
		}
		step, m := binary.Uvarint(p[n:])
		if m <= 0 {
			break
		}
		p = p[n+m:]
		value += int32(delta>>1) ^ -int32(delta&1)
		if step == 0 {
			continue
		}
		end = min(size, end+min(step, size)*uint64(f.table.quantum))
		runs = append(runs, Run{uint32(end), value})
	}
	return runs
}
