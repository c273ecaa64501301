package oldcode

import (
	"cmp"
	"context"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/format/snapshot"
	"github.com/pgorefresh/pgorefresh/internal/oldcode/sampled"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file takes old code from the profile's snapshot.

// A memory holds the snapshot's entry for each sampled function that has one.
type memory map[*match.Sampled]*snapshot.Entry

func newMemory(stored *snapshot.Snapshot, ids map[*match.Sampled]snapshot.ID) memory {
	m := memory{}
	for f, id := range ids {
		if e := stored.Entries[id]; e != nil {
			m[f] = e
		}
	}
	return m
}

// snapshotIDs returns the ID of each function. It must be called before missing
// start lines are restored, because the IDs hold the recorded ones.
func snapshotIDs(samples *sampled.Index) map[*match.Sampled]snapshot.ID {
	ids := make(map[*match.Sampled]snapshot.ID, len(samples.Funcs))
	for _, f := range samples.Funcs {
		ids[f] = snapshot.IDOf(f.Name, f.Start)
	}
	return ids
}

// holds reports whether the snapshot already describes the old code that has been found for f.
func (m memory) holds(code *today.Code, f *match.Sampled) bool {
	e := m[f]
	switch {
	case e == nil:
		return false
	case f.Old.Scheme == ssacfg.SourceScheme:
		_, sum := code.Loader.Origin(f.Old)
		return e.Sum == sum
	}
	// An entry has the hashes of machine code only if there was room for its lines.
	return e.Func.Start == f.Old.Start && (len(e.Func.Lines) == 0 || e.Func.Strict == f.Old.Strict)
}

// yieldsTo reports whether old source that fits f should be used, although the
// snapshot may remember other text. Many versions of a function can fit its
// samples, so the source must have more to speak for it than that.
func (m memory) yieldsTo(code *today.Code, f *match.Sampled, old *ssacfg.Func) bool {
	e := m[f]
	if _, sum := code.Loader.Origin(old); e == nil || e.Func.Scheme != ssacfg.SourceScheme || e.Sum == sum {
		return true
	}
	startsRight := func(fn *ssacfg.Func) bool { return f.Start == 0 || fn.Start == f.Start }
	if !startsRight(old) {
		return false
	}
	// If the snapshot's version starts at the recorded line too, the source wins only if it
	// differs from today's. Today's text would be assumed anyway, and so is no evidence.
	return !startsRight(e.Func) || !code.HasText(old)
}

// unchangedSinceSnapshot finds the functions whose declarations have the text
// that the snapshot remembers. Today's code is then their old code. If all that
// it depends on is the same too, they are settled and need no model.
func unchangedSinceSnapshot(ctx context.Context, q *inquiry, open []*match.Sampled) (findings, error) {
	// declaredToday returns today's function with the name that the snapshot has for f's declaration.
	declaredToday := func(f *match.Sampled) *ssacfg.Func {
		return q.Today.Program().Func(cmp.Or(q.memory[f].Func.Outermost().Name, f.Name))
	}
	mayBeGeneric := map[*match.Sampled]bool{}
	for f := range q.memory {
		decl := declaredToday(f)
		mayBeGeneric[f] = decl == nil || decl.Generic
	}

	var found findings
	var unmodelled []finding // with today's function in old, which has no body yet
	var batch []*ssacfg.Func
	for _, f := range open {
		now, sameContext := (*ssacfg.Func)(nil), false
		if e := q.memory[f]; e != nil {
			now, sameContext = sameText(q.Today, f, e, declaredToday(f))
		}
		if now == nil {
			// Later evidence will need its body. It joins this batch, since each batch type-checks its packages anew.
			if decl := q.declaration(q.Today.Tree, f); decl != nil {
				batch = append(batch, decl)
			}
			continue
		}
		it := finding{sampled: f, start: q.memory[f].Func.Start, source: Source{Kind: FromSnapshot}}
		// Type arguments follow from the call sites, so a generic caller or callee needs the body.
		generic := mayBeGeneric[f] || slices.ContainsFunc(f.Calls, func(c match.Call) bool { return mayBeGeneric[c.Callee] })
		// The literals in package variables can move without any of them changing.
		inVariable := now.Outermost().Start == 0
		copied := now.Parent != nil && now.Name != f.Name
		if sameContext && !generic && !inVariable && !copied {
			it.settled = now
			found.funcs = append(found.funcs, it)
			continue
		}
		it.old = now
		unmodelled = append(unmodelled, it)
		batch = append(batch, now.Outermost())
	}
	q.Today.Model(ctx, batch)
	for _, it := range unmodelled {
		it.old = it.old.WithBody()
		if it.old != nil {
			found.funcs = append(found.funcs, it)
		}
	}
	return found, nil
}

// sameText returns today's function for f if its declaration decl, which may be
// nil, has the text that the entry e remembers. For a closure that is a stub
// without a body. It also reports whether the declarations that the text depends
// on are the same.
func sameText(code *today.Code, f *match.Sampled, e *snapshot.Entry, decl *ssacfg.Func) (now *ssacfg.Func, sameContext bool) {
	if decl == nil || e.Func.Scheme != ssacfg.SourceScheme {
		return nil, false
	}
	p, sum := code.Loader.Origin(decl)
	if sum != e.Sum {
		return nil, false
	}
	now = decl
	if e.Func.Parent != nil {
		start := e.Func.Start - e.Func.Outermost().Start + decl.Start
		now = &ssacfg.Func{Name: cmp.Or(e.Func.Name, f.Name), File: decl.File, Start: start, Span: e.Func.Span, Parent: decl}
	}
	return now, p.Context() == e.Context
}

// snapshotExcerpts takes the lines that the snapshot kept of each function. Of a
// function that it had no room for, it still knows the start line.
func snapshotExcerpts(_ context.Context, q *inquiry, open []*match.Sampled) (findings, error) {
	var found findings
	known := excerpts{}
	for _, f := range open {
		switch e := q.memory[f]; {
		case e == nil:
		case len(e.Func.Lines) > 0:
			found.add(f, known.adopt(e.Func, f), Source{Kind: FromSnapshot})
		default:
			found.funcs = append(found.funcs, finding{sampled: f, start: e.Func.Start})
		}
	}
	return found, nil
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
