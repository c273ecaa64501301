package check

import (
	"maps"
	"math"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

// This file compares a profile with a new sample of the running program. A refresh
// follows the code, and only this shows whether the workload has moved on.
//
// Each sample counts for its innermost call. Unlike the calls further up, the compiler
// reads that one whatever the profiled build has inlined. It also makes the samples
// independent trials, so that the noise of a short recording is known.

// A Drift says how much of a sample lies on calls that a profile does not make hot.
type Drift struct {
	Samples int64         `json:"samples"`         // those that count; see [Compare]
	Missing float64       `json:"missing"`         // the percentage of them on calls that are not hot
	AtLeast float64       `json:"atLeast"`         // the percentage that is missing for sure, with 99% confidence
	Calls   []MissingCall `json:"calls,omitempty"` // the missing ones that have several samples, heaviest first
}

// A MissingCall is a call in today's code, with its samples.
type MissingCall struct {
	bridge.Site
	Samples int64 `json:"samples"`
}

// Compare compares two profiles that have been refreshed for the same code. The counts of
// the sample must be numbers of samples. A withheld call counts as one that the profile has.
//
// Calls into the runtime are never inlined, and do not count. Nor do those within the standard
// library, which all programs share, unless there are no others.
func Compare(have, sample *profile.Profile, inStd func(pkg string) bool) Drift {
	hot := map[edges.Edge]bool{}
	for e := range edges.Of(have).Hot() {
		hot[recording.Revealed(e)] = true
	}
	calls := innermostCalls(sample)
	own := maps.Clone(calls)
	maps.DeleteFunc(own, func(e edges.Edge, _ int64) bool {
		return inStd(linkname.Package(e.Caller)) && inStd(linkname.Package(e.Callee))
	})
	if len(own) > 0 {
		calls = own
	}

	r := Drift{Samples: calls.Total()}
	var missing int64
	for _, e := range calls.Sorted() {
		if hot[e] {
			continue
		}
		missing += calls[e]
		if calls[e] > 1 {
			r.Calls = append(r.Calls, MissingCall{bridge.Site(e), calls[e]})
		}
	}
	if r.Samples > 0 {
		share := float64(missing) / float64(r.Samples)
		r.Missing, r.AtLeast = 100*share, 100*lowerBound(share, float64(r.Samples))
	}
	return r
}

// innermostCalls returns the samples of each call that is the innermost of some, and has a place in today's code.
func innermostCalls(p *profile.Profile) edges.Weights {
	calls, parked := edges.Weights{}, recording.Parked(p)
	value, _ := edges.ValueIndex(p)
	for _, s := range p.Sample {
		var last edges.Edge
		edges.Walk(s, func(caller, callee edges.Frame) { last = recording.Revealed(edges.At(s, caller, callee)) })
		if !compiler.InRuntime(last.Callee) && parked[last] == 0 && s.Label[recording.UncheckedLabel] == nil {
			calls[last] += s.Value[value]
		}
	}
	return calls
}

// lowerBound returns the lower end of Wilson's one-sided 99% interval for a share of n trials.
func lowerBound(share, n float64) float64 {
	const z = 2.326
	spread := z * math.Sqrt(share*(1-share)/n+z*z/(4*n*n))
	return max(0, (share+z*z/(2*n)-spread)/(1+z*z/n))
}
