package edges

import (
	"slices"

	"github.com/google/pprof/profile"
)

// Window is how many Locations the compiler reads at the leaf end of a stack.
const Window = 2

// fewFrames is the number of frames up to which Walk finds repeats by
// scanning, without allocating. Inlining seldom goes half as deep.
const fewFrames = 16

// A Frame is one logical frame of a sample s: s.Location[Location].Line[Line].
// Line is -1 for a Location without Lines.
type Frame struct{ Location, Line int }

// A node is what makes two frames the same to the compiler.
type node struct {
	address     uint64
	line, start int64
	name        string
}

func nodeAt(s *profile.Sample, f Frame) node {
	loc := s.Location[f.Location]
	if f.Line < 0 || loc.Line[f.Line].Function == nil {
		return node{address: loc.Address}
	}
	l := &loc.Line[f.Line]
	return node{loc.Address, l.Line, l.Function.StartLine, l.Function.Name}
}

// Walk calls visit for each pair of frames that the compiler counts as an edge
// of s, outermost first. These are the adjacent frames of the two leaf-most
// Locations, less those whose two ends agree in address, function and line,
// and less repeats of an earlier pair. Walk does not look at the values of s.
func Walk(s *profile.Sample, visit func(caller, callee Frame)) {
	var (
		buf    [fewFrames][2]node
		few    = buf[:0]
		many   map[[2]node]bool
		caller = Frame{Location: -1}
		pair   [2]node
	)
	for i := min(Window, len(s.Location)) - 1; i >= 0; i-- {
		lines := len(s.Location[i].Line)
		for j := lines - 1; j >= min(0, lines-1); j-- {
			callee := Frame{i, j}
			pair = [2]node{pair[1], nodeAt(s, callee)}
			if caller.Location >= 0 && pair[0] != pair[1] && !slices.Contains(few, pair) && !many[pair] {
				switch {
				case len(few) < fewFrames:
					few = append(few, pair)
				case many == nil:
					many = map[[2]node]bool{pair: true}
				default:
					many[pair] = true
				}
				visit(caller, callee)
			}
			caller = callee
		}
	}
}

// At returns the edge between two frames of s. A frame without a function has
// the empty name and offset 0.
func At(s *profile.Sample, caller, callee Frame) Edge {
	from := nodeAt(s, caller)
	return Edge{Caller: from.name, Offset: int(from.line - from.start), Callee: nodeAt(s, callee).name}
}

// A LeafEnd stands for the samples that the compiler cannot tell apart, since they have the same leaf-most Locations.
type LeafEnd struct {
	Sample *profile.Sample // the first of them
	Weight int64           // of all of them
}

// LeafEnds groups samples, whose weight is the value with the given index. There are seldom
// more than some thousand groups, however many samples there are.
func LeafEnds(samples []*profile.Sample, index int) []LeafEnd {
	var ends []LeafEnd
	known := map[[Window]*profile.Location]int{}
	for _, s := range samples {
		var read [Window]*profile.Location
		copy(read[:], s.Location)
		i, ok := known[read]
		if !ok {
			i = len(ends)
			known[read] = i
			ends = append(ends, LeafEnd{Sample: s})
		}
		ends[i].Weight += s.Value[index]
	}
	return ends
}
