package oracle

import (
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

// Profile makes up a CPU profile from an executable's own tables. It has one sample
// for each of [machine.Binary.Stacks] in which wanted accepts the name of some frame.
// It leaves out the run-time checks that end in a panic.
func Profile(executable *machine.Binary, wanted func(name string) bool) *profile.Profile {
	b := newProfileBuilder()
	for stack := range executable.Stacks() {
		frames := slices.Concat(stack...)
		failedCheck := len(frames) > 1 && compiler.RoleOf(frames[0].Name) == compiler.RoleCheck
		if !failedCheck && slices.ContainsFunc(frames, func(f pclntab.Frame) bool { return wanted(f.Name) }) {
			b.add(stack)
		}
	}
	return b.Profile
}

type profileBuilder struct{ *recording.Builder }

func newProfileBuilder() profileBuilder {
	return profileBuilder{recording.NewBuilder(&profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}},
		PeriodType: &profile.ValueType{Type: "cpu", Unit: "nanoseconds"},
	})}
}

func (b profileBuilder) add(stack machine.Stack) {
	s := &profile.Sample{Value: []int64{1}}
	for _, frames := range stack {
		var lines []profile.Line
		for _, f := range frames {
			fn := b.Unchanged(recording.Function{Name: f.Name, File: f.File, Start: int64(f.Start)})
			lines = append(lines, profile.Line{Function: fn, Line: int64(f.Line)})
		}
		s.Location = append(s.Location, b.Location(nil, frames[0].PC, lines))
	}
	b.Add(s)
}

// frame returns a frame on the first line of a function that is in no program.
func frame(address uint64, name string) pclntab.Frame {
	return pclntab.Frame{Source: pclntab.Source{Name: name, Start: 1}, PC: address, File: "unrelated.go", Line: 1}
}
