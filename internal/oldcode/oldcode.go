// Package oldcode finds the code that a profile was recorded from.
//
// There are several kinds of evidence: the profile's snapshot, a folder or a
// revision that the user names, git history, the module cache, executables, and
// today's code itself. [Find] goes through them in the order that evidence.go gives,
// and asks each only about the functions that are still open. What is left at the end
// is matched from the profile alone.
//
// A sampled function is "open" until its old code is found or it is "settled", which means
// that it is known to be unchanged and so needs no body. Code "fits" a sampled function if it
// can make all the sampled calls at their offsets, and source is accepted only if it fits.
package oldcode

import (
	"cmp"
	"context"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/source"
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

// A Subject is a build whose code is sought.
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

	// What was given: see [Config] and [Subject].
	cfg    Config
	code   *today.Code
	path   string
	stored *snapshot.Snapshot
	binary *machine.Binary

	// The sampled functions in other orders, for locate.go.
	packages map[string]string           // the package of each recorded folder
	declared map[string]*match.Sampled   // those that are not closures, by name
	byFile   map[string][]*match.Sampled // the same, by their files
	closures map[*ssacfg.Func]*closureIndex

	ids     map[*match.Sampled]snapshot.ID
	entries map[*match.Sampled]*snapshot.Entry // those that the snapshot has, unless it is not used

	sourceFirst   bool                       // old source comes before the snapshot, and may overrule it
	sameToolchain bool                       // see [Side.hasTodaysToolchain]
	tree          *oldTree                   // nil if no old source was looked for
	missing       snapshot.Missing           // the evidence that is still worth looking for
	known         map[string]*source.Package // see [Side.findKnownPackages]
	knownStd      bool                       // today's standard library is the profiled one
}

// Find indexes a profile, and gives each of its functions the old code and, if that was not
// recorded, the start line. It does not change the profile. The Side must be closed.
func Find(ctx context.Context, subject Subject, cfg Config) (*Side, error) {
	s := &Side{
		Samples: sampled.New(subject.Profile), Sources: map[*match.Sampled]Source{},
		cfg: cfg, code: cfg.Today, path: subject.Path, stored: subject.Snapshot, binary: subject.Binary,
	}
	s.indexSamples()
	s.indexSnapshot()
	s.classify()
	err := s.consultEvidence(ctx)
	if err = cmp.Or(ctx.Err(), err); err == nil {
		err = s.conclude()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close releases the git repository, from which old source is read on demand.
func (s *Side) Close() {
	if s.tree != nil && s.tree.repo != nil {
		s.tree.repo.Close()
	}
}

// conclude works out what follows from the evidence that was found, and from that which was not.
func (s *Side) conclude() error {
	s.findKnownPackages()
	for _, f := range s.Samples.Funcs {
		if f.Old == nil && f.Mode != match.Foreign && linkname.Parse(f.Name).IsClosure() {
			f.Holder = s.holder(f)
		}
		if _, ok := s.Sources[f]; !ok && isExpected(f) {
			s.Sources[f] = Source{Kind: FromProfile}
		}
	}
	s.noteMissing()
	s.markUnchanged()
	s.markPresumed()
	if s.Samples.LacksInlineFrames {
		s.forgetStrays()
	}
	return s.restoreStarts()
}

func (s *Side) warnf(kind problem.Kind, format string, args ...any) {
	s.Warnings = append(s.Warnings, problem.Newf(kind, format, args...))
}
