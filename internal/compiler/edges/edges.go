// Package edges gives the Go compiler's view of a CPU profile: weighted call
// edges, and the subset of them that counts as hot.
//
// [Of] yields what "go tool preprofile" prints. The two differ only where the
// toolchain has no sensible answer: for negative values that cancel out, and
// for profiles without any start line, which it refuses.
package edges

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// hotPercent is the compiler's default for -d=pgoinlinecdfthreshold.
const hotPercent = 99

// An Edge is a call as the compiler looks it up.
type Edge struct {
	Caller string // link name
	Offset int    // line of the call minus the caller's start line
	Callee string // link name
}

// A Site is a line as the compiler looks it up. A hot edge makes every call on its line hot.
type Site struct {
	Caller string
	Offset int
}

// Site returns the line of the edge's call.
func (e Edge) Site() Site { return Site{e.Caller, e.Offset} }

// Weights holds the weight of each edge of a profile.
type Weights map[Edge]int64

// ValueIndex returns the index of the sample value that the compiler takes
// for the weight: the first of type samples/count or cpu/nanoseconds.
func ValueIndex(p *profile.Profile) (int, bool) {
	for i, t := range p.SampleType {
		isCount := t.Type == "samples" && t.Unit == "count"
		isTime := t.Type == "cpu" && t.Unit == "nanoseconds"
		if isCount || isTime {
			return i, true
		}
	}
	return 0, false
}

// Of returns the edges of p, which must be valid. The result is empty, but
// not nil, if p is not a CPU profile.
func Of(p *profile.Profile) Weights {
	w := Weights{}
	index, ok := ValueIndex(p)
	if !ok {
		return w
	}
	for _, end := range LeafEnds(p.Sample, index) {
		if end.Weight != 0 {
			Walk(end.Sample, func(caller, callee Frame) { w[At(end.Sample, caller, callee)] += end.Weight })
		}
	}
	return w
}

// Total returns the sum of the weights.
func (w Weights) Total() int64 {
	var sum int64
	for _, v := range w {
		sum += v
	}
	return sum
}

// Sorted returns the edges in the compiler's order: heaviest first, then by
// caller, callee and offset.
func (w Weights) Sorted() []Edge {
	type weighted struct {
		Edge
		weight int64
	}
	list := make([]weighted, 0, len(w))
	for e, v := range w {
		list = append(list, weighted{e, v})
	}
	slices.SortFunc(list, func(a, b weighted) int {
		if a.weight != b.weight {
			return cmp.Compare(b.weight, a.weight)
		}
		if c := strings.Compare(a.Caller, b.Caller); c != 0 {
			return c
		}
		return cmp.Or(strings.Compare(a.Callee, b.Callee), cmp.Compare(a.Offset, b.Offset))
	})
	sorted := make([]Edge, len(list))
	for i, e := range list {
		sorted[i] = e.Edge
	}
	return sorted
}

// Hot returns the edges that the compiler optimizes: the shortest prefix of
// [Weights.Sorted] that holds more than 99% of the weight.
func (w Weights) Hot() Weights {
	hot := Weights{}
	total := w.Total()
	if total == 0 {
		return hot
	}
	var sum int64
	for _, e := range w.Sorted() {
		hot[e] = w[e]
		sum += w[e]
		// Dividing first rounds as the compiler does when the sum is at the cut.
		if float64(sum)/float64(total)*100 > hotPercent {
			break
		}
	}
	return hot
}

// Usable returns the edges of a profile, or none if it is nil or the compiler would refuse it.
func Usable(p *profile.Profile) Weights {
	if p == nil || !HasStartLines(p) {
		return nil
	}
	return Of(p)
}

// HasStartLines reports whether any function has a start line. The compiler refuses a profile in which none has.
func HasStartLines(p *profile.Profile) bool {
	return slices.ContainsFunc(p.Function, func(f *profile.Function) bool { return f.StartLine != 0 })
}
