package infer

import (
	"cmp"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
)

// maxDisplaced is the share of the measured weight that inferred edges may
// push out of the hot set, in thousandths.
const maxDisplaced = 5

// Admit returns the candidates to add to the measured edges, with their final
// weights. An edge is only of use if it is hot, so one whose estimate is below
// the cut is dropped, and the others get just enough to stay above it. The more
// weight is added, the further the hot cut moves, so the weakest are left out
// if too much measured weight would turn cold.
func Admit(measured edges.Weights, candidates []recording.Inferred) []recording.Inferred {
	hot, cut := measured.Hot(), int64(0)
	for _, weight := range hot {
		if cut == 0 || weight < cut {
			cut = weight
		}
	}
	slices.SortFunc(candidates, func(a, b recording.Inferred) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Caller, b.Caller), a.Offset-b.Offset, cmp.Compare(a.Callee, b.Callee), cmp.Compare(a.Kind, b.Kind))
	})
	var admitted []recording.Inferred
	seen := map[edges.Edge]bool{}
	for _, c := range candidates {
		if c.Weight < cut || measured[c.Edge] > 0 || seen[c.Edge] {
			continue
		}
		seen[c.Edge], c.Weight = true, count.Add(cut, 1+cut/2)
		admitted = append(admitted, c)
	}
	for ; len(admitted) > 0; admitted = admitted[:len(admitted)*3/4] {
		all := make(edges.Weights, len(measured)+len(admitted))
		for e, weight := range measured {
			all[e] = weight
		}
		for _, c := range admitted {
			all[c.Edge] = c.Weight
		}
		now, displaced := all.Hot(), int64(0)
		for e, weight := range hot {
			if now[e] == 0 {
				displaced += weight
			}
		}
		cold := slices.ContainsFunc(admitted, func(c recording.Inferred) bool { return now[c.Edge] == 0 })
		if !cold && float64(displaced) <= float64(measured.Total())*maxDisplaced/1000 {
			return admitted
		}
	}
	return nil
}
