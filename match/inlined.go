package match

import (
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// fold returns the pair for frame i's callee if that was inlined by hand into
// frame i's function, and else nil.
func (c *carrier) fold(p *pair, i, depth int) *pair {
	callee := c.node(i + 1)
	if p.same || callee.passes() || callee.barred || compiler.MayInsert(p.n.name, callee.name) || c.m.MinQuality > Adjusted {
		return nil
	}
	inner := p.inlined(c.offset(i), callee)
	if inner.covered() {
		return inner
	}
	if i+2 >= len(c.stack) || c.stack[i+1].Line == 0 || callee.Func != nil && c.m.wraps(p.f, callee.Func) {
		return nil
	}
	s := inner.direct(c.offset(i+1), c.node(i+2))
	if s != nil && s.site != nil && (s.site.Kind == ssacfg.Static || s.site.Kind == ssacfg.Interface) || depth > 1 && c.fold(inner, i+1, depth-1) != nil {
		return inner
	}
	return nil
}

// dissolved returns the scope of a closure whose code is now plain code of the
// function around it, as when a loop no longer ranges over a function.
func (c *carrier) dissolved(n *node) (scope, bool) {
	if n.barred || n.old.Parent == nil || n.parent.Func == nil || n.parent.Func.Generic || c.m.MinQuality > Adjusted {
		return scope{}, false
	}
	outer, at := c.m.pair(n.parent, n.parent.Func), n.old.Start-n.parent.old.Start
	if outer.same {
		return scope{}, false
	}
	inner := outer.inlined(at, n)
	return scope{pair: inner, name: inner.f.Name, quality: min(n.parent.Quality, Adjusted)}, inner.covered()
}

// inlined aligns c with the lines that stand where the old function called it.
func (p *pair) inlined(offset int, c *node) *pair {
	return p.m.aligned(pairKey{n: c, f: p.f, within: p, offset: offset}, func() (open []*ssacfg.Line) {
		lo, hi, want := p.window(offset)
		mapped, _ := p.line(offset)
		for _, l := range p.around(want, maxSearched) {
			if lo <= l.Offset && l.Offset <= hi && (l == mapped || p.source(l) == nil) {
				open = append(open, l)
			}
		}
		return open
	})
}

// covered reports whether most of the old lines were found.
func (p *pair) covered() bool {
	found := 0
	for i, j := range p.to {
		if j >= 0 && p.sure[i] {
			found++
		}
	}
	// The first and last line of a function are its signature and its brace.
	return sameScheme(p.n.old, p.f) && found > 0 && 2*found >= len(p.to)-2
}
