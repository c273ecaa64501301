package recording

import (
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/quality"
)

// Measured returns the edges of the samples that were recorded, as [Revealed] gives them.
func Measured(p *profile.Profile) edges.Weights { return reveal(edgesOf(p, isRecorded)) }

// Parked returns the parked edges of a profile, as [Revealed] gives them. A parked
// caller has line 0, where the compiler finds no call.
func Parked(p *profile.Profile) edges.Weights { return reveal(parked(p)) }

// Told holds the edges that the compiler reads from a profile, parked ones aside.
type Told struct {
	Calls  edges.Weights // measured and guessed
	Nested edges.Weights // those that -nested adds, whose offsets depend on where functions stand in their files
}

// ToldBy returns what a profile tells the compiler.
func ToldBy(p *profile.Profile) Told {
	isNested := func(s *profile.Sample) bool { return slices.Contains(s.Label[InferredLabel], string(Nested)) }
	told := Told{
		Calls:  edgesOf(p, func(s *profile.Sample) bool { return !isNested(s) }),
		Nested: edgesOf(p, isNested),
	}
	for e := range parked(p) {
		delete(told.Calls, e)
	}
	return told
}

// edgesOf returns the edges of the selected samples.
func edgesOf(p *profile.Profile, selected func(*profile.Sample) bool) edges.Weights {
	samples := slices.DeleteFunc(slices.Clone(p.Sample), func(s *profile.Sample) bool { return !selected(s) })
	return edges.Of(&profile.Profile{SampleType: p.SampleType, Sample: samples})
}

// parked returns the parked edges that the compiler reads: those with line 0 in a sample that is
// labelled as unmatched. In any other sample, line 0 only means that the profiler gave no line.
func parked(p *profile.Profile) edges.Weights {
	found := edges.Weights{}
	value, _ := edges.ValueIndex(p)
	for _, s := range p.Sample {
		if !s.HasLabel(QualityLabel, quality.Unmatched.String()) || s.Value[value] <= 0 {
			continue
		}
		edges.Walk(s, func(caller, callee edges.Frame) {
			if caller.Line >= 0 && s.Location[caller.Location].Line[caller.Line].Line == 0 {
				found[edges.At(s, caller, callee)] += s.Value[value]
			}
		})
	}
	return found
}

func reveal(hidden edges.Weights) edges.Weights {
	revealed := make(edges.Weights, len(hidden))
	for e, weight := range hidden {
		revealed[Revealed(e)] += weight
	}
	return revealed
}

// ByQuality holds a weight for each quality, worst first.
type ByQuality [quality.Unchecked + 1]int64

// Plus returns the sum of q and other.
func (q ByQuality) Plus(other ByQuality) ByQuality {
	for i, weight := range other {
		q[i] = count.Add(q[i], weight)
	}
	return q
}

// Fitting returns the weight that lands on a call in today's code.
func (q ByQuality) Fitting() int64 {
	return count.Add(q[quality.Precise], count.Add(q[quality.Adjusted], q[quality.Guessed]))
}

// Checked returns the weight that could be checked against today's code.
func (q ByQuality) Checked() int64 { return count.Add(q.Fitting(), q[quality.Unmatched]) }

// Total returns the sum over all the qualities.
func (q ByQuality) Total() int64 { return count.Add(q.Checked(), q[quality.Unchecked]) }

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
