package plan

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
)

func TestAdmitKeepsMeasuredEdgesHot(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 0))
		measured := edges.Weights{}
		for i := range 1 + r.IntN(300) {
			measured[edges.Edge{Caller: "f", Offset: i, Callee: "g"}] = 1 + r.Int64N(1<<r.IntN(8))
		}
		var candidates []draft.Inferred
		for i := range 1 + r.IntN(3000) {
			candidates = append(candidates, draft.Inferred{Edge: edges.Edge{Caller: "h", Callee: strconv.Itoa(i)}, Weight: 1000 + r.Int64N(1000)})
		}
		all, admitted := maps.Clone(measured), admissible(measured, candidates)
		for _, e := range admitted {
			all[e.Edge] = e.Weight
		}
		hot, displaced := all.Hot(), int64(0)
		for e, weight := range measured.Hot() {
			if hot[e] == 0 {
				displaced += weight
			}
		}
		if len(admitted) == 0 || 200*displaced > measured.Total() {
			t.Errorf("seed %d: %d edges displace %d of %d", seed, len(admitted), displaced, measured.Total())
		}
		for _, e := range admitted {
			if hot[e.Edge] == 0 {
				t.Errorf("seed %d: %v is added but not hot", seed, e)
			}
		}
	}
}
