package score

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
)

func TestOf(t *testing.T) {
	var (
		a      = edges.Edge{Caller: "main.f", Offset: 1, Callee: "strings.Cut"}
		b      = edges.Edge{Caller: "sort.Sort", Offset: 2, Callee: "example.com/m.T.Less"}
		c      = edges.Edge{Caller: "cmd/x.f", Offset: 3, Callee: "cmd/x.g"}
		alloc  = edges.Edge{Caller: "main.f", Offset: 1, Callee: "runtime.newobject"}
		std    = edges.Edge{Caller: "slices.Sort[example.com/m.T]", Offset: 1, Callee: "net/url.Parse"}
		parked = edges.Edge{Caller: "main.f", Offset: -9, Callee: "main.gone"}
	)
	stale := edges.Weights{a: 1}
	fresh := edges.Weights{a: 20, b: 30, c: 50, alloc: 30, std: 10}
	fresh2 := edges.Weights{a: 25, b: 25, c: 50, alloc: 30}
	got := Of(stale, fresh, fresh2, edges.Weights{a: 50, b: 50, std: 10, parked: 50})
	want := Score{Coverage: 0.5, Recovery: 0.3 / 0.8, Overlap: 0.5, Size: 2.0 / 3, Rest: 0.25}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
