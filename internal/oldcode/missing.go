package oldcode

import (
	"context"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/snapshot"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file keeps track of the evidence that a refresh had to do without, so that
// a later one can look for it again.

// CanFind reports whether a search may now turn up evidence that was missing.
func (c Config) CanFind(ctx context.Context, missing snapshot.Missing) bool {
	switch {
	case missing == 0 || c.Old != "" || c.Today.Tree == nil:
		return false
	case missing&snapshot.MissingSource != 0:
		return true // Whether the modules can be had shows only when they are downloaded.
	}
	repo, err := git.Open(ctx, c.Today.Tree.Main.Dir)
	if err != nil {
		return false
	}
	repo.Close()
	return true
}

// noteMissing works out what evidence is still worth looking for. It warns if
// git history could not be searched.
func (s *Side) noteMissing() {
	q := s.inquiry
	// Evidence counts as missing until it is seen not to be. A complete snapshot stands in for all of it.
	if q.Snapshot == nil || q.Snapshot.Missing != 0 {
		s.missing = snapshot.MissingSource | snapshot.MissingHistory
	}
	// The path of a dependency names its version, so only the project's own code needs history.
	needsHistory := s.anyInDoubt(func(f *match.Sampled) bool { return !fromModuleCache(f) })
	if !needsHistory || s.hasHistory() {
		s.missing &^= snapshot.MissingHistory
	}
	if !s.needsModules() {
		s.missing &^= snapshot.MissingSource
	}
	if s.missing&snapshot.MissingHistory != 0 && q.search && s.tree != nil && s.tree.lacksHistory != nil {
		s.Warnings = append(s.Warnings, problem.Newf(problem.NoOldCode,
			"git history is not used, so the match may be worse: %w; the next refresh then matches again", s.tree.lacksHistory))
	}
}

// needsModules reports whether old versions of dependencies are still wanted.
func (s *Side) needsModules() bool {
	switch stored := s.inquiry.Snapshot; {
	case s.tree != nil:
		return s.tree.lacksModules
	case stored != nil:
		return stored.Missing&snapshot.MissingSource != 0
	}
	return s.anyInDoubt(fromModuleCache)
}

// hasHistory reports whether the project's old source has been consulted as well as it can be.
func (s *Side) hasHistory() bool {
	q, tree := s.inquiry, s.tree
	if tree == nil || tree.lacksHistory != nil {
		return false
	}
	earlier := tree.Main != nil && tree.Main != q.Today.Tree.Main
	if q.Named() {
		return earlier && !tree.misfits()
	}
	// A repository that has been made from a copy of today's files is not the history that was missing.
	return q.Snapshot == nil || (earlier && s.UsesOldCode())
}

// anyInDoubt reports whether, for any selected function, the code that was found is
// seen not to be the profiled code. Either no source fits, or the source that does
// starts at another line. The toolchain's functions are passed over, since no
// history or module holds them.
func (s *Side) anyInDoubt(selected func(*match.Sampled) bool) bool {
	q := s.inquiry
	for f, from := range s.Sources {
		if !selected(f) || inToolchain(q.Today, f) {
			continue
		}
		switch e := q.memory[f]; {
		case from.Kind == FromProfile || from.Kind == FromBinary:
			return true
		case from.Kind == FromSnapshot && (e.Func.Start != f.Start || e.Func.Scheme != ssacfg.SourceScheme):
			return true
		case from.Kind != FromSnapshot && f.Old != nil && f.Old.Start != f.Start:
			return true
		}
	}
	return false
}

// inToolchain reports whether f belongs to a package that comes with Go. Without source it reports false.
func inToolchain(code *today.Code, f *match.Sampled) bool {
	pkg := linkname.Package(f.Name)
	if code.Tree == nil {
		return false
	}
	if p := code.Tree.Package(pkg); p != nil {
		return p.Std
	}
	// The package is gone. Only paths of the standard library have no dot, apart from the main module's.
	return code.Tree.Main.Std || (!inMainModule(code, f) && !linkname.HasDomain(pkg))
}

// Incomplete reports whether evidence is missing that may give a better match.
func (s *Side) Incomplete() bool { return s.missing != 0 }

// Learned reports whether more is known of the profiled code than the snapshot
// holds: nothing is missing any longer, or old code has turned up that differs
// both from today's and from what the snapshot has.
func (s *Side) Learned() bool {
	q := s.inquiry
	if !q.useSnapshot {
		return false
	}
	if q.Snapshot.Missing != 0 && s.missing == 0 {
		return true
	}
	for f := range s.Sources {
		if s.hasOldCode(f) && !q.memory.holds(q.Today, f) {
			return true
		}
	}
	return false
}

// hasOldCode reports whether f was found in the profiled executable, or in old
// source that differs from today's.
func (s *Side) hasOldCode(f *match.Sampled) bool {
	switch s.Sources[f].Kind {
	case FromDir, FromGit, FromModule:
		return !s.inquiry.Today.HasText(f.Old)
	case FromBinary:
		return true
	}
	return false
}

// UsesOldCode reports whether any function was found in the profiled executable,
// or in old source that differs from today's.
func (s *Side) UsesOldCode() bool {
	for f := range s.Sources {
		if s.hasOldCode(f) {
			return true
		}
	}
	return false
}

// UsesExcerpts reports whether any function is known only by the snapshot's
// excerpt of it, or has changed and the snapshot had no room for its lines.
func (s *Side) UsesExcerpts() bool {
	for f, from := range s.Sources {
		excerpt := f.Old != nil && f.Old.Partial
		onlyHashed := from.Kind == FromProfile && s.inquiry.memory[f] != nil && !inToolchain(s.inquiry.Today, f)
		if excerpt || onlyHashed {
			return true
		}
	}
	return false
}
