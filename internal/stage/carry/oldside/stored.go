package oldside

import (
	"cmp"
	"slices"

	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// takeUnchanged finds the functions whose declarations have the text that the
// snapshot remembers. Today's code is their old code, and if all that it
// depends on is the same too, it need not be modelled.
func (f *finder) takeUnchanged() {
	if f.Today.Tree == nil {
		return
	}
	type found struct {
		s     *match.Sampled
		decl  *ssacfg.Func
		name  string
		start int
	}
	var later []found
	var batch []*ssacfg.Func
	generic := map[*match.Sampled]bool{}
	for _, s := range f.rec.Funcs {
		if e := f.Snapshot.Entries[f.ids[s]]; e != nil {
			decl := f.Today.Program().Func(cmp.Or(e.Func.Outermost().Name, s.Name))
			generic[s] = decl == nil || decl.Generic
		}
	}
	for _, s := range f.open() {
		e := f.Snapshot.Entries[f.ids[s]]
		if e == nil || e.Func.Scheme != ssacfg.SourceScheme {
			continue
		}
		outer := e.Func.Outermost()
		decl := f.Today.Program().Func(cmp.Or(outer.Name, s.Name))
		if decl == nil {
			continue
		}
		p, sum := f.Today.Loader.Origin(decl)
		if sum != e.Sum {
			continue
		}
		it := found{s, decl, cmp.Or(e.Func.Name, s.Name), e.Func.Start - outer.Start + decl.Start}
		// Type arguments follow from the call sites, which takes the body. The
		// literals in package variables can move without any changing.
		if f.Bodies || p.Context() != e.Context || generic[s] || decl.Start == 0 || e.Func.Parent != nil && it.name != s.Name ||
			slices.ContainsFunc(s.Calls, func(c match.Call) bool { return generic[c.Callee] }) {
			later, batch = append(later, it), append(batch, decl)
			continue
		}
		if s.Start == 0 {
			rebase(s, e.Func.Start)
		}
		s.Settled, f.Sources[s] = decl, Source{Kind: Snapshot}
		if e.Func.Parent != nil {
			s.Settled = &ssacfg.Func{Name: it.name, File: decl.File, Start: it.start, Span: e.Func.Span, Parent: decl}
		}
	}
	for _, s := range f.open() { // the changed ones belong in the same batch
		if decl := f.declaration(f.Today.Tree, s); decl != nil {
			batch = append(batch, decl)
		}
	}
	f.Today.Model(f.ctx, batch)
	for _, it := range later {
		for fn := range it.decl.All() {
			// Another toolchain may have given the name to another closure.
			if fn.Name == it.name && (fn.Start == it.start || it.decl.Start == 0) && len(fn.Lines) > 0 {
				if it.s.Start == 0 {
					rebase(it.s, f.Snapshot.Entries[f.ids[it.s]].Func.Start)
				}
				f.take(it.s, fn, Source{Kind: Snapshot})
			}
		}
	}
}

// takeExcerpts gives the snapshot's excerpts to the open functions.
func (f *finder) takeExcerpts() {
	type identity struct {
		name  string
		start int
	}
	known := map[identity]*ssacfg.Func{}
	var adopt func(stored *ssacfg.Func, s *match.Sampled) *ssacfg.Func
	adopt = func(stored *ssacfg.Func, s *match.Sampled) *ssacfg.Func {
		id := identity{cmp.Or(stored.Name, s.Name), stored.Start}
		fn := known[id]
		if fn == nil {
			own := *stored
			fn, own.Name, own.File = &own, id.name, s.File
			if known[id] = fn; stored.Parent != nil {
				fn.Parent = adopt(stored.Parent, s)
			}
		}
		// A function's own entry and those of its closures each have some of its lines.
		lines := slices.Concat(fn.Lines, stored.Lines)
		slices.SortStableFunc(lines, func(a, b *ssacfg.Line) int { return cmp.Or(a.Offset-b.Offset, len(b.Sites)-len(a.Sites)) })
		fn.Lines = slices.CompactFunc(lines, func(a, b *ssacfg.Line) bool { return a.Offset == b.Offset })
		if fn.Parent != nil && stored.Parent != nil {
			adopt(stored.Parent, s)
		}
		return fn
	}
	for _, s := range f.open() {
		switch e := f.Snapshot.Entries[f.ids[s]]; {
		case e == nil:
		case len(e.Func.Lines) > 0:
			f.take(s, adopt(e.Func, s), Source{Kind: Snapshot})
		case s.Start == 0:
			rebase(s, e.Func.Start)
		}
	}
}

// Completed reports whether old code has turned up that could not be had when
// the snapshot was made.
func (s *Side) Completed() bool {
	if s.f.Snapshot == nil || !s.f.Snapshot.Incomplete {
		return false
	}
	for fn := range s.Sources {
		if fn.Old != nil && s.f.Snapshot.Entries[s.f.ids[fn]] == nil && s.f.Today.Program().Func(fn.Old.Outermost().Name) != fn.Old.Outermost() {
			return true
		}
	}
	return false
}
