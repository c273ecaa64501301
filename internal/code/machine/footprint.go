package machine

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// A Footprint is the room that a physical function takes, together with the
// calls that are inlined in it.
type Footprint struct {
	Code  int // bytes of machine code, without the linker's padding
	Frame int // bytes of stack frame, as the compiler's -S flag prints them
}

// Footprints returns the footprint of every physical function that is not a
// wrapper, by full link name. If several functions have one name, as local
// assembly functions can, each figure is the largest of theirs. It decodes no
// instruction, and the caller owns the map.
func (b *Binary) Footprints() map[string]Footprint {
	footprints := make(map[string]Footprint, len(b.table.Funcs))
	for i := range b.table.Funcs {
		f := &b.table.Funcs[i]
		if f.Wrapper {
			continue
		}
		depths := f.StackDepths()
		if len(depths) == 0 { // This is a marker of the linker's, or C code.
			continue
		}
		footprint := footprints[f.Name]
		for _, run := range depths {
			footprint.Code = max(footprint.Code, int(run.End))
			footprint.Frame = max(footprint.Frame, int(run.Value))
		}
		footprints[f.Name] = footprint
	}
	return footprints
}

// Inlined reports whether some copy of a function is inlined anywhere, even if
// only in a wrapper. The key is the function's link name without type arguments.
func (b *Binary) Inlined(key string) bool {
	f := b.index().byKey[key]
	if f == nil {
		return false
	}
	return slices.ContainsFunc(f.copies, func(c copyOf) bool { return c.node > 0 })
}

// InstructionsByLine returns how many instructions a physical function has for each of its lines, by offset.
// Those of an inlined call count for the call's line. It leaves out guards, and is empty if no function has that full link name.
func (b *Binary) InstructionsByLine(name string) map[int]int {
	counts := map[int]int{}
	if c := b.codeNamed(name); c != nil {
		for _, in := range c.insts {
			if !in.guard && !in.bad {
				counts[c.offsetIn(in, 0)]++
			}
		}
	}
	return counts
}

// smallFrame is the size below which a function that calls nothing needs no stack check.
const smallFrame = 128

// IsNoSplit reports whether a physical function lacks the stack check that it would have without //go:nosplit.
func (b *Binary) IsNoSplit(name string) bool {
	c := b.codeNamed(name)
	if c == nil {
		return false
	}
	needsCheck := slices.ContainsFunc(c.Func.StackDepths(), func(run pclntab.Run) bool { return run.Value >= smallFrame })
	for i, in := range c.insts {
		if c.role(i) == compiler.RoleStackCheck {
			return false
		}
		needsCheck = needsCheck || in.flow == flowCallIndirect || (in.flow == flowCall && c.role(i) == compiler.RoleNone)
	}
	return needsCheck
}

// Allocations returns the sizes of what a physical function allocates on the heap with new and make, where those are constants.
func (b *Binary) Allocations(name string) []int64 {
	c := b.codeNamed(name)
	if c == nil {
		return nil
	}
	var sizes []int64
	for call, callee := range c.calls {
		if callee.Name != compiler.NewObject && callee.Name != compiler.MakeSlice {
			continue
		}
		// The arguments are set up just before the call. A type's descriptor starts with its size.
		var size, length int64
		for i := call - 1; i >= 0 && size == 0 && c.insts[i].flow == flowNext; i-- {
			switch in := c.insts[i]; in.op {
			case opConst:
				length = max(length, int64(in.immediate))
			case opAddress:
				if word := b.image.at(in.target); len(word) >= 8 {
					size = int64(le.Uint32(word))
				}
			}
		}
		if callee.Name == compiler.MakeSlice {
			size *= length
		}
		sizes = append(sizes, size)
	}
	return sizes
}

// codeNamed decodes the physical function with a full link name, or returns nil.
func (b *Binary) codeNamed(name string) *code {
	if f := b.index().byKey[linkname.Key(name)]; f != nil {
		for _, c := range f.copies {
			if c.node == 0 && c.host.Name == name {
				return b.code(c.host)
			}
		}
	}
	return nil
}
