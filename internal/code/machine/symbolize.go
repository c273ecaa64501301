package machine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// Symbolize returns a copy of p that says what the Go runtime would have said
// of each address in the executable: Locations without Lines get them, missing
// start lines and inline frames are restored, and wrappers are left out.
// Complete Locations stay as they are. It fails if p does not fit.
func (b *Binary) Symbolize(p *profile.Profile) (*profile.Profile, error) {
	if err := p.CheckValid(); err != nil {
		return nil, fmt.Errorf("cannot symbolize a malformed profile with %s: %w", b.Path, err)
	}
	if err := b.Fits(p); err != nil {
		return nil, err
	}
	p = p.Copy()
	places := b.places(p)
	if _, _, back := b.countCalls(places); back > 0 {
		for loc, at := range places {
			if len(loc.Line) == 0 && at.called {
				at.frames = b.frames(at.pc - back)
			}
		}
	}
	inPanic := trimToCallers(p, places)

	funcs := newFunctionSet(p)
	elided := map[*profile.Location]bool{}
	for _, loc := range p.Location {
		at := places[loc]
		if at == nil || len(at.frames) == 0 {
			continue
		}
		frames := visible(at.frames, inPanic[loc])
		ofOtherFunction := len(loc.Line) > 0 && !anyFrameIn(at.frames, loc.Line[0].Function)
		if isComplete(loc, frames) || ofOtherFunction {
			continue
		}
		if len(frames) == 0 {
			elided[loc], frames = true, at.frames
		}
		loc.Line = nil
		for _, f := range frames {
			loc.Line = append(loc.Line, profile.Line{Function: funcs.of(f), Line: int64(f.Line)})
		}
		if m := loc.Mapping; m != nil {
			m.HasFunctions = true
		}
	}
	for _, s := range p.Sample {
		if slices.ContainsFunc(s.Location, func(loc *profile.Location) bool { return !elided[loc] }) {
			s.Location = slices.DeleteFunc(s.Location, func(loc *profile.Location) bool { return elided[loc] })
		}
	}
	for _, f := range p.Function {
		if f.StartLine == 0 {
			start, _ := b.startLine(f)
			f.StartLine = int64(start)
		}
	}
	if m := b.mainMapping(p); m != nil {
		m.HasFunctions = true
	}
	return p, nil
}

// trimToCallers takes from each place the outer frames that the next Location
// stands for. It returns the Locations that call a panic function.
func trimToCallers(p *profile.Profile, places map[*profile.Location]*place) map[*profile.Location]bool {
	inPanic := map[*profile.Location]bool{}
	for _, s := range p.Sample {
		for i := 1; i < len(s.Location); i++ {
			callee, caller := places[s.Location[i-1]], places[s.Location[i]]
			if callee == nil || caller == nil || callee.frames == nil {
				continue
			}
			if n := callee.continuedAt(caller.pc); n > 0 {
				callee.frames = callee.frames[:n]
			}
			if compiler.KeepsWrapper(callee.frames[len(callee.frames)-1].Name) {
				inPanic[s.Location[i]] = true
			}
		}
	}
	return inPanic
}

// visible returns the frames that the runtime shows in a profile.
func visible(frames []pclntab.Frame, inPanic bool) []pclntab.Frame {
	var shown []pclntab.Frame
	for i, f := range frames {
		callsPanic := i == 0 && inPanic
		if (!f.Wrapper || callsPanic) && f.Name != "runtime.goexit" {
			shown = append(shown, f)
		}
	}
	return shown
}

func isComplete(loc *profile.Location, frames []pclntab.Frame) bool {
	return len(loc.Line) >= max(1, len(frames)) && !slices.ContainsFunc(loc.Line, func(l profile.Line) bool {
		return l.Function == nil || l.Function.StartLine == 0 || l.Line == 0 || strings.Contains(l.Function.Name, "["+linkname.Elided+"]")
	})
}

// A functionSet adds functions to a profile, each once.
type functionSet struct {
	profile *profile.Profile
	byName  map[string]*profile.Function
	lastID  uint64
}

func newFunctionSet(p *profile.Profile) *functionSet {
	s := &functionSet{profile: p, byName: map[string]*profile.Function{}}
	for _, f := range p.Function {
		s.byName[linkname.Unbarred(f.Name)], s.lastID = f, max(s.lastID, f.ID)
	}
	return s
}

func (s *functionSet) of(frame pclntab.Frame) *profile.Function {
	f := s.byName[frame.Name]
	startsElsewhere := f != nil && f.StartLine != 0 && f.StartLine != int64(frame.Start)
	if f == nil || startsElsewhere {
		s.lastID++
		f = &profile.Function{ID: s.lastID, Name: frame.Name, SystemName: frame.Name}
		s.byName[f.Name], s.profile.Function = f, append(s.profile.Function, f)
	}
	f.StartLine = int64(frame.Start)
	if f.Filename == "" {
		f.Filename = frame.File
	}
	return f
}
