package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// matchUnchangedClosures pairs the closures that are where they were, and what
// they were, in a function that is unchanged.
func (m *matcher) matchUnchangedClosures() {
	for _, n := range m.all {
		if !n.pending() || n.old.Parent == nil || n.parent.Func == nil {
			continue
		}
		was, is := n.old.Parent, n.parent.Func
		i := slices.Index(was.Closures, n.old)
		if !unchanged(was, is) || i < 0 || len(was.Closures) != len(is.Closures) || !unchanged(n.old, is.Closures[i]) {
			continue
		}
		quality := n.parent.Quality
		if is.Closures[i].Name != n.name {
			quality = min(quality, Adjusted)
		}
		m.accept(n, Candidate{Func: is.Closures[i], Score: 1, Body: 1, Name: 1, Graph: -1}, Position, quality)
	}
}

func unchanged(old, f *ssacfg.Func) bool {
	return old == f || old.Scheme == f.Scheme && old.Text != 0 && old.Text == f.Text
}

// proposeClosures offers the closures of the function that the parent became.
func proposeClosures(m *matcher, n *node) []*ssacfg.Func {
	outer := n.outermost()
	if outer == n || outer.Func == nil {
		return nil
	}
	var all []Candidate
	for f := range outer.Func.Outermost().All() {
		if f.Parent != nil && (m.claimed[f] == nil || n.old.Scheme == "") {
			all = append(all, Candidate{Func: f, Score: m.position(n, f)})
			if len(f.Outermost().Closures) <= maxScanned {
				all[len(all)-1].Score += max(0, m.bodySimilarity(n, f))
			}
		}
	}
	return bestOf(all)
}

func admitClosure(_ *matcher, _ *node, c Candidate) bool {
	return c.Name >= likeName && c.plausibleBody() || c.Body >= fairBody
}

// sameParent is the position score of a closure that is only in the right function.
const sameParent = 0.3

// position says how well f's place among today's closures agrees with n's.
func (m *matcher) position(n *node, f *ssacfg.Func) float64 {
	parent, score := n.parent, 0.0
	if parent.Func == nil || f.Outermost() != parent.Func.Outermost() {
		return 0
	}
	if compiler.ClosureNumbers(n.name) == compiler.ClosureNumbers(f.Name) && !m.copied(n.name, n) {
		score = 0.5
		if n.old.Scheme != "" {
			score = 0.2 // real positions are at hand
		}
	}
	switch {
	case parent.old.Start == 0 || parent.Func.Start == 0: // not sampled, or a package's variables
		score = max(score, sameParent)
		samePlace := f.Start == n.old.Start
		if was := n.old.Parent; was != nil && len(was.Closures) == len(f.Parent.Closures) {
			// No closure has come or gone, so their order says more than their lines.
			samePlace = compiler.ClosureNumbers(n.old.Name) == compiler.ClosureNumbers(f.Name)
		}
		if samePlace {
			score += 0.5
		} else if len(f.Outermost().Closures) == 1 && f.Parent.Parent == nil {
			score += 0.25
		}
	default:
		_, _, want := m.pair(parent, parent.Func).window(n.old.Start - parent.old.Start)
		score += 0.8 / (1 + float64(abs(parent.Func.Start+want-f.Start))/2)
	}
	return min(1, max(score, sameParent))
}

func abs(n int) int { return max(n, -n) }
