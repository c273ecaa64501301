package oldcode

import (
	"path"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/match"
)

// restoreStart gives a function a start line, if it was recorded without one.
func restoreStart(f *match.Sampled, start int) {
	if f.Start != 0 {
		return
	}
	f.Start = start
	for i := range f.Calls {
		f.Calls[i].Offset -= start
	}
}

// restoreStarts deals with the functions that still have no start line. Each is
// taken to start just before its first sampled line, so that the matcher can still
// go by the order of its calls. That is not good enough for most of a program, so it
// fails if the profile had no start lines and most of its code was not found.
func (s *Side) restoreStarts() error {
	var total, unknown int64
	for _, f := range s.Samples.Funcs {
		pkg := linkname.Package(f.Name)
		inStd := pkg != "main" && s.code.Module(pkg) == "" && s.code.Program().Func(f.Name) != nil
		var weight int64
		if f.Mode == match.Expected && !inStd {
			weight = s.Samples.Weight[f]
		}
		total += weight
		switch {
		case f.Start != 0:
		case isAssembly(f):
			restoreStart(f, s.assemblyStart(f))
		case s.onlyNameTells(f): // Its calls are placed by name, which takes no start line.
		case f.Mode != match.Foreign:
			unknown += weight
			if i := slices.IndexFunc(s.Samples.Lines[f], func(line int) bool { return line > 0 }); i >= 0 {
				restoreStart(f, max(1, s.Samples.Lines[f][i]-1))
			}
		}
	}
	if !edges.HasStartLines(s.Samples.Profile) && 2*unknown > total {
		return problem.Newf(problem.NoStartLines, "the profile has no start lines, and the code it was recorded from was not found; "+
			"record the profile with Go 1.20 or later, or name that code")
	}
	return nil
}

// assemblyStart returns the line at which an assembly function starts today, or 0.
func (s *Side) assemblyStart(f *match.Sampled) int {
	for _, pkg := range s.homes(f) {
		if p := s.todaysPackage(pkg); p != nil {
			if start := p.AssemblyStart(path.Base(f.File), linkname.Bare(f.Name)); start != 0 {
				return start
			}
		}
	}
	return 0
}
