package recording

import (
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/match"
)

// Parked returns the parked edges of a profile. A parked caller has line 0, where
// the compiler finds no call.
func Parked(p *profile.Profile) edges.Weights {
	parked := edges.Weights{}
	value, _ := edges.ValueIndex(p)
	for _, s := range p.Sample {
		edges.Walk(s, func(caller, callee edges.Frame) {
			if caller.Line >= 0 && s.Location[caller.Location].Line[caller.Line].Line == 0 && s.Value[value] > 0 {
				parked[edges.At(s, caller, callee)] += s.Value[value]
			}
		})
	}
	return parked
}

// Measured returns the edges of the samples that were recorded.
func Measured(p *profile.Profile) edges.Weights {
	return edges.Of(&profile.Profile{
		SampleType: p.SampleType, Location: p.Location, Function: p.Function,
		Sample: slices.DeleteFunc(slices.Clone(p.Sample), isInferred),
	})
}

// ByQuality holds a weight for each quality, worst first.
type ByQuality [match.Unchecked + 1]int64

// Plus returns the sum of q and other.
func (q ByQuality) Plus(other ByQuality) ByQuality {
	for i, weight := range other {
		q[i] = count.Add(q[i], weight)
	}
	return q
}

// Fitting returns the weight that lands on a call in today's code.
func (q ByQuality) Fitting() int64 {
	return count.Add(q[match.Precise], count.Add(q[match.Adjusted], q[match.Guessed]))
}

// Checked returns the weight that could be checked against today's code.
func (q ByQuality) Checked() int64 { return count.Add(q.Fitting(), q[match.Unmatched]) }

// Total returns the sum over all the qualities.
func (q ByQuality) Total() int64 { return count.Add(q.Checked(), q[match.Unchecked]) }

// PercentFitting returns the fitting weight as a percentage of the checked weight.
// It is 100 if there is none.
func (q ByQuality) PercentFitting() float64 {
	if q.Checked() == 0 {
		return 100
	}
	return 100 * float64(q.Fitting()) / float64(q.Checked())
}

// valid reports whether no weight is negative.
func (q ByQuality) valid() bool { return slices.Min(q[:]) >= 0 }
