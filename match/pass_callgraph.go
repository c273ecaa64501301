package match

import (
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// maxCallers bounds the callers that are asked about one function.
const maxCallers = 24

// proposeCallGraph finds what n's callers call in its place, and the new
// functions that call what n called.
func proposeCallGraph(m *matcher, n *node) []*ssacfg.Func {
	var all []Candidate
	votes := m.callersCall(n).votes
	for _, f := range slices.SortedFunc(maps.Keys(votes), byName) {
		all = append(all, Candidate{Func: f, Score: votes[f] + m.nameSimilarity(n, f)})
	}
	found := bestOf(all)
	for _, c := range n.callees[:min(len(n.callees), maxCallers)] {
		if callers := m.index.byCallee[c.newKey]; c.Func != nil && len(callers) <= maxCandidates {
			for _, f := range callers {
				if m.fresh(f) && !slices.Contains(found, f) && len(found) < 2*maxCandidates {
					found = append(found, f)
				}
			}
		}
	}
	return found
}

func admitCallGraph(_ *matcher, _ *node, c Candidate) bool {
	switch {
	case c.Body < 0:
		return c.Graph >= sureGraph || c.Graph >= someGraph && c.Name >= likeName
	case c.Graph >= strongGraph:
		return c.Body >= weakBody || c.Name >= sameBareName
	}
	return c.Graph >= someGraph && c.Body >= fairBody
}

// merged reports whether the evidence is enough to give a function to several
// old ones, or to one whose work an existing function has taken over.
func (m *matcher) merged(n *node, c Candidate) bool {
	return c.Graph >= strongGraph && (c.Body >= fairBody && (m.substantial(n) || m.recent(c.Func)) || c.Name >= sameBareName && c.plausibleBody())
}
