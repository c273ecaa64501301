package recording

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"
)

// Open returns the builds in a profile, which it does not change. The state
// is what [ReadState] returned for it.
//
// A profile that no refresh wrote is one build. So is one that another tool
// has edited since, whose frames then count as recorded. Inferred samples are
// left out, so there is no build if the profile has no others.
func Open(p *profile.Profile, state *State) []Build {
	marked := func(s *profile.Sample) bool { return s.Label[QualityLabel] != nil }
	if state == nil && !slices.ContainsFunc(p.Sample, marked) {
		return []Build{{Profile: p, Parts: []Part{{TimeNanos: p.TimeNanos, DurationNanos: p.DurationNanos}}}}
	}
	edited := state == nil
	restore := (*Builder).restoreLocation
	labelOf := func(s *profile.Sample) string { return strings.Join(s.Label[partLabel], "") }
	if edited {
		state, restore, labelOf = new(State), (*Builder).copyLocation, func(*profile.Sample) string { return "" }
	}

	recorded := slices.DeleteFunc(slices.Clone(p.Sample), func(s *profile.Sample) bool { return !isRecorded(s) })
	parts := map[string]openPart{}
	for _, s := range recorded {
		parts[labelOf(s)] = openPart{}
	}
	opened := startBuilds(p, state, parts)
	for _, s := range recorded {
		part := parts[labelOf(s)]
		own := &profile.Sample{
			Location: part.builder.copyStack(s.Location, restore), Value: s.Value,
			Label: recordedLabels(s, edited), NumLabel: s.NumLabel, NumUnit: s.NumUnit,
		}
		// Merging joins the pieces of a sample whose weight was divided between calls.
		if part.builder.merge(own, part.index) {
			part.partOf = append(part.partOf, int32(part.index))
		}
	}

	builds := make([]Build, len(opened))
	for i, r := range opened {
		setTimes(r.Profile, r.Parts)
		builds[i] = r.Unscaled()
	}
	return builds
}

// An openBuild is a build that is being given its samples.
type openBuild struct {
	Build
	builder *Builder
}

type openPart struct {
	*openBuild
	index int // in Parts
}

// startBuilds returns the builds of a file, still without samples. The keys of
// parts are the part labels that its samples have, and it fills in the values.
func startBuilds(p *profile.Profile, state *State, parts map[string]openPart) []*openBuild {
	var builds []*openBuild
	snapshots, byFirstPart := Snapshots(p, state), map[string]*openBuild{}
	byNumber := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
	for i, label := range slices.SortedFunc(maps.Keys(parts), byNumber) {
		// Version 1 lists no parts, and has only the header. Its duration is that of all the parts, so only the first gets it.
		stored := storedPart{Part: Part{TimeNanos: p.TimeNanos}}
		if number, _ := strconv.Atoi(cmp.Or(label, "1")); 1 <= number && number <= len(state.StoredParts) { // The only part has no label.
			stored = state.StoredParts[number-1]
		} else if i == 0 {
			stored.DurationNanos = p.DurationNanos
		}
		first := label
		if stored.With > 0 {
			first = strconv.Itoa(stored.With)
		}
		if byFirstPart[first] == nil {
			b := NewBuilder(p)
			b.Include(p)
			byFirstPart[first] = &openBuild{Build{Profile: b.Profile, Snapshot: snapshots[first]}, b}
			builds = append(builds, byFirstPart[first])
		}
		r := byFirstPart[first]
		parts[label] = openPart{r, len(r.Parts)}
		r.Parts = append(r.Parts, stored.Part)
	}
	return builds
}
