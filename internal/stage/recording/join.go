package recording

import (
	"maps"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
)

// defaultPeriod is the Go runtime's time between samples, in nanoseconds.
const defaultPeriod = 10_000_000

// Standardize returns p with the two sample types of a runtime profile, so
// that it can be joined with others. A missing one follows from the period.
func Standardize(p *profile.Profile) *profile.Profile {
	find := func(typ, unit string) int {
		return slices.IndexFunc(p.SampleType, func(t *profile.ValueType) bool { return t.Type == typ && t.Unit == unit })
	}
	counts, times := find("samples", "count"), find("cpu", "nanoseconds")
	if counts == 0 && times == 1 && len(p.SampleType) == 2 {
		return p
	}
	period := int64(defaultPeriod)
	if p.PeriodType != nil && p.PeriodType.Unit == "nanoseconds" && p.Period > 0 {
		period = p.Period
	}
	p = p.Copy()
	p.SampleType = []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}}
	p.PeriodType, p.Period, p.DefaultSampleType = &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}, period, ""
	for _, s := range p.Sample {
		switch {
		case counts < 0:
			s.Value = []int64{count.Scale(s.Value[times], 1, period), s.Value[times]}
		case times < 0:
			s.Value = []int64{s.Value[counts], count.Scale(s.Value[counts], period, 1)}
		default:
			s.Value = []int64{s.Value[counts], s.Value[times]}
		}
	}
	return p
}

// Join merges outputs with the same sample types. Each sample remembers which
// it came from, so that Open can take them apart again.
func Join(parts []*Output) *Output {
	if len(parts) == 1 {
		return parts[0]
	}
	out := &Output{b: newBuilder(parts[0].Profile, true), Edges: map[edges.Edge]*ByQuality{}}
	out.Profile = out.b.Profile
	for i, part := range parts {
		p := part.Profile
		for _, comment := range p.Comments {
			if !slices.Contains(out.Profile.Comments, comment) {
				out.Profile.Comments = append(out.Profile.Comments, comment)
			}
		}
		if i > 0 && p.TimeNanos != out.Profile.TimeNanos { // parts of one file share its header
			out.Profile.DurationNanos += p.DurationNanos
		}
		out.Profile.TimeNanos = max(out.Profile.TimeNanos, p.TimeNanos)
		copies := make(map[*profile.Location]*profile.Location, len(p.Location))
		for _, loc := range p.Location {
			copies[loc] = out.b.copyLocation(loc, true)
		}
		for _, s := range p.Sample {
			for k, loc := range s.Location {
				s.Location[k] = copies[loc]
			}
			s.Label = maps.Clone(s.Label)
			s.Label[partLabel] = []string{partName(i, len(parts))}
		}
		out.Profile.Sample = append(out.Profile.Sample, p.Sample...)
		for e, weights := range part.Edges {
			if out.Edges[e] == nil {
				out.Edges[e] = new(ByQuality)
			}
			out.Edges[e].Add(weights)
		}
	}
	return out
}
