package input

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// This file says which recordings of the given files go into the result.

// A Recording is a recording with where it came from.
type Recording struct {
	recording.Recording
	Path   string
	Inputs []int // the indexes of its files

	// Extended says that it has new samples, of which its snapshot knows nothing.
	Extended bool
}

// A Selection is the recordings for one refresh.
type Selection struct {
	Files      Files       // those that they come from
	Recordings []Recording // all with the same sample types, and scaled
	Dropped    []Dropped
	Warnings   []*problem.Error
}

// A Dropped is a part that is left out.
type Dropped struct {
	recording.Part
	Reason DropReason
}

// A DropReason says why a part is left out. Package bridge exports the reasons, and describes each.
type DropReason string

// The reasons.
const (
	Asked    DropReason = "asked"
	Faded    DropReason = "faded"
	Crowded  DropReason = "crowded"
	Replaced DropReason = "replaced"
)

// Parts returns the parts of all the recordings, in order.
func (s Selection) Parts() []recording.Part {
	var parts []recording.Part
	for _, r := range s.Recordings {
		parts = append(parts, r.Parts...)
	}
	return parts
}

// Select returns the recordings in the files, each once. New ones of one executable are joined.
// Their counts add up as they are in the files, unless blend is set.
func (files Files) Select(blend *Blend) (Selection, error) {
	var s Selection
	all := files.open(len(files) > 1 || blend != nil)
	if all == nil {
		return s, problem.Newf(problem.BadProfile, "the profile has only inferred samples; refresh the one that was recorded")
	}
	all, s.Warnings = withoutRepeats(all)
	if blend != nil {
		formBatches(all, files)
	} else {
		matchUnits(all)
	}
	// To join a recording that has a snapshot costs another search for the old code.
	// That pays only in a blend, where it saves the space of many snapshots.
	all = join(all, func(r recording.Recording) bool { return r.Snapshot == nil || blend != nil })
	if blend != nil {
		var err error
		if all, s.Dropped, err = blend.apply(all); err != nil {
			return s, err
		}
	}
	for _, r := range all {
		r.Recording = r.Scaled()
		s.Recordings = append(s.Recordings, r)
	}
	s.Files = slices.DeleteFunc(slices.Clone(files), func(f File) bool {
		return !slices.ContainsFunc(all, func(r Recording) bool { return slices.Contains(r.Inputs, f.Index) })
	})
	return s, nil
}

// open returns the recordings in the files, with every part's ID and number of samples.
func (files Files) open(standardize bool) []Recording {
	var all []Recording
	for _, f := range files {
		for _, r := range recording.Open(f.Profile, f.State) {
			for i, part := range r.Parts {
				if part.ID == "" {
					samples := r.OnePart(i)
					r.Parts[i].ID, r.Parts[i].Samples = recording.IDOf(samples, part.TimeNanos), CountSamples(samples)
				}
			}
			if standardize {
				r.Profile = Standardize(r.Profile)
			}
			all = append(all, Recording{Recording: r, Path: f.Path, Inputs: []int{f.Index}})
		}
	}
	return all
}

// withoutRepeats keeps one of the parts that have the same ID, and warns of the others.
// It prefers one with a snapshot, and then the first.
func withoutRepeats(all []Recording) ([]Recording, []*problem.Error) {
	type place struct{ recording, part int }
	kept := map[string]place{}
	for i, r := range all {
		for k, part := range r.Parts {
			if first, seen := kept[part.ID]; !seen || (r.Snapshot != nil && all[first.recording].Snapshot == nil) {
				kept[part.ID] = place{i, k}
			}
		}
	}
	var distinct []Recording
	var warnings []*problem.Error
	for i, r := range all {
		for k, part := range r.Parts {
			if kept[part.ID] != (place{i, k}) {
				warnings = append(warnings, problem.About(problem.Newf(problem.Repeated, "recording %s is given twice, and counts once", part.ID), r.Inputs))
			}
		}
		parts := r.Parts
		r.Recording = r.Only(func(k int) bool { return kept[parts[k].ID] == place{i, k} })
		if len(r.Parts) > 0 {
			distinct = append(distinct, r)
		}
	}
	return distinct, warnings
}

// join joins the recordings of one executable.
func join(all []Recording, mayJoin func(recording.Recording) bool) []Recording {
	plain := make([]recording.Recording, len(all))
	for i, r := range all {
		plain[i] = r.Recording
	}
	var joined []Recording
	for _, group := range recording.SameBuild(plain, mayJoin) {
		r := Recording{Path: all[group[0]].Path, Extended: len(group) > 1 && all[group[0]].Snapshot != nil}
		var members []recording.Recording
		for _, i := range group {
			members = append(members, plain[i])
			r.Inputs = append(r.Inputs, all[i].Inputs...)
		}
		r.Recording, r.Inputs = recording.Join(members), slices.Compact(r.Inputs)
		joined = append(joined, r)
	}
	return joined
}
