package oldcode

import (
	"context"
	"slices"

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
	// A snapshot that was made with all the evidence stands in for it from then on. Otherwise both kinds
	// count as missing, unless this refresh has had them or has not needed them.
	if s.stored == nil || s.stored.Missing != 0 {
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
	if s.missing&snapshot.MissingHistory != 0 && s.cfg.Old == "" && s.tree != nil && s.tree.lacksHistory != nil {
		s.warnf(problem.NoOldCode, "git history is not used, so the match may be worse: %w; the next refresh then matches again", s.tree.lacksHistory)
	}
}

// needsModules reports whether old versions of dependencies are still wanted.
func (s *Side) needsModules() bool {
	switch {
	case s.tree != nil:
		return s.tree.lacksModules
	case s.stored != nil:
		return s.stored.Missing&snapshot.MissingSource != 0
	}
	return s.anyInDoubt(fromModuleCache)
}

// hasHistory reports whether this refresh has had the project's old source: a named tree that fits, or the whole git history.
func (s *Side) hasHistory() bool {
	tree := s.tree
	if tree == nil || tree.lacksHistory != nil {
		return false
	}
	earlier := tree.Main != nil && tree.Main != s.code.Tree.Main
	if s.cfg.Named() {
		return earlier && !tree.misfits()
	}
	// A snapshot that lacked history still does, unless an earlier version has turned up. A repository
	// that was made by running git init on today's files has none.
	return s.stored == nil || (earlier && s.UsesOldCode())
}

// anyInDoubt reports whether, for any selected function, the code that was found is
// seen not to be the profiled code. Either no source fits, or the source that does
// starts at another line. The toolchain's functions are passed over, since no
// history or module holds them.
func (s *Side) anyInDoubt(selected func(*match.Sampled) bool) bool {
	for f, from := range s.Sources {
		old := s.found(f)
		noSource := from.Kind == FromProfile || from.Kind == FromBinary || (from.Kind == FromSnapshot && old.Scheme != ssacfg.SourceScheme)
		if (noSource || (old != nil && old.Start != f.Start)) && selected(f) && !s.inToolchain(f) {
			return true
		}
	}
	return false
}

// Incomplete reports whether evidence is missing that may give a better match.
func (s *Side) Incomplete() bool { return s.missing != 0 }

// Learned reports whether more is known of the profiled code than the snapshot
// holds: nothing is missing any longer, or old code has turned up that differs
// both from today's and from what the snapshot has.
func (s *Side) Learned() bool {
	if !s.usesSnapshot() {
		return false
	}
	if s.stored.Missing != 0 && s.missing == 0 {
		return true
	}
	return slices.ContainsFunc(s.Samples.Funcs, func(f *match.Sampled) bool { return s.hasOldCode(f) && !s.snapshotHas(f) })
}

// hasOldCode reports whether f was found in the profiled executable, or in old
// source that differs from today's.
func (s *Side) hasOldCode(f *match.Sampled) bool {
	switch s.Sources[f].Kind {
	case FromDir, FromGit, FromModule:
		return !s.code.HasText(f.Old)
	case FromBinary:
		return true
	}
	return false
}

// UsesOldCode reports whether any function was found in the profiled executable,
// or in old source that differs from today's.
func (s *Side) UsesOldCode() bool { return slices.ContainsFunc(s.Samples.Funcs, s.hasOldCode) }

// UsesExcerpts reports whether any function is known only by the snapshot's
// excerpt of it, or has changed and the snapshot had no room for its lines.
func (s *Side) UsesExcerpts() bool {
	for f, from := range s.Sources {
		excerpt := f.Old != nil && f.Old.Partial
		onlyHashed := from.Kind == FromProfile && s.entries[f] != nil && !s.inToolchain(f)
		if excerpt || onlyHashed {
			return true
		}
	}
	return false
}
