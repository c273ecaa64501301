package carry

import (
	"iter"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/oldcode/sampled"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Stack is a distinct stack of a build, as it was and as it is today.
// Both lists of frames start with the outermost.
type Stack struct {
	sampled.Stack
	Index    int // in the build's list of stacks
	Recorded []match.Frame
	Placed   []match.Placed
}

// Stacks yields every distinct stack. The next one overwrites its frames.
func (c *Carried) Stacks() iter.Seq[Stack] {
	return func(yield func(Stack) bool) {
		var s Stack
		for i := range c.Samples.Stacks {
			c.Load(&s, i)
			if !yield(s) {
				return
			}
		}
	}
}

// Load sets s to the stack with the given index, and reuses the memory of its
// frames. The caller may change them.
func (c *Carried) Load(s *Stack, index int) {
	s.Stack, s.Index = c.Samples.Stacks[index], index
	s.Recorded = c.Samples.AppendFrames(s.Recorded[:0], s.Stack)
	s.Placed = s.Placed[:0]
	from := -1
	for _, id := range c.placed.stacks[index] {
		frame := c.placed.frames[id]
		if !frame.Added {
			from++
		}
		frame.From = from
		s.Placed = append(s.Placed, frame)
	}
}

// placedStacks stores stacks as indexes into a table of distinct frames. A frame
// takes a hundred bytes, and a large profile has millions but few distinct ones.
type placedStacks struct {
	frames []match.Placed // From is not set
	stacks [][]int32
}

// A frameKey holds the comparable fields of a placed frame.
type frameKey struct {
	name                      string
	f                         *ssacfg.Func
	also                      *int // stands for the slice Also, which all the frames of one call share
	offset                    int
	quality                   match.Quality
	added, folded, contextual bool
}

// place carries every distinct stack. If today's executable is not nil, the
// names are corrected to those that it has.
func place(samples *sampled.Index, matches *match.Result, executable *machine.Binary) placedStacks {
	var frames []match.Frame
	for _, stack := range samples.Stacks {
		frames = samples.AppendFrames(frames[:0], stack)
		matches.Learn(frames)
	}

	all := placedStacks{stacks: make([][]int32, len(samples.Stacks))}
	known := map[frameKey]int32{}
	names := confirmer{executable, map[string]string{}}
	for i, stack := range samples.Stacks {
		frames = samples.AppendFrames(frames[:0], stack)
		placed := matches.Carry(frames)
		if executable != nil {
			names.confirm(frames, placed)
		}
		all.stacks[i] = make([]int32, len(placed))
		for k, p := range placed {
			key := frameKey{name: p.Name, f: p.Func, offset: p.Offset, quality: p.Quality, added: p.Added, folded: p.Folded, contextual: p.Contextual}
			if len(p.Also) > 0 {
				key.also = &p.Also[0]
			}
			id, ok := known[key]
			if !ok || !slices.Equal(all.frames[id].TypeArgs, p.TypeArgs) {
				id = int32(len(all.frames))
				known[key] = id
				all.frames = append(all.frames, p)
			}
			all.stacks[i][k] = id
		}
	}
	return all
}
