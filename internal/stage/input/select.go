package input

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// This file says which recordings of the given files go into the result.

// A Build holds the recordings of one executable, and says which of the given files they came from.
type Build struct {
	recording.Build
	Path   string
	Inputs []int // the indexes of its files

	// New says that only files with the role [New] have it.
	New bool

	// Extended says that it has new samples, of which its snapshot knows nothing.
	Extended bool
}

// A Selection is the recordings for one refresh.
type Selection struct {
	Files    Files   // those that they come from
	Builds   []Build // all with the same sample types, and scaled
	Dropped  []recording.Recording
	Warnings []*problem.Error

	// Added judges the samples that a blend has gained. It is nil if there are none.
	Added *recording.Sufficiency
}

// Parts returns the parts of all the builds, in order.
func (s Selection) Parts() []recording.Part { return partsOf(s.Builds) }

func partsOf(builds []Build) []recording.Part {
	var parts []recording.Part
	for _, b := range builds {
		parts = append(parts, b.Parts...)
	}
	return parts
}

// Options say how to select.
type Options struct {
	Today      *today.Code
	Blend      *Blend // nil to leave the weights as they are
	KeepLabels bool   // of new recordings
}

// Select returns the recordings in the files, each once. New ones of one executable are joined.
func (files Files) Select(opts Options) (Selection, error) {
	used, blend := files.With(Held, New), opts.Blend
	var s Selection
	builds := s.open(used, len(used) > 1 || blend != nil)
	if builds == nil {
		return s, problem.Newf(problem.BadProfile, "the profile has only inferred samples; refresh the one that was recorded")
	}
	builds = s.drop(builds, files.droppedInMerge())
	if blend != nil {
		nameRecordings(builds, used)
		s.Added = sufficiency(builds)
	}
	s.prepare(builds, used, opts)
	if blend != nil {
		var err error
		if builds, err = s.blend(builds, *blend); err != nil {
			return s, err
		}
	} else if replaced := files.With(Replaced); len(replaced) > 0 {
		s.warnOfSlightReplacement(builds, replaced)
	}
	// Adding samples to a build that has a snapshot means searching for its old code again. That is
	// worth it only in a blend, which would otherwise store a snapshot for each recording of one executable.
	for _, b := range join(builds, func(b recording.Build) bool { return b.Snapshot == nil || blend != nil }) {
		b.Build = b.Scaled()
		s.Builds = append(s.Builds, b)
	}
	s.Files = slices.DeleteFunc(slices.Clone(used), func(f File) bool {
		return !slices.ContainsFunc(s.Builds, func(b Build) bool { return slices.Contains(b.Inputs, f.Index) })
	})
	s.noteSuperseded(files)
	slices.SortStableFunc(s.Dropped, func(a, b recording.Recording) int { return b.Time.Compare(a.Time) })
	return s, nil
}

// open returns the builds in the files. Of the parts that are given twice it keeps the
// one that has a snapshot, or else the first, and warns of the others.
func (s *Selection) open(files Files, standardize bool) []Build {
	var all []Build
	for _, f := range files {
		for _, b := range f.builds() {
			b.Parts = slices.Clone(b.Parts)
			if standardize {
				b.Profile = Standardize(b.Profile)
			}
			all = append(all, Build{Build: b, Path: f.Path, Inputs: []int{f.Index}, New: f.Role == New})
		}
	}
	type place struct{ build, part int }
	type identity struct {
		id      string
		samples int64 // IDs can collide where only weights differ.
	}
	identify := func(part recording.Part) identity { return identity{part.ID, part.Samples} }
	kept := map[identity]place{}
	for i, b := range all {
		for k, part := range b.Parts {
			if first, seen := kept[identify(part)]; !seen || (b.Snapshot != nil && all[first.build].Snapshot == nil) {
				kept[identify(part)] = place{i, k}
			}
		}
	}
	var distinct []Build
	for i, b := range all {
		for k, part := range b.Parts {
			// The two sides of a merge conflict normally share recordings, so only a repeat in a new file gets a warning.
			if first := kept[identify(part)]; first != (place{i, k}) && (b.New || all[first.build].New) {
				s.Warnings = append(s.Warnings, problem.About(problem.Newf(problem.Repeated, "recording %s is given twice, and counts once", part.ID), b.Inputs))
			}
		}
		parts := b.Parts
		if b.Build = b.Only(func(k int) bool { return kept[identify(parts[k])] == place{i, k} }); len(b.Parts) > 0 {
			distinct = append(distinct, b)
		}
	}
	return distinct
}

