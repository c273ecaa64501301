package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A helper is a function that code may have been extracted into.
type helper struct {
	f     *ssacfg.Func
	via   []hop // the calls that lead to it
	depth int   // 1 for a function that the pair's own calls
}

// findHelpers lists what the pair's function reaches through calls that it did
// not make before, once for each such call.
func (p *pair) findHelpers() []*helper {
	if p.helpers != nil {
		return p.helpers
	}
	found := []*helper{}
	visit := func(from *helper, lines []*ssacfg.Line) {
		for _, l := range lines {
			for _, s := range l.Sites {
				if s.Deferred || len(found) >= maxListed {
					continue
				}
				for _, h := range p.m.reached(from, s) {
					// A call that the old code made too matters only if it leads to a new closure.
					oldCall := from.depth == 0 && !p.novel(l, s) && !p.redirected(l, s)
					if oldCall && (h.f.Parent == nil || !p.m.isNew(h.f)) {
						continue
					}
					if h.f.Lines != nil && !slices.ContainsFunc(h.via, func(v hop) bool { return v.f == h.f }) {
						found = append(found, h)
					}
				}
			}
		}
	}
	visit(&helper{f: p.f}, p.lines)
	for i := 0; i < len(found); i++ {
		if h := found[i]; h.depth < maxDepth && p.m.isNew(h.f) {
			visit(h, h.f.Lines)
		}
	}
	p.helpers = found
	return found
}

// redirected reports whether s, on l, has the name of a sampled call of its old line, but goes to a new function.
func (p *pair) redirected(l *ssacfg.Line, s *ssacfg.Site) bool {
	old, f := p.oldLine(l), p.m.callee(s)
	return old != nil && f != nil && p.m.isNew(f) && slices.ContainsFunc(p.n.calls[old.Offset], func(c *node) bool { return c.key == s.Key })
}

// reached returns the functions whose code runs because of the call s in from.
func (m *matcher) reached(from *helper, s *ssacfg.Site) (found []*helper) {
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
		for _, f := range slices.Concat([]*ssacfg.Func{callee}, callee.Closures) {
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

// modelHelpers models, in a few batches, the functions that are called near
// the sampled calls that did not stay on their lines.
func (m *matcher) modelHelpers() {
	seen := map[*ssacfg.Func]bool{}
	var batch []*ssacfg.Func
	add := func(f *ssacfg.Func) {
		if f != nil && !seen[f] {
			seen[f], batch = true, append(batch, f)
		}
	}
	for _, n := range m.all {
		if n.Func == nil || n.calls == nil || n.settled {
			continue
		}
		p := m.pair(n, n.Func)
		for _, old := range n.old.Lines {
			if !slices.ContainsFunc(n.calls[old.Offset], func(c *node) bool { return !p.stays(old.Offset, c) }) {
				continue
			}
			lo, hi, want := p.window(old.Offset)
			for _, l := range p.around(want, maxScanned) {
				for _, s := range l.Sites {
					if lo-maxAside <= l.Offset && l.Offset <= hi+maxAside && (p.novel(l, s) || l.Offset == want) {
						add(m.callee(s))
						for _, c := range n.calls[old.Offset] {
							add(m.variantAt(s, c))
						}
					}
				}
			}
		}
	}
	for depth := 1; len(batch) > 0; depth++ {
		level := batch
		m.Model(level)
		batch = nil
		for _, f := range level {
			if depth == maxDepth || !m.isNew(f) || len(m.callsOf(f)) > maxAlike {
				continue
			}
			for _, l := range f.Lines {
				for _, s := range l.Sites {
					if g := m.callee(s); g != nil && m.isNew(g) && samePackage(f, g) {
						add(g)
					}
				}
			}
		}
	}
}

// stays reports whether a call needs no more than its line to be placed.
func (p *pair) stays(offset int, c *node) bool {
	l, _ := p.line(offset)
	if l == nil {
		return p.unspelled(offset, c) && !compiler.IsOperation(c.name) && !sameScheme(p.n.old, p.f)
	}
	_, fit := p.m.bestSite(l, c)
	return fit > 0 || (p.unspelled(offset, c) && !compiler.IsOperation(c.name) && !compiler.RunsDefers(c.name))
}

func samePackage(f, g *ssacfg.Func) bool { return linkname.Package(f.Name) == linkname.Package(g.Name) }
