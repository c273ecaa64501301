package bridge

import (
	"cmp"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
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
	// what the profile remembers, or else has the default, which is the command's: Guess, Nested
	// and Withhold are on. GOOS and GOARCH default to those of the recording, if the names
	// of its files show them. Otherwise they come from the environment, as do Tags, CGOEnabled and FIPS140.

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

	// KeepLabels keeps the profiler's labels and comments in the inputs whose role is [New].
	KeepLabels bool

	// Exact asks for a result for a build that follows at once. It has no stale nested
	// keys, and what the environment sets overrules what the profile remembers. Without
	// Exact, a profile is kept while only a few of its nested keys have moved.
	Exact bool

	// Detail asks for [Report.Functions] and [Report.Plan], which takes longer. It changes neither
	// the profile nor the figures.
	Detail bool

	// Select, if set, picks some of [Report.Functions] before their code is described, which is the slow part.
	Select func([]Function) []Function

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

// flags returns the settings that the options name.
func (o Options) flags() settings.Flags {
	f := settings.Flags{
		Go:           gocmd.Command{Dir: o.Dir, Mod: o.Mod, GOOS: o.GOOS, GOARCH: o.GOARCH, FIPS140: o.FIPS140},
		NameDistance: o.NameDistance, MinQuality: o.MinQuality,
		Guess: o.Guess, Nested: o.Nested, Withhold: o.Withhold, Compact: o.Compact,
		Renames: o.Renames, NoInline: o.NoInline, Choices: o.Choices,
	}
	if o.Tags != nil {
		f.Go.Tags = cmp.Or(*o.Tags, gocmd.NoTags)
	}
	if o.CGOEnabled != nil {
		f.Go.CGOEnabled = map[bool]string{false: "0", true: "1"}[*o.CGOEnabled]
	}
	if o.Blend != nil {
		f.HalfLife = o.Blend.HalfLife
	}
	return f
}

// Command returns the go command with the folder, the platform and the tags that the options name.
func (o Options) Command() gotool.Command { return gotool.Command(o.flags().Go) }
