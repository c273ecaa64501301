package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file deals with a call that has no place because the stack itself has another
// shape today, mostly since a function was inlined by hand.

// A reshaping is one explanation of why the call from frame i to frame i+1 has no place.
// If it holds, apply emits frame i, and returns the scope of frame i+1 and true.
type reshaping struct {
	name  string
	apply func(c *carrier, i int) (scope, bool)
}

var reshapings = []reshaping{
	{"inlined", (*carrier).inlinedByHand},
	{"merged-upward", (*carrier).mergedUpward},
	{"bypassed", (*carrier).bypassed},
}

// reshape tries the reshapings in order.
func (c *carrier) reshape(i int) (scope, bool) {
	for _, r := range reshapings {
		if off(r.name) || c.m.MinQuality > Adjusted {
			continue
		}
		if next, ok := r.apply(c, i); ok {
			return next, true
		}
	}
	return scope{}, false
}

// inlinedByHand finds the callee's code in its caller.
func (c *carrier) inlinedByHand(i int) (scope, bool) { return c.foldInto(i, i+1) }

// mergedUpward finds the callee's code in a caller further up, which no longer goes through the frames between.
func (c *carrier) mergedUpward(i int) (scope, bool) {
	if c.node(i+1).Func != nil {
		return scope{}, false
	}
	for host := i - 1; host >= max(0, i+1-maxDepth); host-- {
		if next, ok := c.foldInto(host, i+1); ok {
			return next, true
		}
	}
	return scope{}, false
}

// bypassed guesses that a func value which led to frame i now leads straight to its callee.
// That happens when a choice is no longer made at each call, but once, where the value is set.
func (c *carrier) bypassed(i int) (scope, bool) {
	callee := c.node(i + 1)
	if i == 0 || c.m.MinQuality > Guessed || callee.Func == nil {
		return scope{}, false
	}
	above := c.out[len(c.out)-1]
	if above.Added || above.Folded || above.Func == nil || above.Quality == Unmatched || above.Quality == Unchecked {
		return scope{}, false
	}
	s := c.step(i - 1)
	if s == nil || s.site == nil || s.site.Kind != ssacfg.Dynamic || s.site.Signature == 0 || s.site.Signature != c.m.codeOf(callee).Signature {
		return scope{}, false
	}
	c.out[len(c.out)-1].Folded = true
	above.From, above.Quality, above.Contextual = i, Guessed, true
	c.out = append(c.out, above)
	return c.enter(i+1, entrance{}), true
}

// foldInto looks for the code of one frame where the frame host made its call. If
// it is there, the frames from host down to that one become one.
func (c *carrier) foldInto(host, frame int) (scope, bool) {
	in := c.scopes[host]
	if in.unseen() || c.stack[host].Line == 0 {
		return scope{}, false
	}
	inner, quality := c.fold(in.pair, c.offset(host), frame, maxDepth)
	if inner == nil || quality < c.m.MinQuality || (frame > host+1 && quality < Adjusted && sameScheme(inner.n.old, inner.f)) {
		return scope{}, false
	}
	if frame == host+1 {
		quality = Adjusted // The callee's code stands exactly where the call was, which confirms it.
	}
	for len(c.out) > 0 && c.out[len(c.out)-1].From >= host {
		c.out = c.out[:len(c.out)-1]
	}
	for k := host; k < frame; k++ {
		c.emit(k, in, c.offset(host), Adjusted).Folded = true
	}
	in.pair, in.quality, in.contextual = inner, min(in.quality, quality), true
	return in, true
}

// fold returns the pair for a frame whose code stands in p's function, at the place of the
// call at an old offset. That is adjusted if its lines are there, and a guess if only its
// next call is. It returns nil if neither is.
func (c *carrier) fold(p *pair, offset, frame, depth int) (*pair, Quality) {
	n := c.node(frame)
	if p.same || n.passesThrough() || n.forbidden || compiler.MayInsert(c.node(frame-1).name, n.name) {
		return nil, Unmatched
	}
	if old := p.n.old.Line(offset); n.Func != nil && n.Func != p.f && old != nil && dispatches(old, n) {
		return nil, Unmatched // It is one of several methods that the line may call, and it is still there.
	}
	inner, found := p.absorbed(offset, n)
	if found {
		return inner, Adjusted
	}
	stillThere := n.Func != nil && c.m.wraps(p.f, n.Func)
	if frame+1 >= len(c.stack) || c.stack[frame].Line == 0 || stillThere {
		return nil, Unmatched
	}
	// The lines in the place of the call come first, and then any that are new.
	for _, lines := range []*pair{inner, p.merged(n)} {
		s := c.m.step(lines, c.offset(frame), c.node(frame+1))
		if s != nil && s.via == nil && s.site != nil && (s.site.Kind == ssacfg.Static || s.site.Kind == ssacfg.Interface) {
			return lines, Guessed
		}
	}
	if depth > 1 {
		if deeper, _ := c.fold(inner, c.offset(frame), frame+1, depth-1); deeper != nil {
			return inner, Guessed
		}
	}
	return nil, Unmatched
}

