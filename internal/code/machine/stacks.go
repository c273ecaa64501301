package machine

import (
	"iter"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
)

// A Stack is the leaf end of a stack that a profile of the executable can have.
// It has one or two physical frames, each as its inline frames. The innermost comes first in both.
type Stack [][]pclntab.Frame

// Stacks yields stacks that show every function and every direct call in the
// executable, inlined or not. It leaves out the calls that wrappers make or take,
// since a profile hides those, and the calls that assembly makes.
func (b *Binary) Stacks() iter.Seq[Stack] {
	return func(yield func(Stack) bool) {
		for i := range b.table.Funcs {
			f := &b.table.Funcs[i]
			if f.Wrapper || f.Assembly || len(f.Files()) == 0 {
				continue
			}
			for _, stack := range b.stacksOf(f) {
				if len(stack[0]) > 0 && !yield(stack) {
					return
				}
			}
		}
	}
}

func (b *Binary) stacksOf(f *pclntab.Func) []Stack {
	var stacks []Stack
	c := b.code(f)
	for _, offset := range firstOffsets(c.Tree) {
		stacks = append(stacks, Stack{visible(c.Frames(f.Entry+uint64(offset)), false)})
	}
	for i, in := range c.insts {
		callee := c.calls[i]
		if in.flow != flowCall || callee == nil || callee.Wrapper {
			continue
		}
		// The runtime records the last byte of a call.
		frames := c.Frames(c.addr(i) + uint64(in.size) - 1)
		if len(frames) > 0 && !frames[0].Wrapper {
			stacks = append(stacks, Stack{visible(b.frames(callee.Entry), false), visible(frames, false)})
		}
	}
	return stacks
}
