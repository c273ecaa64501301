package plan

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
)

// maxDisplaced is the share of the measured weight that inferred edges may push
// out of the hot set.
const maxDisplaced = 0.005

// admissible returns the proposals to add to the measured edges, with their final
// weights. An edge is of use only if it is hot. So one whose estimate is below the
// hot cut is dropped, and the others get just enough to stay above it. The more
// weight is added, the further the cut moves, so the weakest are left out if too
// much measured weight would turn cold.
func admissible(measured edges.Weights, proposed []draft.Inferred) []draft.Inferred {
	hot := measured.Hot()
	cut := hotCut(hot)
	var admitted []draft.Inferred
	seen := map[edges.Edge]bool{}
	for _, e := range slices.SortedFunc(slices.Values(proposed), strongestFirst) {
		if e.Weight < cut || measured[e.Edge] > 0 || seen[e.Edge] {
			continue
		}
		seen[e.Edge] = true
		e.Weight = admittedWeight(cut)
		admitted = append(admitted, e)
	}
	for len(admitted) > 0 && !harmless(measured, hot, admitted) {
		admitted = admitted[:len(admitted)*3/4]
	}
	return admitted
}

// hotCut returns the weight of the lightest hot edge. No weight reaches it if there is none.
func hotCut(hot edges.Weights) int64 {
	cut := int64(math.MaxInt64)
	for _, weight := range hot {
		cut = min(cut, weight)
	}
	return cut
}

// admittedWeight returns a weight that stays above a hot cut.
func admittedWeight(cut int64) int64 { return count.Add(cut, 1+cut/2) }

func strongestFirst(a, b draft.Inferred) int {
	return cmp.Or(cmp.Compare(b.Weight, a.Weight), compareCalls(a.Edge, b.Edge), cmp.Compare(a.By, b.By))
}

// harmless reports whether the added edges are all hot, and leave nearly all the
// hot measured edges so.
func harmless(measured, hot edges.Weights, added []draft.Inferred) bool {
	all := maps.Clone(measured)
	for _, e := range added {
		all[e.Edge] = e.Weight
	}
	stillHot := all.Hot()
	if slices.ContainsFunc(added, func(e draft.Inferred) bool { return stillHot[e.Edge] == 0 }) {
		return false
	}
	var displaced int64
	for e, weight := range hot {
		if stillHot[e] == 0 {
			displaced += weight
		}
	}
	return float64(displaced) <= float64(measured.Total())*maxDisplaced
}
