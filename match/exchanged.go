package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file follows two functions that have exchanged their names. Neither name is new,
// so no pass would propose it. The bodies count before the names.

// matchExchanged matches a function with the one that has its body, if its namesake has that one's.
func (m *pairer) matchExchanged() {
	for _, n := range m.all {
		if !n.seated || (!n.sampled && !n.encloses) || !sameScheme(n.old, n.Func) || unchanged(n.old, n.Func) || off(Exchanged) {
			continue
		}
		kept := m.bodySimilarity(n, n.Func)
		for _, f := range m.packageOf(n.Func) {
			was := m.Edited(f.Name)
			if f == n.Func || was == nil || receiver(f.Name) != receiver(n.Func.Name) || !lengthsSuggestExchange(n.old, was, n.Func, f) {
				continue
			}
			m.Model([]*ssacfg.Func{was, f})
			e := m.weigh(n, f, unknown)
			if !e.strongBody() || e.body.value <= kept.value || was.Lines == nil {
				continue
			}
			if taken := textSimilarity(was, n.Func); taken >= tuned.Body.Strong && taken > textSimilarity(was, f) {
				m.exchanged[n.Func.Name], m.exchanged[f.Name] = true, true
				if m.claimed[n.Func] == n {
					delete(m.claimed, n.Func)
				}
				m.unseat(n)
				m.accept(n, e.candidate(), Exchanged, Adjusted)
				m.claimed[f] = n
				break
			}
		}
	}
}

// lengthsSuggestExchange reports whether two old functions are nearer in length to each other's namesakes
// than to their own, or all are of one length. That rules out most functions before any is read.
func lengthsSuggestExchange(oldA, oldB, a, b *ssacfg.Func) bool {
	crossed := abs(oldA.Span-b.Span) + abs(oldB.Span-a.Span)
	return crossed == 0 || crossed < abs(oldA.Span-a.Span)+abs(oldB.Span-b.Span)
}

// tieExchangedCalls ties the calls of such functions in their order. By their text they would seem to have changed places.
func (p *pair) tieExchangedCalls() {
	calling := func(lines []*ssacfg.Line) (indexes []int) {
		for i, l := range lines {
			if slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool { return s.Kind == ssacfg.Static && p.m.exchanged[s.Callee] }) {
				indexes = append(indexes, i)
			}
		}
		return indexes
	}
	if olds, news := calling(p.n.old.Lines), calling(p.lines); len(olds) == len(news) {
		p.exchangesTied = true
		for k, i := range olds {
			p.tie(i, news[k], true)
		}
	}
}

// followsOldName reports whether a place gives the call to the function that has taken its callee's
// name, with nothing but the line's text to speak for that.
func (r request) followsOldName(pl place) bool {
	c := r.callee
	return c.Reason == Exchanged && pl.callee == c.namesake && !r.same && !r.exchangesTied
}
