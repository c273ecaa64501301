package input

import (
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/count"
)

// defaultPeriod is the Go runtime's time between samples, in nanoseconds.
const defaultPeriod = 10_000_000

// Standardize returns p with the two sample types of a runtime profile, so that
// it can be added to others. A missing type follows from the period. It returns
// p itself if that has those types, and otherwise a copy with the samples in the
// same order. The profile must be a CPU profile.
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
	p.DefaultSampleType = ""
	p.PeriodType = &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	p.Period = period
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
