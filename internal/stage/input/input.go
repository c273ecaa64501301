// Package input is the first stage of a refresh. It checks the profiles that
// were given, and says which of their recordings go into the result, and with what weight.
//
// The later stages see only a [Build] whose profile has the form that the Go
// runtime writes. A new kind of input belongs here: code that fetches or converts
// it makes a [File], and repairs to its samples go beside [Standardize]. Package
// pgofile reads the bytes of a profile.
package input

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/format/snapshot"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// A Role says what becomes of a file's recordings. Package bridge exports the roles, and describes each.
type Role uint8

// The roles.
const (
	Held Role = iota
	New
	Replaced
	Ancestor
)

// A File is a profile that was given. Package bridge describes the first five fields, as those of its Input.
type File struct {
	Profile       *profile.Profile
	Path          string
	Role          Role
	SameRecording bool
	Now           time.Time

	// [Check] fills in the rest.

	Index  int              // its place among the given files
	State  *recording.State // nil unless the profile is as a refresh wrote it
	Memory *settings.Memory // nil if no refresh has written it; it outlasts an edit by another tool

	// builds opens the file on its first call. That is put off because it costs as
	// much as all the rest of a run that finds nothing to do.
	builds func() []recording.Build
}

// Files are the profiles of one refresh. Each has samples, unless its role is [Replaced].
type Files []File

// Check returns the given files that have samples or settings, with their states. It fails
// if one is not a usable CPU profile.
func Check(given []File) (Files, error) {
	if len(given) == 0 || slices.ContainsFunc(given, func(f File) bool { return f.Profile == nil }) {
		return nil, problem.Newf(problem.BadProfile, "no profile was given")
	}
	var files Files
	for i, f := range given {
		f.Index = i
		for _, state := range recording.States(f.Profile) {
			f.Memory = mergeMemories(nil, f.Memory, &state.Memory)
		}
		if len(f.Profile.Sample) == 0 {
			if f.Memory != nil && f.Role != Ancestor { // Another tool has emptied it, and left its settings.
				f.Role, f.builds = Replaced, func() []recording.Build { return nil }
				files = append(files, f)
			}
			continue
		}
		if err := pgofile.Check(f.Profile); err != nil {
			return nil, problem.About(problem.Newf(problem.BadProfile, "%w", err), []int{i})
		}
		if _, readable := edges.ValueIndex(f.Profile); !readable {
			f.Profile = Standardize(f.Profile)
		}
		f.State = recording.ReadState(f.Profile)
		f.builds = sync.OnceValue(f.open)
		files = append(files, f)
	}
	return files, nil
}

// open returns the builds in a file, with every part's ID and number of samples.
func (f File) open() []recording.Build {
	builds := recording.Open(f.Profile, f.State)
	for _, b := range builds {
		for i, part := range b.Parts {
			if part.ID == "" {
				samples := b.OnePart(i)
				b.Parts[i].ID, b.Parts[i].Samples = recording.IDOf(samples, part.TimeNanos), CountSamples(samples)
			}
		}
	}
	return builds
}

// Parts returns the parts of a file's recordings.
func (f File) Parts() []recording.Part {
	if f.State != nil && f.State.StoredParts != nil {
		return f.State.Parts()
	}
	var parts []recording.Part
	for _, b := range f.builds() {
		parts = append(parts, b.Parts...)
	}
	return parts
}

// With returns the files that have one of the given roles.
func (files Files) With(roles ...Role) Files {
	return slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !slices.Contains(roles, f.Role) })
}

// Memory returns the settings of the files, or nil if none has any. Those of one role are merged key
// by key, and where two have chosen different values, the earlier file's holds. If there is a [Held] file, the
// [New] ones add only their -noinline names. A [Replaced] file supplies the settings that no other has chosen.
func (files Files) Memory() *settings.Memory {
	merge := func(base *settings.Memory, role Role) (merged *settings.Memory) {
		for _, f := range files.With(role) {
			merged = mergeMemories(base, merged, f.Memory)
		}
		return merged
	}
	base, incoming := merge(nil, Ancestor), merge(nil, New)
	held := merge(base, Held)
	if held != nil && incoming != nil {
		bars := settings.Memory{Bars: incoming.Bars, Settings: settings.Default()}
		bars.Settings.NoInline = incoming.Settings.NoInline
		incoming = &bars
	}
	return mergeMemories(nil, mergeMemories(nil, held, incoming), merge(base, Replaced))
}

// mergeMemories is [settings.Merge] for memories that may be nil.
func mergeMemories(base, ours, theirs *settings.Memory) *settings.Memory {
	switch {
	case ours == nil:
		return theirs
	case theirs == nil:
		return ours
	case base == nil:
		base = &settings.Memory{Settings: settings.Default()}
	}
	return new(settings.Merge(*base, *ours, *theirs))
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
	for _, f := range files.With(Held, New, Replaced) {
		switch {
		case slices.ContainsFunc(recording.States(f.Profile), (*recording.State).IsNewer):
			warnings = append(warnings, problem.About(problem.Newf(problem.NewerFormat,
				"a newer pgorefresh has written it, and this one cannot read all of it; upgrade pgorefresh"), []int{f.Index}))
		case f.Memory != nil && f.State == nil && f.Role != Replaced:
			warnings = append(warnings, problem.About(problem.Newf(problem.EditedElsewhere,
				"another tool has edited it, so its samples now count as one new recording, and its settings stay; to keep recordings apart, add them with pgorefresh record"), []int{f.Index}))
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
