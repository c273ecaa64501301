package input

import (
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

// Times between samples, in nanoseconds.
const (
	defaultPeriod = 10_000_000 // the Go runtime's

	// No profiler samples outside this range. Profiling services export a period of 1 ns or 1 s as a placeholder.
	minPeriod = 100_000
	maxPeriod = 500_000_000
)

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
	if counts < 0 && times < 0 {
		counts, _ = pgofile.PerfIndex(p)
	}
	period := periodOf(p, times)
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

// periodOf returns the time that one sample stands for, given the index of the CPU time
// among the values, or -1. In place of a period that cannot be true it takes the runtime's,
// or the CPU time of the lightest sample if that is less than 10 ms.
func periodOf(p *profile.Profile, times int) int64 {
	if p.PeriodType != nil && p.PeriodType.Unit == "nanoseconds" && minPeriod <= p.Period && p.Period <= maxPeriod {
		return p.Period
	}
	period := int64(defaultPeriod)
	for _, s := range p.Sample {
		if times >= 0 && s.Value[times] > 0 {
			period = min(period, max(minPeriod, s.Value[times]))
		}
	}
	return period
}

// CountSamples returns how many samples a CPU profile stands for.
func CountSamples(p *profile.Profile) int64 {
	var total int64
	for _, s := range Standardize(p).Sample {
		total = count.Add(total, s.Value[0])
	}
	return total
}
