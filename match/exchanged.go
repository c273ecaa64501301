package match

import (
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file follows two functions that have exchanged their names. Neither name is new,
// so no pass would propose it. The bodies count before the names.

// An exchange is the suspicion that the body of n is now in f, and that n's namesake has the body which f had.
type exchange struct {
	n      *node
	f, was *ssacfg.Func // today and as it was profiled
}

// matchExchanged matches a function with the one that has its body, if its namesake has that one's.
func (m *pairer) matchExchanged() {
	m.modelMatched()
	suspected := m.suspectedExchanges()
	var funcs []*ssacfg.Func
	for _, x := range suspected {
		funcs = append(funcs, x.f, x.was)
	}
	m.prefetch(funcs)
	for _, x := range suspected {
		n := x.n
		// If the namesake is an adapter, the body has gone to the function that it calls.
		if !n.seated || m.body(x.was).Lines == nil || m.isAdapter(n.Func) {
			continue
		}
		e := m.weigh(n, x.f, unknown)
		if !clearlyMore(e.body.value, m.bodySimilarity(n, n.Func).value) || !clearlyMore(textSimilarity(x.was, n.Func), textSimilarity(x.was, x.f)) {
			continue
		}
		for _, name := range []string{n.name, x.was.Name, n.Func.Name, x.f.Name} {
			m.exchanged[name] = true
		}
		if m.claimed[n.Func] == n {
			delete(m.claimed, n.Func)
		}
		m.unseat(n)
		m.accept(n, e.candidate(), Exchanged, Adjusted)
		m.claimed[x.f] = n
	}
}

// suspectedExchanges pairs each edited function with the edited ones of its package and receiver that may have its body.
func (m *pairer) suspectedExchanges() []exchange {
	var suspected []exchange
	for _, n := range m.all {
		if !n.seated || (!n.sampled && !n.encloses) || !sameScheme(n.old, n.Func) || unchanged(n.old, n.Func) || off(Exchanged) {
			continue
		}
		for _, f := range m.packageOf(n.Func) {
			if f == n.Func || receiver(f.Name) != receiver(n.Func.Name) {
				continue
			}
			// Their package or their type may have another name too.
			was := m.Edited(strings.TrimSuffix(n.name, linkname.Bare(n.name)) + linkname.Bare(f.Name))
			if was != nil && lengthsSuggestExchange(n.old, was, n.Func, f) {
				suspected = append(suspected, exchange{n, f, was})
			}
		}
	}
	return suspected
}

// clearlyMore reports whether a function that has one share of an old body has a better claim to that than a namesake with another.
func clearlyMore(share, namesakes float64) bool {
	return (share >= tuned.Body.Strong && share > namesakes) || (share >= tuned.Body.Fair && share-namesakes >= tuned.Body.Takeover)
}

// lengthsSuggestExchange reports whether two old functions are nearer in length to each other's namesakes
// than to their own, or all are of one length. That rules out most functions before any is read.
func lengthsSuggestExchange(oldA, oldB, a, b *ssacfg.Func) bool {
	crossed := abs(oldA.Span-b.Span) + abs(oldB.Span-a.Span)
	return crossed == 0 || crossed < abs(oldA.Span-a.Span)+abs(oldB.Span-b.Span)
}

// tieExchangedCalls ties the lines that call exchanged functions, in their order. If a called f and then g, it now
// calls g and then f, and matching by text would wrongly conclude that the two lines have changed places.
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
