package match

import (
	"cmp"
	"slices"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A suit is a node with its candidates, best first.
type suit struct {
	n          *node
	candidates []Candidate
	proposed   map[*ssacfg.Func][]*pass
}

// round makes the matches that are clear now, and reports whether there were any.
func (m *matcher) round() bool {
	clear(m.pairs)
	m.index.widen()
	suits := m.gather()
	m.modelSiblings(suits)
	rivals := map[*ssacfg.Func][]float64{}
	for _, s := range suits {
		for _, c := range s.candidates {
			rivals[c.Func] = append(rivals[c.Func], c.Score)
		}
	}
	for _, scores := range rivals {
		slices.SortFunc(scores, func(a, b float64) int { return cmp.Compare(b, a) })
	}

	type decision struct {
		suit
		reason Reason
	}
	var decided []decision
	for _, s := range suits {
		best := s.candidates[0]
		s.n.RunnerUp = best
		if len(s.candidates) > 1 && best.Score-s.candidates[1].Score < margin {
			continue
		}
		scores := rivals[best.Func]
		alone := best.Score == scores[0] && (len(scores) == 1 || scores[0]-scores[1] >= margin)
		if !alone || !m.fresh(best.Func) {
			if m.merged(s.n, best) && slices.ContainsFunc(s.proposed[best.Func], func(p *pass) bool { return p.reason == CallGraph }) {
				decided = append(decided, decision{s, CallGraph})
			}
			continue
		}
		if m.lookAlike(s.n, best) {
			continue
		}
		for _, p := range s.proposed[best.Func] {
			if p.admit(m, s.n, best) {
				decided = append(decided, decision{s, p.reason})
				break
			}
		}
	}
	for _, d := range decided {
		m.accept(d.n, d.candidates[0], d.reason, grade(d.n, d.candidates[0], d.reason))
		if d.n.RunnerUp = (Candidate{}); len(d.candidates) > 1 {
			d.n.RunnerUp = d.candidates[1]
		}
	}
	return len(decided) > 0
}

// grade returns the quality of a match. It takes two kinds of evidence, or a
// body that was really compared, to be more than a guess.
func grade(n *node, c Candidate, why Reason) Quality {
	body := c.Body >= fairBody && (sameScheme(n.old, c.Func) || len(n.callees) >= minCallNames || c.Graph >= someGraph || why == Position)
	place := c.Graph >= strongGraph && c.Name >= sameBareName || c.Body < 0 && c.Name >= likeName && (c.Graph >= strongGraph || why == Position)
	switch {
	case c.Score < strongScore || !body && !place:
		return Guessed
	case why == Position && c.Func.Name == n.name:
		return Precise
	}
	return Adjusted
}

// gather collects and scores every pass's candidates for the open nodes.
func (m *matcher) gather() []suit {
	var suits []suit
	var unmodelled []*ssacfg.Func
	for _, n := range m.all {
		if !m.sought(n) {
			continue
		}
		s := suit{n: n, proposed: map[*ssacfg.Func][]*pass{}}
		for i := range passes {
			p := &passes[i]
			if off(p.reason) {
				continue
			}
			for _, f := range p.propose(m, n) {
				if !m.mayMove(n, f) {
					continue
				}
				if s.proposed[f] == nil {
					s.candidates = append(s.candidates, Candidate{Func: f})
					if f.Lines == nil {
						unmodelled = append(unmodelled, f)
					}
				}
				s.proposed[f] = append(s.proposed[f], p)
			}
		}
		if s.candidates != nil {
			suits = append(suits, s)
		}
	}
	m.Model(unmodelled)
	for _, s := range suits {
		sites := m.callersCall(s.n)
		for i, c := range s.candidates {
			s.candidates[i] = m.weigh(s.n, c.Func, sites)
		}
		slices.SortFunc(s.candidates, func(a, b Candidate) int {
			return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Func.Name, b.Func.Name))
		})
	}
	return suits
}
