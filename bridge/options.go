package bridge

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/match"
)

// Options say what to refresh a profile for, and how. The zero value refreshes
// it for the main package in the current folder.
type Options struct {
	Dir     string // where the go command runs, and what relative paths start from
	Package string // the main package; "." if empty
	Mod     string // as for the go command's -mod

	// Old names the profiled source: the main package's folder in an old tree,
	// a git revision, or "none" to match from the profile alone. If it is empty,
	// the profile's snapshot, git history and the module cache are searched.
	Old string

	// OldBinary and Binary name the profiled executable and today's. With
	// Binary, no source is needed.
	OldBinary, Binary string

	// A refreshed profile remembers the following. An empty or nil one keeps
	// what the profile remembers, or else has the default. The default for the first
	// five is what the go command takes from the environment.

	GOOS, GOARCH string
	Tags         *string
	CGOEnabled   *bool
	FIPS140      string         // as for GOFIPS140
	NameDistance *int           // see [match.Options]
	MinQuality   *match.Quality // park the calls that would be carried with less
	Guess        *bool          // infer weight for new calls in hot blocks
	Nested       *bool          // add the edges that continue inlining inside inlined calls
	Withhold     *bool          // keep the compiler from inlining where that would cost more than it gains
	Compact      *bool          // keep only what the compiler and the next refresh read

	// Renames forces matches from recorded link names to today's, and is added to
	// those that the profile remembers. The value "" forbids any match, and a
	// name mapped to itself is forgotten.
	Renames map[string]string

	// NoInline names functions that the profile must never inline, by their link
	// names, recorded or today's. They are added to those that any input remembers,
	// and the value false forgets one of those.
	NoInline map[string]bool

	// Choices, unless it is nil, replaces the choices that the profile remembers. Its
	// keys are today's link names, and later refreshes follow them through renames.
	Choices map[string]Choice

	// Blend, if set, weighs the recordings anew. Later refreshes keep their shares.
	Blend *Blend

	// Replaces is the profile whose place the result is to take, if that is no input. Its
	// settings apply unless an input has some, and the report lists what it loses.
	Replaces *profile.Profile

	// Exact asks for a result for a build that follows at once. It has no stale nested
	// keys, and what the environment sets overrules what the profile remembers. Without
	// Exact, a profile is kept while only a few of its nested keys have moved.
	Exact bool

	// Detail asks for [Report.Functions], which takes longer. It changes neither
	// the profile nor the figures.
	Detail bool

	// Workspace, if set, shares loaded packages between calls.
	Workspace *Workspace

	// Progress, if set, is told what the refresh is doing.
	Progress func(step string)

	// noShortcuts does all the work that is known to change nothing. Tests use it to show that.
	noShortcuts bool
}

func (o Options) progress(step string) {
	if o.Progress != nil {
		o.Progress(step)
	}
}

// settings lays the options over what a profile remembers. It leaves the target to [Options.chooseBuild].
func (o Options) settings(remembered memory) (recording.Settings, error) {
	s := recording.Settings{NameDistance: match.DefaultNameDistance}
	if remembered.State != nil {
		s = remembered.Settings
	}
	if o.Blend != nil {
		s.HalfLife = cmp.Or(o.Blend.HalfLife, s.HalfLife)
	}
	override(&s.NameDistance, o.NameDistance)
	override(&s.MinQuality, o.MinQuality)
	override(&s.Guess, o.Guess)
	override(&s.Nested, o.Nested)
	s.Withhold = cmp.Or(o.Withhold, s.Withhold)
	override(&s.Compact, o.Compact)
	var err error
	if s.NoInline, err = o.noInline(remembered.bars); err != nil {
		return s, err
	}
	if s.Choices, err = o.choices(s.Choices); err != nil {
		return s, err
	}
	if s.MinQuality > match.Precise {
		return s, problem.Newf(problem.BadSetting, "the least quality cannot be %v: use precise, adjusted or guessed", s.MinQuality)
	}

	renames := map[string]string{}
	maps.Copy(renames, s.Renames)
	for from, to := range o.Renames {
		from, to = linkname.Key(from), linkname.Key(to)
		if from == to {
			delete(renames, from)
		} else {
			renames[from] = to
		}
	}
	s.Renames = nil
	if len(renames) > 0 {
		s.Renames = renames
	}
	return s, nil
}

// noInline returns the sorted names of the barred functions.
func (o Options) noInline(remembered map[string]recording.Followed) ([]string, error) {
	bars := map[string]recording.Followed{}
	maps.Copy(bars, remembered)
	for _, full := range slices.Sorted(maps.Keys(o.NoInline)) {
		name := linkname.Key(full)
		if o.NoInline[full] {
			bars[name] = recording.Followed{}
			continue
		}
		before := len(bars)
		maps.DeleteFunc(bars, func(key string, bar recording.Followed) bool {
			return key == name || slices.Contains(bar.Today, name) || slices.Contains(bar.Recorded, name)
		})
		if len(bars) == before {
			return nil, problem.Newf(problem.BadNoInline, "%s: there is no such bar to forget, only %q; a name that was recorded with %q stays barred",
				name, slices.Sorted(maps.Keys(bars)), recording.BarredPrefix)
		}
	}
	return slices.Sorted(maps.Keys(bars)), nil
}

func override[T int | bool | match.Quality](setting, given *T) {
	if given != nil {
		*setting = *given
	}
}

// path resolves a name against o.Dir. It leaves an empty name empty.
func (o Options) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(o.Dir, name)
}
