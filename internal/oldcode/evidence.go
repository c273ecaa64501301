package oldcode

import (
	"context"
	"path"
	"slices"

	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// consultEvidence goes through the evidence, best first. Each step looks only at the functions that are still open.
func (s *Side) consultEvidence(ctx context.Context) error {
	s.sourceFirst = !s.usesSnapshot() || s.cfg.Named() || s.cfg.SearchAgain || s.cfg.CanFind(ctx, s.stored.Missing)
	if s.code.Tree == nil {
		// Hashes of machine code can be compared only with each other, so the profiled executable comes
		// before today's. It also comes before a snapshot that was made without some of the evidence.
		if s.usesSnapshot() && s.stored.Missing == 0 {
			s.fromExcerpts()
		}
		s.fromProfiledBinary()
		s.fromExcerpts()
		s.fromTodaysBinary()
		return nil
	}

	s.sameToolchain = !s.cfg.ModelOnly && s.hasTodaysToolchain() // before any start line is restored

	// Most refreshes have a snapshot that is known to be right, and few functions
	// have changed since. The unchanged ones are settled here, at next to no cost.
	if !s.sourceFirst {
		s.fromUnchangedText(ctx)
	}
	// No history or module holds an old standard library, so today's text of it is checked against the samples.
	if !s.cfg.ModelOnly {
		s.fromToolchainText()
	}
	// Old source says the most. Of an edited function the snapshot has only some lines, and the source has all.
	if err := s.fromOldSource(ctx); err != nil {
		return err
	}
	// The snapshot has whatever the old source lacks.
	if s.sourceFirst && s.usesSnapshot() {
		s.fromUnchangedText(ctx)
	}
	s.fromExcerpts()
	s.fromTodaysSource(ctx)
	s.fromProfiledBinary()
	return nil
}

// open returns the functions whose old code is still sought.
func (s *Side) open() []*match.Sampled {
	return slices.DeleteFunc(slices.Clone(s.Samples.Funcs), func(f *match.Sampled) bool {
		return f.Old != nil || f.Settled != nil || f.Mode == match.Foreign || isAssembly(f)
	})
}

// accept takes old for the profiled code of f.
func (s *Side) accept(f *match.Sampled, old *ssacfg.Func, from Source) {
	f.Old, s.Sources[f] = old, from
	restoreStart(f, old.Start)
}

// found returns the code that was found for f, at the lines that it had in that evidence, or nil.
func (s *Side) found(f *match.Sampled) *ssacfg.Func {
	if s.Sources[f].Kind == FromSnapshot {
		return s.entries[f].Func // f.Old may be today's function, which has the same text at other lines.
	}
	return f.Old
}

// fromProfiledBinary takes old code from the executable that was profiled, if that was given.
func (s *Side) fromProfiledBinary() {
	if s.binary == nil {
		return
	}
	var wanted []*ssacfg.Func
	for _, f := range s.open() {
		if old := s.binary.Func(f.Name); old != nil && (old.Start == f.Start || f.Start == 0) {
			s.accept(f, old, Source{FromBinary, s.binary.Path})
			wanted = append(wanted, old.Outermost())
		}
	}
	// The matcher compares removed functions with today's by their hashes, which works only if both are machine code.
	if s.code.Tree == nil {
		for _, old := range s.binary.Index() {
			inSampledPackage := s.packages[path.Dir(old.File)] != ""
			if old.Parent == nil && inSampledPackage && s.code.Binary.Func(old.Name) == nil {
				s.Removed = append(s.Removed, old)
			}
		}
	}
	s.binary.Model(append(wanted, s.Removed...))
}

// fromTodaysBinary takes the functions of today's executable that fit the samples for their own old code.
func (s *Side) fromTodaysBinary() {
	today := map[*match.Sampled]*ssacfg.Func{}
	var wanted []*ssacfg.Func
	for _, f := range s.open() {
		// A declared function may have moved within its file. A closure is known by its position.
		if now := s.code.Binary.Func(f.Name); now != nil && (now.Parent == nil || now.Start == f.Start || f.Start == 0) {
			today[f], wanted = now, append(wanted, now.Outermost())
		}
	}
	s.code.Binary.Model(wanted)
	for f, now := range today {
		if s.fits(f, now) {
			s.accept(f, now, Source{Kind: FromToday})
		}
	}
}
