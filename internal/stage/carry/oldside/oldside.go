// Package oldside finds the code that a profile was recorded from.
//
// It tries, for each sampled function, the best evidence first: the snapshot
// for unchanged text, what the user named, the snapshot's excerpts, git history
// and the module versions in the profile's paths, today's source, and the
// profiled executable. Source is trusted only for the functions whose sampled
// calls it can make. What is left is matched from the profile alone.
package oldside

import (
	"context"
	"fmt"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording/snapshot"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// None is the Config.Old that asks for matching from the profile alone.
const None = "none"

// Config says where to look.
type Config struct {
	Today    *today.Code
	Old      string // a folder, a git revision, None, or empty to search
	Dir      string // what a relative Old is relative to
	Binary   *machine.Binary
	Snapshot *snapshot.Snapshot
	File     string // where the profile is kept, whose history guides the search

	// Bodies asks for models even of functions that are known to be unchanged.
	Bodies bool

	// Search puts git history and old modules before the snapshot's excerpts.
	Search bool

	Progress func(string)
}

// A Kind is a kind of evidence.
type Kind string

// The kinds of evidence.
const (
	Dir       Kind = "dir"
	Git       Kind = "git"
	Module    Kind = "module"
	Snapshot  Kind = "snapshot"
	Binary    Kind = "binary"
	Unchanged Kind = "today" // today's code fits
	Profile   Kind = "profile"
)

// A Source is where a function's old code was found.
type Source struct {
	Kind Kind
	Name string // the folder, commit, module version or file
}

// A Side is the profiled code, beyond what is in the sampled functions.
type Side struct {
	Sources  map[*match.Sampled]Source
	Removed  []*ssacfg.Func
	Warnings []string

	f *finder
}

// A finder is one call of Find. Each of its take methods gives old code, from
// one kind of evidence, to the functions that are still open.
type finder struct {
	Config
	*Side
	ctx   context.Context
	rec   *recording.Recording
	ids   map[*match.Sampled]snapshot.ID
	dirs  map[string]string // from a recorded folder to its package
	named map[string]*match.Sampled

	old        *source.Tree               // nil if none was found
	trusted    map[string]*source.Package // by link path: the profiled version of a package
	oldMisfits bool                       // old is not the profiled tree, so it cannot say what is new
	stdIntact  bool                       // the standard library is the profiled one
	incomplete bool                       // some old source could not be had
	cleanup    []func()
}

// Find fills in Old, Holder, Settled and Mode in the recording's functions, and
// missing start lines where it can. The Side must be closed.
func Find(ctx context.Context, rec *recording.Recording, cfg Config) (*Side, error) {
	f := &finder{
		Config: cfg, Side: &Side{Sources: map[*match.Sampled]Source{}}, ctx: ctx, rec: rec,
		ids: map[*match.Sampled]snapshot.ID{}, dirs: map[string]string{}, named: map[string]*match.Sampled{}, trusted: map[string]*source.Package{},
	}
	f.f = f
	if err := f.find(); err != nil {
		f.Close()
		return nil, err
	}
	return f.Side, nil
}

// Close releases the git repository, from which old source is read on demand.
func (s *Side) Close() {
	for _, do := range s.f.cleanup {
		do()
	}
}

func (f *finder) find() error {
	f.classify()
	stored := f.Snapshot != nil && f.Old != None
	if stored {
		f.takeUnchanged()
	}
	hasSource := f.Today.Tree != nil
	if hasSource {
		f.takeStandard()
	}
	if hasSource && f.Old != "" && f.Old != None {
		if err := f.takeNamed(); err != nil {
			return err
		}
	}
	if stored && !f.Search {
		f.takeExcerpts()
	}
	if hasSource && f.Old == "" && (!stored || f.Search || f.Snapshot.Incomplete || f.Binary != nil) && len(f.open()) > 0 {
		if err := f.takeSearched(); err != nil {
			return err
		}
	}
	if stored && f.Search {
		f.takeExcerpts()
	}
	if !hasSource && f.Binary != nil {
		f.takeBinary(f.Binary)
	}
	if hasSource {
		f.takeTree(f.Today.Tree, func(*source.Package) Source { return Source{Kind: Unchanged} })
	} else {
		f.takeBinary(f.Today.Binary)
	}
	if hasSource && f.Binary != nil {
		f.takeBinary(f.Binary)
	}
	if err := f.ctx.Err(); err != nil {
		return err
	}
	f.judgePackages()
	for _, s := range f.rec.Funcs {
		if s.Old == nil && s.Mode != match.Foreign && linkname.Parse(s.Name).IsClosure() {
			s.Holder = f.holder(s)
		}
		if _, ok := f.Sources[s]; !ok && s.Mode == match.Expected {
			f.Sources[s] = Source{Kind: Profile}
		}
	}
	return f.restoreStarts()
}

// open returns the functions that still lack old code.
func (f *finder) open() []*match.Sampled {
	return slices.DeleteFunc(slices.Clone(f.rec.Funcs), func(s *match.Sampled) bool {
		return s.Old != nil || s.Settled != nil || s.Mode == match.Foreign || isAssembly(s)
	})
}

func (f *finder) take(s *match.Sampled, old *ssacfg.Func, from Source) {
	if s.Start == 0 {
		rebase(s, old.Start)
	}
	s.Old, f.Sources[s] = old, from
}

func (f *finder) warnf(format string, args ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
}
