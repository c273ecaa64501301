package oldside

import (
	"errors"
	"path"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
)

// rebase gives a start line to a function that was recorded without one.
func rebase(s *match.Sampled, start int) {
	s.Start = start
	for i := range s.Calls {
		s.Calls[i].Offset -= start
	}
}

var errNoStarts = errors.New("the profile has no start lines, and the code it was recorded from was not found; " +
	"name that code with -old or -old-binary, or record the profile with Go 1.20 or later")

// restoreStarts deals with the functions that still have no start line. The
// order of their calls can place them, but not for most of a program.
func (f *finder) restoreStarts() error {
	var total, unknown int64
	for _, s := range f.rec.Funcs {
		link := linkname.Package(s.Name)
		judged := s.Mode == match.Expected && (link == "main" || f.Today.Module(link) != "" || f.Today.Program().Func(s.Name) == nil)
		if judged {
			total += f.rec.Weight[s]
		}
		if s.Start == 0 && isAssembly(s) && f.Today.Tree != nil {
			rebase(s, f.assemblyStart(s))
		}
		if s.Start != 0 || s.Mode == match.Foreign || isAssembly(s) {
			continue
		}
		if judged {
			unknown += f.rec.Weight[s]
		}
		if i := slices.IndexFunc(f.rec.Lines[s], func(line int) bool { return line > 0 }); i >= 0 {
			rebase(s, max(1, f.rec.Lines[s][i]-1))
		}
	}
	hadAny := false
	for _, fn := range f.rec.Profile.Function {
		hadAny = hadAny || fn.StartLine != 0
	}
	if !hadAny && 2*unknown > total {
		return errNoStarts
	}
	return nil
}

func (f *finder) assemblyStart(s *match.Sampled) int {
	for _, link := range f.homes(s) {
		if p := f.Today.Tree.Package(link); p != nil {
			if start := p.AssemblyStart(path.Base(s.File), linkname.Bare(s.Name)); start != 0 {
				return start
			}
		}
	}
	return 0
}
