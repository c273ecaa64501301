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

	"github.com/pgorefresh/pgorefresh/internal/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording/snapshot"
)

// A File is a profile that was given.
type File struct {
	Profile *profile.Profile

	// Path is where it is kept, which guides the search of git history. It is
	// empty for the main package's default.pgo.
	Path string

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
	for _, f := range given {
		if len(f.Profile.Sample) == 0 {
			continue
		}
		if err := pgofile.Check(f.Profile); err != nil {
			return nil, problem.Wrap(problem.BadProfile, err)
		}
		f.State = recording.ReadState(f.Profile)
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

// Recorded returns the time of the newest recording, or the zero time if none has one.
func (files Files) Recorded() time.Time {
	var newest int64
	for _, f := range files {
		newest = max(newest, f.Profile.TimeNanos)
	}
	if newest == 0 {
		return time.Time{}
	}
	return time.Unix(0, newest).UTC()
}

// Warnings returns what is doubtful about the files.
func (files Files) Warnings() []*problem.Error {
	if !slices.ContainsFunc(files, func(f File) bool { return f.State != nil && f.State.Version > recording.FormatVersion }) {
		return nil
	}
	return []*problem.Error{problem.Newf(problem.BadProfile,
		"the profile was written by a newer pgorefresh; what this one cannot read is ignored, so upgrade to keep it")}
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

// A Recording is a recording with the path of the file that it came from.
type Recording struct {
	recording.Recording
	Path string
}

// Recordings returns the recordings in the files, all with the same sample
// types. New recordings of one executable become one.
func (files Files) Recordings() ([]Recording, error) {
	var all []recording.Recording
	var paths []string // one for each recording
	for _, f := range files {
		for _, r := range recording.Open(f.Profile, f.State) {
			if len(files) > 1 {
				r.Profile = Standardize(r.Profile)
			}
			all = append(all, r)
			paths = append(paths, f.Path)
		}
	}
	if all == nil {
		return nil, problem.Newf(problem.BadProfile, "the profile has only inferred samples; refresh the one that was recorded")
	}
	var recordings []Recording
	for _, group := range recording.SameBuild(all) {
		members := make([]recording.Recording, len(group))
		for i, index := range group {
			members[i] = all[index]
		}
		recordings = append(recordings, Recording{recording.Join(members), paths[group[0]]})
	}
	return recordings, nil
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
