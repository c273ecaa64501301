package oldside

import (
	"context"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry/history"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording/snapshot"
	"github.com/pgorefresh/pgorefresh/match"
)

// This file keeps track of the evidence that a refresh had to do without, so that
// a later one can look for it again.

// CanFind reports whether a search may now turn up evidence that was missing.
func (c Config) CanFind(ctx context.Context, missing snapshot.Missing) bool {
	switch {
	case missing == 0 || c.Old != "" || c.Today.Tree == nil:
		return false
	case missing&snapshot.MissingSource != 0:
		return true
	}
	repo, err := history.Open(ctx, c.Today.Tree.Main.Dir)
	if err != nil {
		return false
	}
	repo.Close()
	return true
}

// noteMissing works out what evidence is still worth looking for. It warns if
// that is git history.
func (s *Side) noteMissing() {
	q := s.inquiry
	first := q.Snapshot == nil
	if !first {
		s.missing = q.Snapshot.Missing
	}
	switch {
	case !first && s.missing == 0:
		// A complete snapshot stands in for whatever cannot be had now.
	case s.tree == nil && first:
		// Nothing was looked for, as the user asked or because there is only an executable.
		if q.Old == None && s.anyInDoubt(func(*match.Sampled) bool { return true }) {
			s.missing = snapshot.MissingSource
		}
	case s.tree == nil:
	case q.Named() && !first && (s.tree.misfits() || s.tree.Main == q.Today.Tree.Main):
		// The named tree is not the profiled one, so it has settled nothing.
	default:
		s.missing = 0
		if s.tree.lacksModules {
			s.missing |= snapshot.MissingSource
		}
		// The path of a dependency names its version, so history would add nothing for it.
		cause := s.tree.lacksHistory
		if cause != nil && s.anyInDoubt(func(f *match.Sampled) bool { return !fromModuleCache(f) }) {
			s.missing |= snapshot.MissingHistory
		}
		if s.missing&snapshot.MissingHistory != 0 && !q.Named() {
			s.Warnings = append(s.Warnings, problem.Newf(problem.NoOldCode,
				"git history is not used, so the match may be worse: %w; the next refresh then matches again", cause))
		}
	}
}

// anyInDoubt reports whether, for any function that counts, the code that was
// found is seen not to be the profiled code. Either none fits, or the code that
// does starts at another line. The toolchain's functions never count, since no
// history or module holds them.
func (s *Side) anyInDoubt(counts func(*match.Sampled) bool) bool {
	q := s.inquiry
	for f, from := range s.Sources {
		if !counts(f) || inToolchain(q.Today, f) {
			continue
		}
		switch e := q.memory[f]; {
		case from.Kind == FromProfile:
			return true
		case from.Kind == FromSnapshot && e.Func.Start != f.Start:
			return true
		case from.Kind != FromSnapshot && f.Old != nil && f.Old.Start != f.Start:
			return true
		}
	}
	return false
}

func inToolchain(code *today.Code, f *match.Sampled) bool {
	pkg := linkname.Package(f.Name)
	if code.Tree == nil {
		return false
	}
	if p := code.Tree.Package(pkg); p != nil {
		return p.Std
	}
	// The package is gone. Only paths of the standard library have no dot, apart from the main module's.
	return code.Tree.Main.Std || (!inMainModule(code, f) && !hasDomain(pkg))
}

// Learned reports whether more is known of the profiled code than the snapshot
// holds: all the evidence that was missing has been consulted, or old source has turned
// up that differs both from today's and from what the snapshot has.
func (s *Side) Learned() bool {
	q := s.inquiry
	if !q.useSnapshot {
		return false
	}
	if q.Snapshot.Missing != 0 && s.missing == 0 {
		return true
	}
	for f := range s.Sources {
		if !s.hasOldSource(f) {
			continue
		}
		if _, sum := q.Today.Loader.Origin(f.Old); q.memory[f] == nil || q.memory[f].Sum != sum {
			return true
		}
	}
	return false
}

// hasOldSource reports whether f was found in old source that differs from today's.
func (s *Side) hasOldSource(f *match.Sampled) bool {
	kind := s.Sources[f].Kind
	return (kind == FromDir || kind == FromGit || kind == FromModule) && !s.inquiry.Today.HasText(f.Old)
}

// UsesOldSource reports whether any function was found in old source that differs from today's.
func (s *Side) UsesOldSource() bool {
	for f := range s.Sources {
		if s.hasOldSource(f) {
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

// hasDomain reports whether an import path starts with a domain name.
func hasDomain(pkg string) bool {
	first, _, _ := strings.Cut(pkg, "/")
	return strings.Contains(first, ".")
}
