// Package score says how close a profile comes to a freshly recorded one, as
// the compiler reads them.
//
// Most figures count only the scored edges: those with an end outside the
// standard library, less calls into the runtime, which are never inlined, and
// less negative offsets, where parked edges lie. [Score.Rest] covers the others.
package score

import (
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
)

// A Score holds the figures for one profile. One whose divisor is zero is NaN
// or infinite.
type Score struct {
	Coverage float64 // share of the fresh profile's weight on edges that this one makes hot
	Recovery float64 // Coverage on a scale from the stale profile (0) to a second fresh one (1)
	Overlap  float64 // weight in common with the fresh profile once both sum to 1
	Size     float64 // number of hot edges over that of the second fresh profile
	Rest     float64 // Coverage of the edges that are not scored
}

// Of scores got. Stale was recorded from the old code; fresh and fresh2 are
// two recordings of today's.
func Of(stale, fresh, fresh2, got edges.Weights) Score {
	truth, rest := split(fresh)
	hot, hot2 := got.Hot(), fresh2.Hot()
	floor, ceiling, covered := coverage(stale.Hot(), truth), coverage(hot2, truth), coverage(hot, truth)
	return Score{
		Coverage: covered,
		Recovery: (covered - floor) / (ceiling - floor),
		Overlap:  overlap(scored(got), truth),
		Size:     float64(len(scored(hot))) / float64(len(scored(hot2))),
		Rest:     coverage(hot, rest),
	}
}

func split(w edges.Weights) (scored, rest edges.Weights) {
	scored, rest = edges.Weights{}, edges.Weights{}
	for e, weight := range w {
		if (outsideStd(e.Caller) || outsideStd(e.Callee)) && !inRuntime(e.Callee) && e.Offset >= 0 {
			scored[e] = weight
		} else {
			rest[e] = weight
		}
	}
	return scored, rest
}

func scored(w edges.Weights) edges.Weights {
	w, _ = split(w)
	return w
}

func outsideStd(name string) bool {
	name, _, _ = strings.Cut(name, "[")
	first, _, nested := strings.Cut(name, "/")
	inModule := nested && (first == "cmd" || strings.Contains(first, "."))
	return strings.HasPrefix(name, "main.") || inModule
}

func inRuntime(name string) bool {
	return !strings.Contains(name, ".") || strings.HasPrefix(name, "runtime.") ||
		strings.HasPrefix(name, "internal/runtime/") || strings.HasPrefix(name, "type:")
}

func coverage(hot, truth edges.Weights) float64 {
	var covered int64
	for e := range hot {
		covered += truth[e]
	}
	return float64(covered) / float64(truth.Total())
}

func overlap(a, b edges.Weights) float64 {
	totalA, totalB := float64(a.Total()), float64(b.Total())
	share := 0.0
	for _, e := range a.Sorted() { // a fixed order, for a fixed rounding
		share += min(float64(a[e])/totalA, float64(b[e])/totalB)
	}
	return share
}
