package oldcode

import (
	"path"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/match"
)

// rebase gives a start line to a function that was recorded without one.
func rebase(f *match.Sampled, start int) {
	f.Start = start
	for i := range f.Calls {
		f.Calls[i].Offset -= start
	}
}

// restoreStarts deals with the functions that still have no start line. Each is
// taken to start just before its first sampled line, and the order of its calls
// may then place them. That is not good enough for most of a program, so it
// fails if the profile had no start lines and most of its code was not found.
func restoreStarts(l *locator) error {
	var total, unknown int64
	for _, f := range l.index.Funcs {
		pkg := linkname.Package(f.Name)
		inStd := pkg != "main" && l.code.Module(pkg) == "" && l.code.Program().Func(f.Name) != nil
		var weight int64
		if f.Mode == match.Expected && !inStd {
			weight = l.index.Weight[f]
		}
		total += weight
		switch {
		case f.Start != 0:
		case isAssembly(f):
			rebase(f, l.assemblyStart(f))
		case l.onlyNameTells(f): // Its calls are placed by name, which takes no start line.
		case f.Mode != match.Foreign:
			unknown += weight
			if i := slices.IndexFunc(l.index.Lines[f], func(line int) bool { return line > 0 }); i >= 0 {
				rebase(f, max(1, l.index.Lines[f][i]-1))
			}
		}
	}
	if !hasStartLines(l.index.Profile) && 2*unknown > total {
		return problem.Newf(problem.NoStartLines, "the profile has no start lines, and the code it was recorded from was not found; "+
			"record the profile with Go 1.20 or later, or name that code")
	}
	return nil
}

func hasStartLines(p *profile.Profile) bool {
	return slices.ContainsFunc(p.Function, func(fn *profile.Function) bool { return fn.StartLine != 0 })
}

// assemblyStart returns the line at which an assembly function starts today, or 0.
func (l *locator) assemblyStart(f *match.Sampled) int {
	if l.code.Tree == nil {
		return 0
	}
	for _, pkg := range l.homes(f) {
		if p := l.code.Tree.Package(pkg); p != nil {
			if start := p.AssemblyStart(path.Base(f.File), linkname.Bare(f.Name)); start != 0 {
				return start
			}
		}
	}
	return 0
}
