// Package carry is the stage that moves builds to today's code.
//
// For each build, [All] indexes the samples (package sampled), finds the
// code that they were taken from (package oldcode), pairs that with today's
// (package match), and places each distinct stack once. The result is a
// [Carried], which later stages only read.
package carry

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/format/snapshot"
	"github.com/pgorefresh/pgorefresh/internal/oldcode"
	"github.com/pgorefresh/pgorefresh/internal/oldcode/sampled"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// Revision identifies the behaviour of this stage and of package match. Raise
// it with any change that can carry a sample differently. Files that an earlier
// revision wrote are then matched again, and the new result replaces theirs.
const Revision = 8

// Config says how to carry builds.
type Config struct {
	oldcode.Config
	settings.Memory

	// Remembered holds the renames that the profile remembered. One of them that
	// no longer applies gets a warning, and any other is an error.
	Remembered map[string]string

	// OldBinary is the path of the profiled executable, or "".
	OldBinary string

	// NoShortcuts reads the bodies of the unchanged functions beforehand. Tests use it to show that this changes no result.
	NoShortcuts bool
}

// NamesOldCode reports whether the user has named the profiled source or executable.
func (c Config) NamesOldCode() bool { return c.Named() || c.OldBinary != "" }

// A Carried is a build with its stacks placed in today's code.
type Carried struct {
	Build     recording.Build // as it was recorded
	Inputs    []int           // the indexes of the inputs that it came from
	New       bool            // see [input.Build]
	Samples   *sampled.Index  // its functions and stacks; the same as Old.Samples
	Old       *oldcode.Side   // what is known of the code that was profiled
	Matches   *match.Result   // what has become of each function
	OldBinary *machine.Binary // nil unless it is this build's executable
	Warnings  []*problem.Error

	placed placedStacks
}

// A Set holds the carried builds of one refresh, in the order of the inputs.
type Set struct {
	Today    *today.Code
	Builds   []*Carried
	Bars     Bars
	Choices  Choices
	Warnings []*problem.Error // those that concern no single build
}

// All carries each build from its own old code. The Set must be closed.
func All(ctx context.Context, builds []input.Build, cfg Config) (_ Set, err error) {
	oldBinaries, builds, err := symbolize(builds, cfg.OldBinary)
	if err != nil {
		return Set{}, err
	}
	set := Set{Today: cfg.Today}
	defer func() {
		if err != nil {
			set.Close()
		}
	}()
	for i, b := range builds {
		c, err := carryOne(ctx, b, oldBinaries[i], cfg)
		if p, ok := errors.AsType[*problem.Error](err); ok {
			err = problem.About(p, b.Inputs)
		}
		if err != nil {
			return Set{}, err
		}
		set.Builds = append(set.Builds, c)
	}
	if set.Warnings, err = set.checkRenames(cfg.Settings.Renames, cfg.Remembered); err != nil {
		return Set{}, err
	}
	if set.Bars, err = set.findBars(cfg); err != nil {
		return Set{}, err
	}
	set.Choices = set.findChoices(cfg)
	return set, ctx.Err()
}

// Unit returns the least weight that stands for one sample.
func (s Set) Unit() int64 {
	unit := int64(math.MaxInt64)
	for _, c := range s.Builds {
		for _, part := range c.Build.Parts {
			unit = min(unit, part.Factor())
		}
	}
	return unit
}

// Close releases the git repositories, from which old source is read on demand.
func (s Set) Close() {
	for _, c := range s.Builds {
		c.Old.Close()
	}
}

// Matches yields each sampled function of each build, with its match.
func (s Set) Matches() iter.Seq2[*match.Sampled, match.Match] {
	return func(yield func(*match.Sampled, match.Match) bool) {
		for _, c := range s.Builds {
			for _, f := range c.Samples.Funcs {
				if !yield(f, c.Matches.Match(f)) {
					return
				}
			}
		}
	}
}

// Any reports whether something holds for the old code of any build.
func (s Set) Any(holds func(*oldcode.Side) bool) bool {
	return slices.ContainsFunc(s.Builds, func(c *Carried) bool { return holds(c.Old) })
}

// symbolize completes the builds that were taken from the executable at
// path, and returns that executable for each of them, and nil for the others.
// It fails if none was.
func symbolize(builds []input.Build, path string) ([]*machine.Binary, []input.Build, error) {
	binaries := make([]*machine.Binary, len(builds))
	if path == "" {
		return binaries, builds, nil
	}
	binary, err := today.OpenBinary(path)
	if err != nil {
		return nil, nil, problem.Wrap(problem.BadOldBinary, err)
	}
	builds = slices.Clone(builds)
	var misfit error
	for i, b := range builds {
		symbolized, err := binary.Symbolize(b.Profile)
		if err != nil {
			misfit = err
			continue
		}
		builds[i].Profile, binaries[i] = symbolized, binary
	}
	if !slices.Contains(binaries, binary) {
		return nil, nil, problem.Wrap(problem.BadOldBinary, misfit)
	}
	return binaries, builds, nil
}

// carryOne carries a single build.
func carryOne(ctx context.Context, b input.Build, oldBinary *machine.Binary, cfg Config) (*Carried, error) {
	if !slices.ContainsFunc(b.Profile.Location, func(loc *profile.Location) bool { return len(loc.Line) > 0 }) {
		return nil, problem.Newf(problem.NoSymbols, "the profile has only addresses; give the profiled executable")
	}
	hasNewSamples := b.Snapshot == nil || b.Extended
	if hasNewSamples {
		b.Profile = oldcode.WithoutNativeLeaves(b.Profile, cfg.Today)
	}
	c := &Carried{Build: b.Build, New: b.New, Inputs: b.Inputs, OldBinary: oldBinary}

	subject := oldcode.Subject{Profile: b.Profile, Path: b.Path, Binary: oldBinary}
	var err error
	if b.Snapshot != nil {
		if subject.Snapshot, err = snapshot.Decode(b.Snapshot); err != nil {
			c.Warnings = append(c.Warnings, problem.Newf(problem.BadProfile, "%w, and is ignored", err))
		}
	}
	cfg.SearchAgain = cfg.SearchAgain || b.Extended
	if c.Old, err = oldcode.Find(ctx, subject, cfg.Config); err != nil {
		return nil, err
	}
	c.Samples, c.Warnings = c.Old.Samples, append(c.Warnings, c.Old.Warnings...)
	if hasNewSamples && oldBinary == nil {
		c.Warnings = append(c.Warnings, gapWarnings(c.Samples)...)
	}

	cfg.Progress("matching")
	code := cfg.Today
	for _, f := range c.Samples.Funcs {
		if cfg.NoShortcuts && f.Settled != nil {
			code.Model(ctx, []*ssacfg.Func{f.Settled.Outermost()})
		}
	}
	c.Matches = match.Programs(c.Samples.Funcs, code.Program(), match.Options{
		Renames:       cfg.Settings.Renames,
		NameDistance:  cfg.Settings.NameDistance,
		MinQuality:    cfg.Settings.MinQuality,
		Main:          code.MainPath(),
		Removed:       c.Old.Removed,
		Existed:       c.Old.Existed,
		Module:        code.Module,
		Imports:       code.Imports,
		Edited:        c.Old.Edited,
		Model:         func(funcs []*ssacfg.Func) { code.Model(ctx, funcs) },
		CopiesRenamed: code.Release().RenamesClosureCopies(),
	})
	c.placed = place(c.Samples, c.Matches, code.Binary)
	return c, nil
}
