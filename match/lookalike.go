package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// Getters and generated code come in families whose members differ in a field
// or a constant. When one member goes and another comes, they look like an
// edited rename. The other members give that away: they are just as near.

// familyMargin is how much less like the old function than the candidate a
// sibling can be, and still show that likeness to mean nothing.
const familyMargin = 0.25

// suspect reports whether only a likeness of bodies and names speaks for c.
func suspect(n *node, c Candidate) bool {
	return c.Body >= 0 && c.Body < 1 && c.Graph < strongGraph && n.parent == nil && c.Func.Parent == nil && ssacfg.KeyOf(c.Func.Name) != n.key
}

// siblings returns the functions whose names sort next to f's and that were there before.
func (m *matcher) siblings(f *ssacfg.Func) (found []*ssacfg.Func) {
	const reach = 3
	all := m.index.packages[linkname.Package(f.Name)]
	at, _ := slices.BinarySearchFunc(all, f, byName)
	for _, other := range all[max(0, at-reach):min(len(all), at+reach+1)] {
		if other != f && !m.recent(other) && 2*abs(other.Span-f.Span) <= f.Span {
			found = append(found, other)
		}
	}
	return found
}

func (m *matcher) modelSiblings(suits []suit) {
	var funcs []*ssacfg.Func
	for _, s := range suits {
		if best := s.candidates[0]; suspect(s.n, best) && best.Body >= weakBody {
			funcs = append(funcs, m.siblings(best.Func)...)
		}
	}
	m.Model(funcs)
}

// lookAlike reports whether c is just another member of n's family.
func (m *matcher) lookAlike(n *node, c Candidate) bool {
	return suspect(n, c) && slices.ContainsFunc(m.siblings(c.Func), func(sibling *ssacfg.Func) bool {
		if sibling.Loose == c.Func.Loose && sibling.Call == c.Func.Call {
			return true
		}
		return m.bodySimilarity(n, sibling) >= max(fairBody, c.Body-familyMargin)
	})
}
