package verify

import (
	"cmp"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
)

// A Size is a number of bytes in the two builds.
type Size struct {
	Before int64 `json:"before"` // with the current profile, or without PGO
	After  int64 `json:"after"`  // with the refreshed profile
}

// Growth returns the number of bytes that were added, which may be negative.
func (s Size) Growth() int64 { return s.After - s.Before }

// A Frame is the stack frame of a function that has code of its own in both builds.
type Frame struct {
	Function string `json:"function"` // link name, with shapes
	Size
}

// grownFrames returns the frames that are larger after than before, the largest
// growth first and then by name. A function that only one build has is left out.
func grownFrames(before, after map[string]machine.Footprint) []Frame {
	var frames []Frame
	for name, now := range after {
		was, inBoth := before[name]
		if inBoth && now.Frame > was.Frame {
			frames = append(frames, Frame{name, Size{Before: int64(was.Frame), After: int64(now.Frame)}})
		}
	}
	slices.SortFunc(frames, func(a, b Frame) int {
		return cmp.Or(cmp.Compare(b.Growth(), a.Growth()), cmp.Compare(a.Function, b.Function))
	})
	return frames
}
