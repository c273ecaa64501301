// Package oldcode finds the code that a profile was recorded from.
//
// There are several kinds of evidence: the profile's snapshot, a folder or a
// revision that the user names, git history, the module cache, executables, and
// today's code itself. [Find] goes through them in the order of the table in
// evidence.go, and each is asked only about the functions that are still open.
// Code is accepted for a function only if it can make all the function's sampled
// calls. What is left at the end is matched from the profile alone.
//
// A function is "open" until its old code is found or it is "settled", which means
// that it is known to be unchanged and so needs no body. A function "fits" its
// samples if it can make their calls at their offsets.
package oldcode

import (
	"context"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/snapshot"
	"github.com/pgorefresh/pgorefresh/internal/oldcode/sampled"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// None is the [Config.Old] that asks for matching from the profile alone.
const None = "none"

// Config says where to look.
type Config struct {
	Today *today.Code
	Old   string // a folder, a git revision, None, or empty to search
	Dir   string // what a relative Old is relative to

	// SearchAgain searches git history and the module cache for every function, and
	// not only for those that have been edited since the snapshot was made.
	SearchAgain bool

	// ModelOnly marks no function as unchanged, and settles none of the toolchain's by its
	// text. Tests use it to judge the model, whose faults the recorded names would hide.
	ModelOnly bool

	Progress func(step string)
}

// Named reports whether the user has named a folder or a revision.
func (c Config) Named() bool { return c.Old != "" && c.Old != None }

// A Subject is a recording whose code is sought.
type Subject struct {
	Profile  *profile.Profile
	Path     string             // where the profile is kept; empty for the main package's default.pgo
	Snapshot *snapshot.Snapshot // nil if it has none
	Binary   *machine.Binary    // the profiled executable, or nil
}

// A Kind is a kind of evidence.
type Kind string

// The kinds of evidence.
const (
	FromDir      Kind = "dir"      // the folder that the user named
	FromGit      Kind = "git"      // a commit
	FromModule   Kind = "module"   // a version of a dependency
	FromSnapshot Kind = "snapshot" // the hashes inside the profile
	FromBinary   Kind = "binary"   // the profiled executable
	FromToday    Kind = "today"    // today's code, which fits the samples
	FromProfile  Kind = "profile"  // nothing but the samples
)

// A Source is where a function's old code was found.
type Source struct {
	Kind Kind
	Name string // the folder, commit, module version or file
}

// A Side is what is known of the profiled code.
type Side struct {
	Samples  *sampled.Index // with the old code of each function, as the matcher takes it
	Sources  map[*match.Sampled]Source
	Removed  []*ssacfg.Func // functions that the profiled code had and today's lacks
	Warnings []*problem.Error

	inquiry *inquiry
	tree    *oldTree         // nil if no old source was looked for
	missing snapshot.Missing // the evidence that is still worth looking for
	known   knownPackages
	starts  map[*match.Sampled]int // where the code that was found for each function started
}

// Find indexes a profile, and gives each of its functions the old code and, if that was not
// recorded, the start line. It does not change the profile. The Side must be closed.
func Find(ctx context.Context, subject Subject, cfg Config) (*Side, error) {
	q := newInquiry(ctx, subject, cfg)
	q.classify()
	side := &Side{Samples: q.Samples, Sources: map[*match.Sampled]Source{}, inquiry: q, starts: map[*match.Sampled]int{}}
	if err := side.gather(ctx); err != nil {
		side.Close()
		return nil, err
	}
	return side, nil
}

// Close releases the git repository, from which old source is read on demand.
func (s *Side) Close() {
	if s.tree != nil && s.tree.repo != nil {
		s.tree.repo.Close()
	}
}

// gather consults the evidence in order, and then draws the conclusions.
func (s *Side) gather(ctx context.Context) error {
	q := s.inquiry
	for _, e := range evidenceInOrder {
		if !e.applies(q) {
			continue
		}
		found, err := e.consult(ctx, q, openFuncs(q.Samples))
		s.accept(found)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	s.known = judgePackages(q, s.Sources, s.tree)
	for _, f := range q.Samples.Funcs {
		if f.Old == nil && f.Mode != match.Foreign && linkname.Parse(f.Name).IsClosure() {
			f.Holder = q.holder(f)
		}
		if _, ok := s.Sources[f]; !ok && f.Mode == match.Expected && !isAssembly(f) {
			s.Sources[f] = Source{Kind: FromProfile}
		}
	}
	s.noteMissing()
	s.markUnchanged()
	s.markPresumed()
	if q.Samples.LacksInlineFrames {
		forgetStrays(q.locator)
	}
	return restoreStarts(q.locator)
}

// openFuncs returns the functions whose old code is still sought.
func openFuncs(samples *sampled.Index) []*match.Sampled {
	return slices.DeleteFunc(slices.Clone(samples.Funcs), func(f *match.Sampled) bool {
		return f.Old != nil || f.Settled != nil || f.Mode == match.Foreign || isAssembly(f)
	})
}

// accept enters what one kind of evidence showed.
func (s *Side) accept(found findings) {
	for _, it := range found.funcs {
		f := it.sampled
		if f.Start == 0 && it.start != 0 {
			rebase(f, it.start)
		}
		if it.old != nil || it.settled != nil {
			f.Old, f.Settled = it.old, it.settled
			s.Sources[f], s.starts[f] = it.source, it.start
		}
	}
	s.Removed = append(s.Removed, found.removed...)
	s.Warnings = append(s.Warnings, found.warnings...)
	if found.tree != nil {
		s.tree = found.tree
	}
}
