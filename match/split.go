package match

import (
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file holds the strategies for a call that now goes to another function than its
// callee's match: one of several that the callee was split into, or one that it was
// merged with. The same rules judge such a function as judge any other candidate.

// splitOnSameLine finds such a call on the line that the old line became.
func splitOnSameLine(r request) []place {
	if r.line == nil {
		return nil
	}
	if _, fit := r.m.bestSite(r.line, r.callee); fit >= tuned.Fit.Method {
		return nil
	}
	places := slices.DeleteFunc(r.variantsOn(r.line), func(pl place) bool { return pl.quality < Adjusted })
	for i := range places {
		places[i].near, places[i].alike = 1, 1
		if !r.sure {
			places[i].quality = Guessed
		}
	}
	return places
}

// splitNearby finds such a call among the new ones where the old line is expected.
func splitNearby(r request) []place {
	var places []place
	lo, hi, want := r.window(r.offset)
	near := r.near()
	for _, l := range r.around(want, maxAside) {
		if l != r.line && (l.Offset < lo || l.Offset > hi) {
			continue
		}
		for _, pl := range r.variantsOn(l) {
			if pl.callee != r.callee.Func && (l == r.line || r.novel(l, pl.site)) {
				pl.near = near(l.Offset)
				places = append(places, pl)
			}
		}
	}
	return places
}

// variantsOn returns the calls on l of functions that may have taken over from the callee.
func (r request) variantsOn(l *ssacfg.Line) []place {
	m, c := r.m, r.callee
	mergedWithCaller := c.Func == r.f && c != r.n
	if r.unspelled || c.Reason == Forced || mergedWithCaller {
		return nil
	}
	var places []place
	for _, s := range l.Sites {
		if s.Defers || !r.replaces(r.offset, c, s) || (s.Deferred && s.Key != c.key) {
			continue
		}
		f := m.variantAt(s, c)
		if f == nil || (f == r.f && c != r.n) {
			continue
		}
		e := m.weigh(c, f, known(tuned.Callers.Strong))
		e.oneSite = true
		hasBody := e.compared && e.fairBody()
		// A function that only passes the call on is found as a helper, unless an interface hides it.
		passesOn := s.Kind != ssacfg.Interface && c.Func != nil && f != c.Func && m.wraps(f, c.Func) && !hasBody
		verdict := judge(e).verdict
		if verdict < guess || passesOn || r.extractedInto(e) {
			continue
		}
		pl := r.at(r.f, l, s, tuned.Fit.Method*e.score)
		pl.callee, pl.quality, pl.claim = f, verdict.quality(), 0
		places = append(places, pl)
	}
	return places
}

// extractedInto reports whether a candidate for the callee has more of the caller's code
// than of the callee's. It is then a helper that was extracted from the caller.
func (r request) extractedInto(e evidence) bool {
	// In a recursion the caller is the callee, so comparing with their bodies says nothing. The names and the lengths decide.
	if c := r.callee; c == r.n {
		leftAsAdapter := isThin(r.f) && !isThin(c.old)
		return c.Func != nil && e.f != c.Func && e.f != r.f && (leftAsAdapter || e.name.below(tuned.Name.Same))
	}
	return e.compared && r.m.bodySimilarity(r.n, e.f).value > e.body.value
}

// variantAt returns the function that s would reach if it had replaced the call of c, or nil.
func (m *placer) variantAt(s *ssacfg.Site, c *node) *ssacfg.Func {
	if s.Kind != ssacfg.Interface || c.parent != nil {
		return m.callee(s)
	}
	// Through an interface, it is the method of that name on the callee's type.
	method := c.name
	for _, f := range []*ssacfg.Func{c.namesake, c.Func} {
		if f != nil && f.Parent == nil && receiver(f.Name) != "" {
			method = f.Name
		}
	}
	typ := strings.TrimSuffix(method, linkname.Bare(method))
	f := m.today.Func(typ + s.Callee)
	if f != nil && receiver(method) != "" && (m.newOrRenamed(f) || slices.Contains(m.renamedKeys[c.key], s.Key)) {
		return f
	}
	return nil
}

// wraps reports whether f calls g by name.
func (m *matcher) wraps(f, g *ssacfg.Func) bool {
	return slices.ContainsFunc(m.callsIn(f).byKey[ssacfg.KeyOf(g.Name)], func(s *ssacfg.Site) bool { return m.callee(s) == g })
}

// leadsTo reports whether f gets to g by at most depth calls, through nothing but new adapters.
func (m *matcher) leadsTo(f, g *ssacfg.Func, depth int) bool {
	return slices.ContainsFunc(first(m.callsIn(f).distinct, maxScanned), func(s *ssacfg.Site) bool {
		next := m.callee(s)
		return next == g || (depth > 1 && next != nil && isThin(next) && m.newOrRenamed(next) && m.leadsTo(next, g, depth-1))
	}) || m.wraps(f, g)
}
