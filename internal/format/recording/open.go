package recording

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

// Open returns the builds in a profile, which it does not change. The state
// is what [ReadState] returned for it.
//
// A profile that no refresh wrote is one build. So is one that another tool
// has edited since, whose frames then count as recorded. Inferred samples are
// left out, so there is no build if the profile has no others.
func Open(p *profile.Profile, state *State) []Build {
	wholeFile := Part{TimeNanos: p.TimeNanos, DurationNanos: p.DurationNanos}
	marked := func(s *profile.Sample) bool { return s.Label[QualityLabel] != nil }
	if state == nil && !slices.ContainsFunc(p.Sample, marked) {
		return []Build{{Profile: p, Parts: []Part{wholeFile}}}
	}

	o := &opener{file: p, state: state, wholeFile: wholeFile, parts: map[string]openPart{}, labels: pgofile.Memo[pgofile.Labels, map[string][]string]{}}
	recorded := slices.DeleteFunc(slices.Clone(p.Sample), func(s *profile.Sample) bool { return !isRecorded(s) })
	o.startParts(recorded)
	for _, s := range recorded {
		o.add(s)
	}
	snapshots := Snapshots(p, state)
	builds := make([]Build, len(o.builds))
	for i, r := range o.builds {
		r.Snapshot = snapshots[r.name]
		setTimes(r.Profile, r.Parts)
		builds[i] = r.Unscaled()
	}
	return builds
}

// An opener sorts the samples of a refreshed profile into builds.
type opener struct {
	file      *profile.Profile
	state     *State // nil if the file was edited
	wholeFile Part
	builds    []*openBuild
	parts     map[string]openPart // by the value of the part label

	labels pgofile.Memo[pgofile.Labels, map[string][]string] // from the labels in the file to those that were recorded
}

type openBuild struct {
	Build
	name      string // the label of its first part, under which its snapshot is stored
	builder   *Builder
	locations map[*profile.Location]*profile.Location // from the file's to the builder's
}

type openPart struct {
	*openBuild
	index int // in Parts
}

// labelOf returns the label of the part that a sample belongs to.
func (o *opener) labelOf(s *profile.Sample) string {
	if o.state == nil {
		return ""
	}
	return strings.Join(s.Label[partLabel], "")
}

// startParts starts the parts in the order of their numbers, which the samples do not keep.
func (o *opener) startParts(samples []*profile.Sample) {
	labels := map[string]bool{}
	for _, s := range samples {
		labels[o.labelOf(s)] = true
	}
	byNumber := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
	for _, label := range slices.SortedFunc(maps.Keys(labels), byNumber) {
		o.startPart(label)
	}
}

func (o *opener) add(s *profile.Sample) {
	edited := o.state == nil
	part := o.parts[o.labelOf(s)]

	labels, known := o.labels[pgofile.LabelsOf(s)]
	if !known {
		labels = recordedLabels(s, edited)
		o.labels.Remember(pgofile.LabelsOf(s), labels)
	}
	recorded := &profile.Sample{Value: s.Value, Label: labels, NumLabel: s.NumLabel, NumUnit: s.NumUnit}
	recorded.Location = make([]*profile.Location, len(s.Location))
	for i, loc := range s.Location {
		switch {
		case part.locations[loc] != nil:
		case edited:
			part.locations[loc] = part.builder.copyLocation(loc)
		default:
			part.locations[loc] = part.builder.restoreLocation(loc)
		}
		recorded.Location[i] = part.locations[loc]
	}
	// Merging joins the pieces of a sample whose weight was divided between calls.
	if part.builder.merge(recorded, part.index) {
		part.partOf = append(part.partOf, int32(part.index))
	}
}

// startPart adds the part with the given label to its build, which it starts if need be.
func (o *opener) startPart(label string) {
	stored := o.stored(label)
	name := label
	if stored.With > 0 {
		name = strconv.Itoa(stored.With)
	}
	i := slices.IndexFunc(o.builds, func(r *openBuild) bool { return r.name == name })
	if i < 0 {
		i = len(o.builds)
		b := NewBuilder(o.file)
		b.Include(o.file)
		o.builds = append(o.builds, &openBuild{
			Build:     Build{Profile: b.Profile},
			name:      name,
			builder:   b,
			locations: map[*profile.Location]*profile.Location{},
		})
	}
	r := o.builds[i]
	o.parts[label] = openPart{r, len(r.Parts)}
	r.Parts = append(r.Parts, stored.Part)
}

// stored returns what the file says about the part with the given label.
func (o *opener) stored(label string) storedPart {
	number, _ := strconv.Atoi(cmp.Or(label, "1")) // The only part has no label.
	if o.state != nil && 1 <= number && number <= len(o.state.StoredParts) {
		return o.state.StoredParts[number-1]
	}
	// The header is all there is in version 1.
	// Its duration is that of all the parts, so only the first gets it.
	part := o.wholeFile
	if len(o.parts) > 0 {
		part.DurationNanos = 0
	}
	return storedPart{Part: part}
}
