// Package input is the first stage of a refresh. It checks the profiles that
// were given, and turns them into recordings.
//
// The later stages see only a [Recording] whose profile has the form that the Go
// runtime writes. A new kind of input belongs here: code that fetches or converts
// it makes a [File], and repairs to its samples go beside [Standardize]. Package
// pgofile reads the bytes of a profile.
package input

import (
	"errors"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/snapshot"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// A File is a profile that was given.
type File struct {
	Profile *profile.Profile

	// Path is where it is kept, which guides the search of git history. It is
	// empty for the main package's default.pgo.
	Path string

	// SameBatch says that in a blend it adds up with the file before it, as one recording.
	SameBatch bool

	// Time is what a blend takes for the time of a recording that has none. It may be zero.
	Time time.Time

	// Index is its place among the given files. [Check] fills it in.
	Index int

	// State is nil unless a refresh wrote the profile. [Check] fills it in.
	State *recording.State
}

// Files are the profiles of one refresh, each of which has samples.
type Files []File

// Check returns the given files that have samples, with their states. It fails
// if one is not a usable CPU profile.
func Check(given []File) (Files, error) {
	if len(given) == 0 || slices.ContainsFunc(given, func(f File) bool { return f.Profile == nil }) {
		return nil, problem.Newf(problem.BadProfile, "no profile was given")
	}
	var files Files
	for i, f := range given {
		if len(f.Profile.Sample) == 0 {
			continue
		}
		if err := pgofile.Check(f.Profile); err != nil {
			return nil, problem.About(problem.Newf(problem.BadProfile, "%w", err), []int{i})
		}
		if _, readable := edges.ValueIndex(f.Profile); !readable {
			f.Profile = Standardize(f.Profile)
		}
		f.Index, f.State = i, recording.ReadState(f.Profile)
		files = append(files, f)
	}
	return files, nil
}

// State returns the state of the first file that has one, or nil.
func (files Files) State() *recording.State {
	for _, f := range files {
		if f.State != nil {
			return f.State
		}
	}
	return nil
}

// Bars returns the bars that any file remembers, by the name that the user gave.
func (files Files) Bars() map[string]recording.Followed {
	bars := map[string]recording.Followed{}
	for _, f := range files {
		if f.State == nil {
			continue
		}
		for _, name := range f.State.Settings.NoInline {
			known, more := bars[name], f.State.Bars[name]
			bars[name] = recording.Followed{Recorded: slices.Concat(known.Recorded, more.Recorded), Today: slices.Concat(known.Today, more.Today)}
		}
	}
	return bars
}

// Refreshes returns how often the most refreshed file has been rewritten.
func (files Files) Refreshes() int {
	most := 0
	for _, f := range files {
		if f.State != nil {
			most = max(most, f.State.Refreshes)
		}
	}
	return most
}

// Warnings returns what is doubtful about the files.
func (files Files) Warnings() []*problem.Error {
	var warnings []*problem.Error
	for _, f := range files {
		if f.State != nil && f.State.Version > recording.FormatVersion {
			warnings = append(warnings, problem.About(problem.Newf(problem.BadProfile,
				"the profile was written by a newer pgorefresh; what this one cannot read is ignored, so upgrade to keep it"), []int{f.Index}))
		}
	}
	return warnings
}

// Profiles returns the files' profiles, with the same sample types if there are several.
func (files Files) Profiles() []*profile.Profile {
	profiles := make([]*profile.Profile, len(files))
	for i, f := range files {
		profiles[i] = f.Profile
		if len(files) > 1 {
			profiles[i] = Standardize(f.Profile)
		}
	}
	return profiles
}

// StoredParts returns the parts that a file's state lists.
func (f File) StoredParts() []recording.Part {
	var parts []recording.Part
	if f.State != nil {
		for _, stored := range f.State.Parts {
			parts = append(parts, stored.Part)
		}
	}
	return parts
}

// Snapshots returns the evidence that a file's snapshots were made without, and
// whether they are intact. A file that has none is not intact, and a snapshot
// from a later release counts as intact.
func (f File) Snapshots() (missing snapshot.Missing, intact bool) {
	stored := recording.Snapshots(f.Profile, f.State)
	intact = len(stored) > 0
	for _, data := range stored {
		s, err := snapshot.Decode(data)
		if err == nil {
			missing |= s.Missing
		} else if !errors.Is(err, snapshot.ErrNewer) {
			intact = false
		}
	}
	return missing, intact
}
