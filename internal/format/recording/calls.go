package recording

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// A Call is an edge of a profile, with what the profile says about it.
type Call struct {
	edges.Edge // as [Revealed] gives it
	Weight     int64
	Hot        bool // by its weight, even if it is parked or withheld

	Parked   bool
	Withheld Reason    // empty if it is not
	Inferred Inference // empty if it was measured

	// Recorded holds the edges that its samples were recorded as.
	Recorded []edges.Edge
}

// Optimized reports whether the compiler takes the call for a hot one.
func (c Call) Optimized() bool { return c.Hot && !c.Parked && c.Withheld == "" }

// Calls returns the edges of any profile, by caller, line and callee.
func Calls(p *profile.Profile) []Call {
	all := edges.Of(p)
	hot, parkedWeight, refreshed := all.Hot(), parked(p), ReadState(p) != nil
	calls := make(map[edges.Edge]Call, len(all))
	for _, s := range p.Sample {
		reasons := s.Label[WithheldLabel]
		edges.Walk(s, func(caller, callee edges.Frame) {
			written := edges.At(s, caller, callee)
			withheld := withheldReason(written, reasons)
			if withheld != "" && len(reasons) > 1 { // Versions 1 and 2 give only the first.
				reasons = reasons[1:]
			}
			if all[written] == 0 {
				return
			}
			c, seen := calls[written]
			if !seen {
				c = Call{Edge: Revealed(written), Weight: all[written], Hot: hot[written] > 0, Parked: parkedWeight[written] > 0, Withheld: withheld}
				c.Inferred = Inference(strings.Join(s.Label[InferredLabel], ""))
			}
			recorded := c.Edge
			if refreshed {
				recorded = recordedEdge(s, caller, callee)
			}
			if isRecorded(s) && !slices.Contains(c.Recorded, recorded) {
				c.Recorded = append(c.Recorded, recorded)
			}
			calls[written] = c
		})
	}
	return slices.SortedFunc(maps.Values(calls), func(a, b Call) int {
		return cmp.Or(cmp.Compare(a.Caller, b.Caller), cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Callee, b.Callee), cmp.Compare(a.Withheld, b.Withheld), cmp.Compare(a.Weight, b.Weight))
	})
}

// withheldReason says why an edge is hidden from the compiler, or returns "" if it is not.
// The reasons are the values of its sample's WithheldLabel that no outer edge has used up.
func withheldReason(written edges.Edge, reasons []string) Reason {
	switch {
	case strings.HasPrefix(written.Callee, linkname.BarredPrefix):
		return Barred
	case Revealed(written).Offset == written.Offset:
		return ""
	case len(reasons) == 0:
		return LargeCode
	}
	return Reason(reasons[0])
}

// recordedEdge returns an edge of a refreshed profile as it was recorded. A frame that was added keeps its name.
func recordedEdge(s *profile.Sample, caller, callee edges.Frame) edges.Edge {
	e := edges.At(s, caller, callee)
	if caller.Line >= 0 {
		l := s.Location[caller.Location].Line[caller.Line]
		o := decodeOrigin(l.Function)
		e.Caller, e.Offset = o.Name, int(recordedLine(l, o)-o.Start)
	}
	if callee.Line >= 0 {
		e.Callee = decodeOrigin(s.Location[callee.Location].Line[callee.Line].Function).Name
	}
	return Revealed(e)
}
