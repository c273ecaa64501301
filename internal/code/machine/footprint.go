package machine

import "slices"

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
