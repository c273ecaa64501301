package verify

import (
	"path"
	"path/filepath"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/decisions"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// A weigher finds the edge behind a decision. The compiler names a line of a
// file, where an edge has an offset from its caller's start.
type weigher struct {
	weights edges.Weights
	atLine  map[int][]edges.Edge // heaviest first
	files   map[string]string    // the base name of each caller's file
	between edges.Weights        // summed over offsets
}

// newWeigher indexes weights by the start lines of a profile that fits today's code.
func newWeigher(weights edges.Weights, today *profile.Profile) weigher {
	w := weigher{weights: weights, atLine: map[int][]edges.Edge{}, files: map[string]string{}, between: edges.Weights{}}
	starts := map[string]int{}
	for _, f := range today.Function {
		starts[f.Name], w.files[f.Name] = int(f.StartLine), path.Base(f.Filename)
	}
	for _, e := range weights.Sorted() {
		w.between[edges.Edge{Caller: e.Caller, Callee: e.Callee}] += weights[e]
		if start, ok := starts[e.Caller]; ok {
			w.atLine[start+e.Offset] = append(w.atLine[start+e.Offset], e)
		}
	}
	return w
}

// weigh returns a decision's caller and the weight of its call. The call may have no edge of its own, since
// the compiler optimizes every call on a hot line, even if a stale edge has landed there by accident.
// The weight is then that of all the caller's calls to this callee, which may be 0.
func (w weigher) weigh(d decisions.Decision) (caller string, weight int64) {
	for _, e := range w.atLine[d.Line] {
		here := e.Caller == d.Caller
		if d.Caller == "" {
			here = w.files[e.Caller] == filepath.Base(d.File) || linkname.Package(e.Caller) == d.Package
		}
		if here && d.Calls(e.Callee) {
			return e.Caller, w.weights[e]
		}
	}
	return d.Caller, w.between[edges.Edge{Caller: d.Caller, Callee: d.Callee}]
}