// dispatches reports whether an old line called n through an interface.
func dispatches(old *ssacfg.Line, n *node) bool {
	return slices.ContainsFunc(old.Sites, func(s *ssacfg.Site) bool { return s.Kind == ssacfg.Interface && s.Key == n.key })
}

// absorbed aligns n with the part of p's function that should have its code, if that
// has replaced the call at an old offset. It reports whether the code is there.
func (p *pair) absorbed(offset int, n *node) (inner *pair, found bool) {
	if n.Func == p.f && n != p.n {
		return p.m.pair(n, p.f), true
	}
	inner = p.inlined(offset, n)
	if !inner.covered() && n.Func == nil && p.m.sizeOf(n, p.f) >= substantial {
		// A function that is gone may have been mixed with its caller's other code.
		if mixed := p.merged(n); mixed.covered() {
			return mixed, true
		}
	}
	return inner, inner.covered()
}

// The next two rules are for stacks that start in the function that is gone, as those of a compact profile do.

// tracing is the name by which the evaluation command leaves out [carrier.traced].
const tracing = "traced"

// traced guesses the scope of a frame whose function has no match, when the frames above
// it do not show where its code went. It looks for that code in the function's old
// callers, and succeeds if all that it finds is in one function.
func (c *carrier) traced(n *node) (scope, bool) {
	if n.forbidden || n.old.Scheme == "" || c.m.MinQuality > Guessed || off(tracing) {
		return scope{}, false
	}
	var only *pair
	for _, call := range first(n.callers, maxCallers) {
		host := c.m.host(call.from, maxDepth)
		if host == nil || host.same {
			continue
		}
		if inner, found := host.absorbed(call.offset, n); found {
			if only != nil && only.f != inner.f {
				return scope{}, false
			}
			only = inner
		}
	}
	if only == nil || only.f.Generic {
		return scope{}, false
	}
	return scope{pair: only, name: only.f.Name, quality: Guessed, contextual: true}, true
}

// host aligns n with its match. If it has none but had one caller, it aligns n with the place of that call.
func (m *placer) host(n *node, depth int) *pair {
	if n.Func != nil {
		return m.pair(n, n.Func)
	}
	if len(n.callers) != 1 || depth == 1 {
		return nil
	}
	outer := m.host(n.callers[0].from, depth-1)
	if outer == nil || outer.same {
		return nil
	}
	return outer.inlined(n.callers[0].offset, n)
}

// dissolving is the name by which the evaluation command leaves out dissolved.
const dissolving = "dissolved"

// dissolved returns the scope of a closure whose code is now plain code of the
// function around it, as when a loop no longer ranges over a function.
func (c *carrier) dissolved(n *node) (scope, bool) {
	if n.forbidden || n.old.Parent == nil || n.parent.Func == nil || n.parent.Func.Generic || c.m.MinQuality > Adjusted || off(dissolving) {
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
	return p.m.aligned(pairKey{n: p.m.withOldBody(c), f: p.f, within: p, offset: offset}, func() (open []*ssacfg.Line) {
		lo, hi, want := p.window(offset)
		mapped, _ := p.line(offset)
		for _, l := range p.around(want, maxSearched+len(c.old.Lines)) {
			if lo <= l.Offset && l.Offset <= hi && (l == mapped || !p.kept(l)) {
				open = append(open, l)
			}
		}
		return open
	})
}

// merged aligns c with all the lines that the old function does not account for.
func (p *pair) merged(c *node) *pair {
	return p.m.aligned(pairKey{n: c, f: p.f, within: p, anywhere: true}, func() []*ssacfg.Line {
		return slices.DeleteFunc(slices.Clone(p.lines), p.kept)
	})
}

// kept reports whether one of today's lines is sure to come from the old function.
func (p *pair) kept(l *ssacfg.Line) bool {
	old := p.oldLine(l)
	return old != nil && (!sameScheme(p.n.old, p.f) || p.lineScore(old, l) >= tuned.Line.Sure || p.sameText(old, l))
}

// covered reports whether most of the old lines were found.
func (p *pair) covered() bool {
	found := 0
	for i, j := range p.to {
		if j >= 0 && p.sure[i] {
			found++
		}
	}
	const signatureAndBrace = 2
	return sameScheme(p.n.old, p.f) && found > 0 && isShare(found, tuned.Line.Covered, len(p.to)-signatureAndBrace)
}
