package plan

import (
	"context"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
)

// nest proposes the keys under which the compiler looks for hot calls, and which
// no recording has. It looks up a call inside an inlined body by the host's name,
// and by the call's line less the host's start line. And it knows a host with
// //go:linkname by its declared name, where the runtime records the linked one,
// and a barred host by its real name.
//
// Each proposal has the weight of the samples that show the call on behalf of the host.
func nest(ctx context.Context, d draft.Draft) draft.Draft {
	s := newSurvey(ctx, d)
	var found []draft.Inferred
	for _, host := range s.sortedHosts() {
		found = append(found, s.missingKeys(host)...)
	}
	return propose(d, found)
}

// missingKeys returns a proposal for each sampled call that the compiler would
// inline into a host if its key were hot.
func (s *survey) missingKeys(host inliner.Instance) []draft.Inferred {
	// A key has no file in it, so calls in different bodies may share one. A key collides
	// if making it hot would also inline a call that was never sampled.
	collides := map[int]bool{}
	tree := s.Expand(host, func(n *inliner.Node) bool {
		if s.Hot(keyOf(host, n)) || s.weight(host, n) > 0 {
			return true
		}
		collides[n.Key] = collides[n.Key] || !s.lineSampled(host, n)
		return false
	})
	// The linker limits the frame of a function without a stack check, and fails if that is too large.
	if tree == nil || tree.Body.NoSplit {
		return nil
	}
	var found []draft.Inferred
	seen := map[edges.Edge]bool{}
	for n := range tree.All() {
		e := edges.Edge{Caller: host.Name, Offset: n.Key, Callee: n.Name}
		ownLine := n.Parent == tree
		misleads := !ownLine && (collides[n.Key] || hasIndirectCall(host.Func.Line(n.Key)))
		if n.NeedsHeat && !s.Hot(e.Site()) && !misleads && !seen[e] {
			seen[e] = true
			found = append(found, draft.Inferred{Edge: e, From: host.Func, To: n.Func, Weight: s.weight(host, n), By: recording.Nested})
		}
	}
	return found
}

// lineSampled reports whether some call on the same line of the same body as n was sampled on behalf of the host.
func (s *survey) lineSampled(host inliner.Instance, n *inliner.Node) bool {
	for _, call := range s.Calls(n.Parent.Instance) {
		if call.Offset == n.Call.Offset && s.weights[nestedCall{host.Name, callEdge(n.Parent.Instance, call)}] > 0 {
			return true
		}
	}
	return false
}
