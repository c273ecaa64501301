package sampled

import (
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/match"
)

// A Stack stands for the samples that have the same locations and the same
// [recording.Ceiling]. A profile with a label for each request has hundreds of
// samples for each stack.
type Stack struct {
	Sample *profile.Sample // the first of them
	Weight int64           // of all of them, in the unit that the compiler reads
}

// distinctStacks returns the stacks of a profile, and the index of each sample's.
func distinctStacks(p *profile.Profile) (stacks []Stack, stackOf []int32) {
	value, _ := edges.ValueIndex(p)
	stackOf = make([]int32, len(p.Sample))
	known := map[string]int32{}
	var key []byte
	for i, s := range p.Sample {
		key = append(key[:0], byte(recording.Ceiling(s)))
		key = pgofile.AppendStackKey(key, s)
		index, ok := known[string(key)]
		if !ok {
			index = int32(len(stacks))
			known[string(key)] = index
			stacks = append(stacks, Stack{Sample: s})
		}
		stackOf[i] = index
		stacks[index].Weight = count.Add(stacks[index].Weight, s.Value[value])
	}
	return stacks, stackOf
}

// StackOf returns the index in x.Stacks for the sample with the given index.
func (x *Index) StackOf(sample int) int { return int(x.stackOf[sample]) }

// AppendFrames appends the frames of a stack, outermost first.
func (x *Index) AppendFrames(frames []match.Frame, stack Stack) []match.Frame {
	for _, loc := range slices.Backward(stack.Sample.Location) {
		frames = append(frames, x.frames[loc]...)
	}
	return frames
}

// Depth returns the number of frames that a location gives.
func Depth(loc *profile.Location) int { return max(1, len(loc.Line)) }

// Read returns the indexes, counting from the outermost, of the frames whose
// calls the compiler reads.
func (s Stack) Read() []int {
	depth := 0
	for _, loc := range s.Sample.Location {
		depth += Depth(loc)
	}
	var frames []int
	edges.Walk(s.Sample, func(caller, _ edges.Frame) {
		at := depth - 1 - max(caller.Line, 0)
		for _, loc := range s.Sample.Location[:caller.Location] {
			at -= Depth(loc)
		}
		frames = append(frames, at)
	})
	return frames
}
