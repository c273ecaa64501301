package recording

import (
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/match"
)

// A Part is one recording within a file.
type Part struct {
	Profile  *profile.Profile
	Snapshot []byte // nil if there is none
	Several  bool   // the file has other parts
}

// Open takes a profile apart, without changing it. The state is what ReadState returned.
func Open(p *profile.Profile, state *State) (found []Part) {
	if state == nil && !slices.ContainsFunc(p.Sample, func(s *profile.Sample) bool { return s.Label[QualityLabel] != nil }) {
		return []Part{{Profile: p}}
	}
	type part struct {
		*builder
		locations map[*profile.Location]*profile.Location
	}
	var order []string
	parts := map[string]part{}
	for _, s := range p.Sample {
		if s.Label[InferredLabel] != nil {
			continue
		}
		name := ""
		if state != nil {
			name = strings.Join(s.Label[partLabel], "")
		}
		b, ok := parts[name]
		if !ok {
			b = part{newBuilder(p, true), map[*profile.Location]*profile.Location{}}
			parts[name], order = b, append(order, name)
		}
		recorded := &profile.Sample{Value: s.Value, Label: recordedLabels(s, state == nil), NumLabel: s.NumLabel, NumUnit: s.NumUnit}
		for _, loc := range s.Location {
			switch {
			case b.locations[loc] != nil:
			case state == nil:
				b.locations[loc] = b.copyLocation(loc, false)
			default:
				address, lines := restore(loc, b.builder)
				b.locations[loc] = b.location(loc.Mapping, address, lines)
			}
			recorded.Location = append(recorded.Location, b.locations[loc])
		}
		b.merge(recorded)
	}
	snapshots := Snapshots(p, state)
	for _, name := range order {
		found = append(found, Part{Profile: parts[name].Profile, Snapshot: snapshots[name], Several: len(order) > 1})
	}
	return found
}

// recordedLabels returns the user's labels. In an edited file, a quality can no
// longer be worked out again, so it stays as a ceiling.
func recordedLabels(s *profile.Sample, edited bool) map[string][]string {
	var labels map[string][]string
	for key, values := range s.Label {
		if edited && key == QualityLabel && (slices.Contains(values, match.Guessed.String()) || slices.Contains(values, match.Adjusted.String())) {
			key = inheritedLabel
		} else if strings.HasPrefix(key, labelPrefix) && (key != inheritedLabel || labels[key] != nil) {
			continue
		}
		if labels == nil {
			labels = map[string][]string{}
		}
		labels[key] = values
	}
	return labels
}
