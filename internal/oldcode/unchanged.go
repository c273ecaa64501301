package oldcode

import (
	"cmp"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
)

// This file tells the matcher how far it can trust the code that was found.

// markUnchanged sets [match.Sampled.Unchanged]. The code that was found for a
// function may be of a later version that happens to fit its samples. So it is
// believed only if no function in its package or in an import is seen to have moved.
func (s *Side) markUnchanged() {
	if !s.sameToolchain {
		return
	}
	moved := s.movedPackages()
	believed := map[*source.Package]bool{}
	for _, f := range s.Samples.Funcs {
		p := s.unchangedIn(f)
		if p == nil {
			continue
		}
		if _, known := believed[p]; !known {
			believed[p] = !slices.ContainsFunc(moved, p.DependsOn)
		}
		f.Unchanged = believed[p]
	}
}

// movedPackages returns today's packages for which the code that was found does not
// have every sampled function at its recorded line.
func (s *Side) movedPackages() (moved []*source.Package) {
	for _, f := range s.Samples.Funcs {
		if !isExpected(f) || s.inToolchain(f) || linkname.Parse(f.Name).IsClosure() {
			continue
		}
		old := s.found(f)
		if e := s.entries[f]; old == nil && e != nil {
			old = e.Func
		} else if old == nil {
			old = s.declaration(s.code.Tree, f)
		}
		p := cmp.Or(s.todaysPackage(linkname.Package(f.Name)), s.code.Tree.Main)
		if (old == nil || old.Start != f.Start) && !slices.Contains(moved, p) {
			moved = append(moved, p)
		}
	}
	return moved
}

// unchangedIn returns today's package of a function if the code that was found for it
// has today's text, and so have the declarations that it depends on. Otherwise it returns nil.
func (s *Side) unchangedIn(f *match.Sampled) *source.Package {
	old := cmp.Or(f.Old, f.Settled)
	if old == nil || linkname.Package(f.Name) == s.code.MainPath() {
		return nil // Tests record the main package under another name.
	}
	now := s.code.Program().Func(old.Outermost().Name)
	was, oldText := s.code.Loader.Origin(old)
	if now == nil || was == nil {
		return nil
	}
	oldContext := was.Context()
	// If today's function was taken for the old one, comparing the two shows nothing. The snapshot has the hashes of the real one.
	if e, kind := s.entries[f], s.Sources[f].Kind; e != nil && !was.Std && (kind == FromSnapshot || kind == FromToday) {
		oldText, oldContext = e.Sum, e.Context
	}
	p, text := s.code.Loader.Origin(now)
	if text != oldText || p.Context() != oldContext {
		return nil
	}
	return p
}

// markPresumed sets [match.Sampled.Presumed]. Any version of a function that can make its
// sampled calls passes for the profiled one. But a version that starts at another line comes
// from another state of its file, and may have been edited. It is trusted only if the next
// sampled function in the file has moved just as far.
func (s *Side) markPresumed() {
	moved := func(f *match.Sampled) int {
		if old := s.found(f); old != nil && old.Start != 0 {
			return old.Start - f.Start
		}
		return 0
	}
	for _, inFile := range s.byFile {
		funcs := slices.SortedFunc(slices.Values(inFile), func(a, b *match.Sampled) int { return a.Start - b.Start })
		for i, f := range funcs {
			inStep := i+1 < len(funcs) && moved(funcs[i+1]) == moved(f)
			f.Presumed = moved(f) != 0 && !inStep && !s.inToolchain(f)
		}
	}
}
