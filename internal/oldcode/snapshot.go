package oldcode

import (
	"cmp"
	"context"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/format/snapshot"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file takes old code from the profile's snapshot.

// usesSnapshot reports whether there is a snapshot that the user has not ruled out.
func (s *Side) usesSnapshot() bool { return s.stored != nil && s.cfg.Old != None }

// indexSnapshot finds the ID and the entry of each function. It must be called before missing
// start lines are restored, because the IDs hold the recorded ones.
func (s *Side) indexSnapshot() {
	s.ids, s.entries = map[*match.Sampled]snapshot.ID{}, map[*match.Sampled]*snapshot.Entry{}
	for _, f := range s.Samples.Funcs {
		s.ids[f] = snapshot.IDOf(f.Name, f.Start)
		if s.usesSnapshot() && s.stored.Entries[s.ids[f]] != nil {
			s.entries[f] = s.stored.Entries[s.ids[f]]
		}
	}
}

// snapshotHas reports whether the snapshot already describes the old code that has been found for f.
func (s *Side) snapshotHas(f *match.Sampled) bool {
	e := s.entries[f]
	switch {
	case e == nil:
		return false
	case f.Old.Scheme == ssacfg.SourceScheme:
		_, sum := s.code.Loader.Origin(f.Old)
		return e.Sum == sum
	}
	// An entry has the hashes of machine code only if there was room for its lines.
	return e.Func.Start == f.Old.Start && (len(e.Func.Lines) == 0 || e.Func.Strict == f.Old.Strict)
}

// snapshotYields reports whether old source that fits f should be used, although the
// snapshot may remember other text. Many versions of a function can fit its
// samples, so the source must have more to speak for it than that.
func (s *Side) snapshotYields(f *match.Sampled, old *ssacfg.Func) bool {
	e := s.entries[f]
	if _, sum := s.code.Loader.Origin(old); e == nil || e.Func.Scheme != ssacfg.SourceScheme || e.Sum == sum {
		return true
	}
	// Without new evidence the snapshot stands, or a second refresh could change the result of the first.
	startsRight := func(fn *ssacfg.Func) bool { return f.Start == 0 || fn.Start == f.Start }
	if !s.sourceFirst || !startsRight(old) {
		return false
	}
	// If the snapshot's version starts at the recorded line too, the source wins only if it
	// differs from today's. Today's text would be assumed anyway, and so is no evidence.
	return !startsRight(e.Func) || !s.code.HasText(old)
}

// fromUnchangedText finds the functions whose declarations have the text
// that the snapshot remembers. Today's code is then their old code. If all that
// it depends on is the same too, they are settled and need no model.
func (s *Side) fromUnchangedText(ctx context.Context) {
	// Type arguments follow from the call sites, so a generic caller or callee needs the body.
	mayBeGeneric := map[*match.Sampled]bool{}
	for f := range s.entries {
		decl := s.declaredToday(f)
		mayBeGeneric[f] = decl == nil || decl.Generic
	}
	needBodies := map[*match.Sampled]*ssacfg.Func{}
	var batch []*ssacfg.Func
	for _, f := range s.open() {
		now, sameContext := s.sameText(f)
		if now == nil {
			// Later evidence will need its body. It joins this batch, since each batch type-checks its packages anew.
			if decl := s.declaration(s.code.Tree, f); decl != nil {
				batch = append(batch, decl)
			}
			continue
		}
		generic := mayBeGeneric[f] || slices.ContainsFunc(f.Calls, func(c match.Call) bool { return mayBeGeneric[c.Callee] })
		inVariable := now.Outermost().Start == 0 // The literals in package variables can move without any of them changing.
		copied := now.Parent != nil && now.Name != f.Name
		if sameContext && !generic && !inVariable && !copied {
			f.Settled, s.Sources[f] = now, Source{Kind: FromSnapshot}
			restoreStart(f, s.entries[f].Func.Start)
		} else {
			needBodies[f], batch = now, append(batch, now.Outermost())
		}
	}
	s.code.Model(ctx, batch)
	for f, now := range needBodies {
		if body := now.WithBody(); body != nil {
			restoreStart(f, s.entries[f].Func.Start)
			s.accept(f, body, Source{Kind: FromSnapshot})
		}
	}
}

// declaredToday returns today's function with the name that f's entry has for its declaration, or nil.
func (s *Side) declaredToday(f *match.Sampled) *ssacfg.Func {
	return s.code.Program().Func(cmp.Or(s.entries[f].Func.Outermost().Name, f.Name))
}

// sameText returns today's function for f if its declaration has the text that the snapshot
// remembers, and otherwise nil. For a closure that is a stub without a body. It also reports
// whether the declarations that the text depends on are the same.
func (s *Side) sameText(f *match.Sampled) (now *ssacfg.Func, sameContext bool) {
	e := s.entries[f]
	if e == nil || e.Func.Scheme != ssacfg.SourceScheme {
		return nil, false
	}
	if now = s.declaredToday(f); now == nil {
		return nil, false
	}
	p, sum := s.code.Loader.Origin(now)
	if sum != e.Sum {
		return nil, false
	}
	if e.Func.Parent != nil {
		start := e.Func.Start - e.Func.Outermost().Start + now.Start
		now = &ssacfg.Func{Name: cmp.Or(e.Func.Name, f.Name), File: now.File, Start: start, Span: e.Func.Span, Parent: now}
	}
	return now, p.Context() == e.Context
}

// fromExcerpts takes the lines that the snapshot kept of each function. Of a
// function that it had no room for, it still knows the start line.
func (s *Side) fromExcerpts() {
	known := excerpts{}
	for _, f := range s.open() {
		if e := s.entries[f]; e != nil && len(e.Func.Lines) > 0 {
			s.accept(f, known.adopt(e.Func, f), Source{Kind: FromSnapshot})
		} else if e != nil {
			restoreStart(f, e.Func.Start)
		}
	}
}

// excerpts joins the excerpts of one function. Its own entry and the entries of
// its closures each have some of its lines.
type excerpts map[excerptKey]*ssacfg.Func

type excerptKey struct {
	name  string
	start int
}

// adopt adds a stored function, and those around it, from the entry of f. It
// returns the joined function.
func (known excerpts) adopt(stored *ssacfg.Func, f *match.Sampled) *ssacfg.Func {
	var parent *ssacfg.Func
	key := excerptKey{cmp.Or(stored.Name, f.Name), stored.Start}
	joined, seen := known[key]
	if !seen {
		own := *stored
		own.Name, own.File, own.Parent = key.name, f.File, nil
		joined = &own
		known[key] = joined
	}
	if stored.Parent != nil {
		parent = known.adopt(stored.Parent, f)
	}
	// A damaged snapshot can make a function its own parent.
	if !seen && (parent == nil || parent.Outermost() != joined) {
		joined.Parent = parent
	}
	// Of two copies of a line, the one with more calls is kept.
	lines := slices.Concat(joined.Lines, stored.Lines)
	slices.SortStableFunc(lines, func(a, b *ssacfg.Line) int { return cmp.Or(a.Offset-b.Offset, len(b.Sites)-len(a.Sites)) })
	joined.Lines = slices.CompactFunc(lines, func(a, b *ssacfg.Line) bool { return a.Offset == b.Offset })
	return joined
}
