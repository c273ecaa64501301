package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// Getters and generated code come in families whose members differ in a field
// or a constant. When one member goes and another comes, they look like an
// edited rename. What gives that away is that the members which stayed
// resemble the old function just as much as the new one does.

// restsOnLikeness reports whether only a likeness of bodies and names speaks for a candidate.
func restsOnLikeness(n *node, e evidence) bool {
	edited := e.body.atLeast(tuned.Body.Weak) && e.body.below(1)
	return edited && !e.calledInItsPlace() && !e.closure && e.f.Parent == nil && ssacfg.KeyOf(e.f.Name) != n.key && e.name.below(tuned.Name.Same)
}

// siblings returns the functions of about f's length whose names sort next to f's, and that were there before.
func (m *pairer) siblings(f *ssacfg.Func) (found []*ssacfg.Func) {
	all := m.index.packages[linkname.Package(f.Name)]
	at, _ := slices.BinarySearchFunc(all, f, byName)
	for _, other := range all[max(0, at-maxSiblings):min(len(all), at+maxSiblings+1)] {
		was := m.claimed[other]
		keptName := was != nil && linkname.Bare(was.name) == linkname.Bare(other.Name)
		if other != f && (keptName || !m.newOrRenamed(other)) && float64(abs(other.Span-f.Span)) <= tuned.Body.FamilyLength*float64(f.Span) {
			found = append(found, other)
		}
	}
	return found
}

// ofFamily reports whether a candidate is just another member of n's family.
func (m *pairer) ofFamily(n *node, e evidence) bool {
	return restsOnLikeness(n, e) && slices.ContainsFunc(m.siblings(e.f), func(sibling *ssacfg.Func) bool {
		if m.body(sibling).Loose == e.f.Loose && sibling.Call == e.f.Call {
			return true
		}
		return m.bodySimilarity(n, sibling).atLeast(max(tuned.Body.Fair, e.body.value-tuned.Body.Family))
	})
}

// prefetchFamilies reads the functions that ofFamily is about to compare with the best candidates.
func (m *pairer) prefetchFamilies(shortlists []shortlist) {
	var funcs []*ssacfg.Func
	for _, s := range shortlists {
		if best := s.candidates[0]; restsOnLikeness(s.n, best) {
			funcs = append(funcs, m.siblings(best.f)...)
		}
	}
	m.prefetch(funcs)
}
