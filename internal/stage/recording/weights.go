package recording

import (
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/match"
)

// Parked returns the edges of a profile whose callers have line 0.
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
		Sample: slices.DeleteFunc(slices.Clone(p.Sample), func(s *profile.Sample) bool { return s.Label[InferredLabel] != nil }),
	})
}

// ByQuality holds a weight for each quality.
type ByQuality [match.Unchecked + 1]int64

// Total returns the sum over the qualities.
func (q *ByQuality) Total() (total int64) {
	for _, weight := range q {
		total = count.Add(total, weight)
	}
	return total
}

// Add adds other's weights to q's.
func (q *ByQuality) Add(other *ByQuality) {
	for i, weight := range other {
		q[i] = count.Add(q[i], weight)
	}
}
