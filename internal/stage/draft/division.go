package draft

import (
	"iter"

	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/match"
)

// Divisions holds a Division for each stack whose weight goes to several places.
type Divisions map[StackID]Division

// A StackID identifies a distinct stack of a carried build.
type StackID struct {
	Build *carry.Carried
	Index int
}

// A Division shares out a stack's weight among the places to which one of its
// calls has been duplicated.
type Division struct {
	Frame   int     // the index of the call among the placed frames
	Offsets []int   // the places
	Weights []int64 // one for each place; they add up to the stack's weight
}

// moveTo puts the divided call of a stack at the place with the given index.
func (d Division) moveTo(placed []match.Placed, place int) {
	placed[d.Frame].Offset = d.Offsets[place]
	// A folded frame is written as a copy of its callee's, and so moves with it.
	for k := d.Frame - 1; k >= 0 && placed[k].Folded; k-- {
		placed[k].Offset = d.Offsets[place]
	}
}

// pieces yields the weight of each piece of a stack, after it has moved the
// stack's frames to that piece's place. An undivided stack is one piece.
func (all Divisions) pieces(c *carry.Carried, stack carry.Stack) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		d, divided := all[StackID{c, stack.Index}]
		if !divided {
			yield(stack.Weight)
			return
		}
		for place, weight := range d.Weights {
			d.moveTo(stack.Placed, place)
			if !yield(weight) {
				return
			}
		}
	}
}
