package oldcode

import (
	"cmp"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
)

// markUnchanged sets [match.Sampled.Unchanged]. The code that was found for a
// function may be of a later version that happens to fit its samples. So it is
// believed only if no function in its package or in an import is seen to have moved.
func (s *Side) markUnchanged() {
	q := s.inquiry
	if !q.hasSource || q.ModelOnly {
		return
	}
	moved, sameToolchain := s.movedPackages()
	if !sameToolchain {
		return
	}
	believed := map[*source.Package]bool{}
	for _, f := range q.Samples.Funcs {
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
// have every sampled function at its recorded line. A profile does not name its toolchain,
// so that counts as today's if some of its functions were sampled and none has moved.
func (s *Side) movedPackages() (moved []*source.Package, sameToolchain bool) {
	q := s.inquiry
	if !hasStartLines(q.Samples.Profile) {
		return nil, false
	}
	for _, f := range q.Samples.Funcs {
		if f.Mode != match.Expected || isAssembly(f) || linkname.Parse(f.Name).IsClosure() {
			continue
		}
		old := q.declaration(q.Today.Tree, f)
		if inToolchain(q.Today, f) {
			if old == nil || old.Start != f.Start {
				return nil, false
			}
			sameToolchain = true
			continue
		}
		if e := q.memory[f]; e != nil && (f.Old == nil || s.Sources[f].Kind == FromSnapshot) {
			old = e.Func
		} else if f.Old != nil {
			old = f.Old
		}
		p := cmp.Or(q.Today.Tree.Package(linkname.Package(f.Name)), q.Today.Tree.Main)
		if (old == nil || old.Start != f.Start) && !slices.Contains(moved, p) {
			moved = append(moved, p)
		}
	}
	return moved, sameToolchain
}

// unchangedIn returns today's package of a function if the code that was found for it
// has today's text, and so have the declarations that it depends on. Otherwise it returns nil.
func (s *Side) unchangedIn(f *match.Sampled) *source.Package {
	q, old := s.inquiry, cmp.Or(f.Old, f.Settled)
	if old == nil || isMainPath(q.Today, linkname.Package(f.Name)) {
		return nil // Tests record the main package under another name.
	}
	now := q.Today.Program().Func(old.Outermost().Name)
	was, oldText := q.Today.Loader.Origin(old)
	if now == nil || was == nil {
		return nil
	}
	oldContext := was.Context()
	// Today's code stands for the old where it fits, but the snapshot knows better.
	if e, kind := q.memory[f], s.Sources[f].Kind; e != nil && !was.Std && (kind == FromSnapshot || kind == FromToday) {
		oldText, oldContext = e.Sum, e.Context
	}
	p, text := q.Today.Loader.Origin(now)
	if text != oldText || p.Context() != oldContext {
		return nil
	}
	return p
}
