package sampled

import (
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/match"
)

// This file deals with profiles that say less than the Go runtime's.

// lacksInlineFrames reports whether a profile has lines but no inlined frame, and shows that it is
// not the runtime's: it has no start lines, or a line lies before the start of its function.
func lacksInlineFrames(p *profile.Profile) bool {
	hasLines, hasStarts, hasStray := false, false, false
	for _, loc := range p.Location {
		if len(loc.Line) > 1 {
			return false
		}
		for _, l := range loc.Line {
			hasLines = hasLines || l.Line != 0
			hasStarts = hasStarts || l.Function.StartLine != 0
			hasStray = hasStray || (l.Line != 0 && l.Line < l.Function.StartLine)
		}
	}
	return hasLines && (!hasStarts || hasStray)
}

// HasLine reports whether some frame of f has one.
func (x *Index) HasLine(f *match.Sampled) bool {
	return slices.ContainsFunc(x.Lines[f], func(line int) bool { return line != 0 })
}

// ForgetLines takes away the lines that are not their functions' own, and the calls
// at them. Those frames then count as recorded without a line.
func (x *Index) ForgetLines(isStray func(f *match.Sampled, line int) bool) {
	for _, frames := range x.frames {
		for i, frame := range frames {
			if frame.Line != 0 && isStray(frame.Func, frame.Line) {
				frames[i].Line = 0
			}
		}
	}
	for _, f := range x.Funcs {
		f.Calls = slices.DeleteFunc(f.Calls, func(c match.Call) bool { return isStray(f, f.Start+c.Offset) })
	}
}

// Gaps returns two shares of the weight, from 0 to 1: that of the samples in which a Go
// caller has no line, and that of those in which an address in the executable has no name.
func (x *Index) Gaps() (noLine, noName float64) {
	var total float64
	var frames []match.Frame
	for _, stack := range x.Stacks {
		frames = x.AppendFrames(frames[:0], stack)
		weight := float64(stack.Weight)
		total += weight
		read := stack.Read()
		if x.LacksInlineFrames && len(frames) > 0 {
			read = append(read, len(frames)-1) // The leaf may really be an inlined call, which only its line could show.
		}
		if slices.ContainsFunc(read, func(i int) bool { return frames[i].Line == 0 && frames[i].Func.Mode != match.Foreign }) {
			noLine += weight
		}
		if slices.ContainsFunc(stack.Sample.Location[:min(edges.Window, len(stack.Sample.Location))], lacksName) {
			noName += weight
		}
	}
	return noLine / max(1, total), noName / max(1, total)
}

func lacksName(loc *profile.Location) bool {
	unnamed := len(loc.Line) == 0 || loc.Line[0].Function.Name == ""
	return unnamed && loc.Address != 0 && !machine.IsLibrary(loc.Mapping)
}

// InLibraries returns the functions that lie in the kernel or in a shared library.
func (x *Index) InLibraries() map[*match.Sampled]bool {
	funcs, isLibrary := map[*match.Sampled]bool{}, map[*profile.Mapping]bool{}
	for _, m := range x.Profile.Mapping {
		isLibrary[m] = machine.IsLibrary(m)
	}
	for loc, frames := range x.frames {
		for _, frame := range frames {
			if isLibrary[loc.Mapping] {
				funcs[frame.Func] = true
			}
		}
	}
	return funcs
}