// reasons says why each part or recording with a given ID is dropped.
type reasons map[string]recording.DropReason

// drop returns the builds without the parts that have a reason, and notes those as dropped.
func (s *Selection) drop(builds []Build, why reasons) []Build {
	var kept []Build
	dropped := map[recording.DropReason][]recording.Part{}
	for _, b := range builds {
		parts := b.Parts
		reasonFor := func(i int) recording.DropReason { return cmp.Or(why[parts[i].ID], why[parts[i].Recording]) }
		for i, part := range parts {
			if reason := reasonFor(i); reason != "" {
				dropped[reason] = append(dropped[reason], part)
			}
		}
		if b.Build = b.Only(func(i int) bool { return reasonFor(i) == "" }); len(b.Parts) > 0 {
			kept = append(kept, b)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(dropped)) {
		s.noteDropped(dropped[reason], reason)
	}
	return kept
}

// noteDropped adds the recordings of some parts to s.Dropped, unless they are listed already.
func (s *Selection) noteDropped(parts []recording.Part, reason recording.DropReason) {
	for _, r := range recording.Of(parts) {
		if !slices.ContainsFunc(s.Dropped, func(listed recording.Recording) bool { return listed.ID == r.ID }) {
			r.Share, r.Dropped = 0, reason
			s.Dropped = append(s.Dropped, r)
		}
	}
}

// noteSuperseded notes the recordings of the replaced files as dropped, and so those
// that a file had before another tool edited it.
func (s *Selection) noteSuperseded(files Files) {
	kept := idsOf(s.Parts())
	isKept := func(part recording.Part) bool { return kept[part.ID] }
	for _, f := range files.With(Replaced) {
		s.noteDropped(slices.DeleteFunc(f.Parts(), isKept), recording.Replaced)
	}
	for _, f := range files.With(Held, Replaced) {
		for _, state := range recording.States(f.Profile) {
			if f.State == nil {
				s.noteDropped(slices.DeleteFunc(state.Parts(), isKept), recording.Edited)
			}
		}
	}
}

func idsOf(parts []recording.Part) map[string]bool {
	ids := map[string]bool{}
	for _, part := range parts {
		ids[part.ID] = true
	}
	return ids
}

// droppedInMerge returns the parts that one side of a merge has dropped since their ancestor.
// It returns none if that would leave no recording at all.
func (files Files) droppedInMerge() reasons {
	dropped := reasons{}
	sides := files.With(Held)
	for _, ancestor := range files.With(Ancestor) {
		for _, side := range sides {
			kept := idsOf(side.Parts())
			for _, part := range ancestor.Parts() {
				if !kept[part.ID] {
					dropped[part.ID] = recording.Merged
				}
			}
		}
	}
	for _, side := range sides {
		if slices.ContainsFunc(side.Parts(), func(part recording.Part) bool { return dropped[part.ID] == "" }) {
			return dropped
		}
	}
	return nil
}

// sufficiency judges the samples of the new builds. It returns nil if there are none.
func sufficiency(builds []Build) *recording.Sufficiency {
	calls, samples := edges.Weights{}, int64(0)
	for _, b := range builds {
		if !b.New {
			continue
		}
		samples = count.Add(samples, CountSamples(b.Profile))
		for e, weight := range edges.Of(b.Profile) {
			calls[e] = count.Add(calls[e], weight)
		}
	}
	if samples == 0 {
		return nil
	}
	return new(recording.Suffice(samples, calls))
}

// join joins the builds that are of one executable.
func join(all []Build, mayJoin func(recording.Build) bool) []Build {
	plain := make([]recording.Build, len(all))
	for i, b := range all {
		plain[i] = b.Build
	}
	var joined []Build
	for _, group := range recording.SameExecutable(plain, mayJoin) {
		first := all[group[0]]
		b := Build{Path: first.Path, New: true, Extended: len(group) > 1 && first.Snapshot != nil}
		var members []recording.Build
		for _, i := range group {
			members = append(members, plain[i])
			b.Inputs, b.New = append(b.Inputs, all[i].Inputs...), b.New && all[i].New
		}
		b.Build, b.Inputs = recording.Join(members), slices.Compact(b.Inputs)
		joined = append(joined, b)
	}
	return joined
}
