package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A helper is a function that code may have been extracted into.
type helper struct {
	f     *ssacfg.Func
	via   []hop // the calls that lead to it
	depth int   // 1 for a function that the pair's own calls
}

// findHelpers lists what a pair's function reaches through calls that it did
// not make before, once for each such call.
func (m *placer) findHelpers(p *pair) []*helper {
	found, known := m.helpers[p]
	if known {
		return found
	}
	var level []*helper
	for _, l := range p.lines {
		for _, s := range l.Sites {
			// A call that the old code made too matters only if it leads to a new closure.
			oldCall := !p.novel(l, s) && !p.redirected(l, s)
			level = append(level, slices.DeleteFunc(m.reached(&helper{f: p.f}, s), func(h *helper) bool {
				return oldCall && (h.f.Parent == nil || !m.isNew(h.f))
			})...)
		}
	}
	for len(level) > 0 {
		level = first(level, maxListed-len(found))
		m.prefetch(functionsOf(level))
		var next []*helper
		for _, h := range level {
			if m.body(h.f).Lines == nil || slices.ContainsFunc(h.via, func(v hop) bool { return v.f == h.f }) {
				continue
			}
			found = append(found, h)
			if h.depth == maxDepth || !m.isNew(h.f) {
				continue
			}
			// Code is extracted within its package, so further on only that is followed.
			for s := range h.f.Sites() {
				next = append(next, slices.DeleteFunc(m.reached(h, s), func(g *helper) bool { return !samePackage(g.f, h.f) })...)
			}
		}
		level = next
	}
	m.helpers[p] = found
	return found
}

func functionsOf(helpers []*helper) []*ssacfg.Func {
	funcs := make([]*ssacfg.Func, len(helpers))
	for i, h := range helpers {
		funcs[i] = h.f
	}
	return funcs
}

// redirected reports whether s, on l, has the name of a sampled call of its old line, but goes to a new function.
func (p *pair) redirected(l *ssacfg.Line, s *ssacfg.Site) bool {
	old, f := p.oldLine(l), p.m.callee(s)
	return old != nil && f != nil && p.m.isNew(f) && slices.ContainsFunc(p.n.calls[old.Offset], func(c *node) bool { return c.key == s.Key })
}

// reached returns the functions whose code runs because of the call s in from.
func (m *placer) reached(from *helper, s *ssacfg.Site) (found []*helper) {
	if s.Deferred {
		return nil
	}
	add := func(f *ssacfg.Func, hops ...hop) {
		found = append(found, &helper{f: f, via: slices.Concat(from.via, hops), depth: from.depth + 1})
	}
	here := hop{f: from.f, offset: s.Offset, site: s}
	callee := m.callee(s)
	if callee != nil && (!callee.Generic || s.TypeArgs != nil) {
		add(callee, here)
	}
	if s.Kind == ssacfg.Dynamic && s.Body == nil && s.Signature != 0 {
		for _, closure := range first(from.f.Outermost().Closures, maxListed) {
			if closure.Signature == s.Signature && m.isNew(closure) {
				add(closure, here)
			}
		}
	}
	if s.Body == nil || !m.isNew(s.Body) {
		return found
	}
	// A loop body or a callback is called by the callee, or by the iterator that the callee returns.
	if callee != nil && (!callee.Generic || s.TypeArgs != nil) {
		for _, f := range slices.Concat([]*ssacfg.Func{callee}, m.body(callee).Closures) {
			if yield := firstDynamicCall(f); yield != nil {
				add(s.Body, here, hop{f: f, offset: yield.Offset})
				return found
			}
		}
	}
	// The loop's own call of an iterator follows the call that made the iterator.
	sites := from.f.Line(s.Offset).Sites
	if first := slices.IndexFunc(sites, func(o *ssacfg.Site) bool { return o.Body == s.Body }); sites[first] == s {
		add(s.Body, hop{f: from.f, offset: s.Offset, parked: true})
	}
	return found
}

func firstDynamicCall(f *ssacfg.Func) *ssacfg.Site {
	for _, l := range f.Lines {
		for _, s := range l.Sites {
			if s.Kind == ssacfg.Dynamic && !s.Deferred {
				return s
			}
		}
	}
	return nil
}

func samePackage(f, g *ssacfg.Func) bool { return linkname.Package(f.Name) == linkname.Package(g.Name) }
