package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A step says where one sampled call is made today.
type step struct {
	via     []hop // the calls that lead from the pair's function to the one that makes it
	hop           // the call itself
	callee  *ssacfg.Func
	quality Quality
	also    []int // other offsets at which the call was duplicated
}

// A hop is a place in one of today's functions.
type hop struct {
	f      *ssacfg.Func
	offset int
	site   *ssacfg.Site // nil if the call is not one that the model shows
	parked bool         // the way on from here is unknown
}

type stepKey struct {
	offset int
	callee *node
}

// step places the call of c at an old offset, or returns nil.
func (p *pair) step(offset int, c *node) *step {
	key := stepKey{offset, c}
	s, ok := p.steps[key]
	if !ok {
		if s = p.direct(offset, c); s == nil && !c.barred {
			s = p.search(offset, c)
		}
		if p.steps == nil {
			p.steps = map[stepKey]*step{}
		}
		p.steps[key] = s
	}
	return s
}

// unspelled reports whether the old call of c is one that only its line can place.
func (p *pair) unspelled(offset int, c *node) bool {
	if c.passes() && !compiler.InRuntime(c.name) {
		return true
	}
	old := p.n.old.Line(offset)
	return (compiler.MayInsert(p.n.name, c.name) || c.passes()) &&
		(old == nil || !slices.ContainsFunc(old.Sites, func(s *ssacfg.Site) bool { return s.Kind == ssacfg.Static && s.Key == c.key }))
}

// direct places a call on the line that its old line became.
func (p *pair) direct(offset int, c *node) *step {
	l, sure := p.line(offset)
	s := &step{hop: hop{f: p.f, offset: offset}, callee: c.Func, quality: Precise}
	if p.n.settled && p.same && (c.Func != nil || c.passes()) {
		if l != nil {
			s.site, _ = p.m.bestSite(l, c)
		}
		return s
	}
	if l == nil {
		if (p.same || p.whole && offset == 0) && p.unspelled(offset, c) {
			return s
		}
		return nil
	}
	if s.offset = l.Offset; !sure {
		s.quality = Guessed
	}
	var level float64
	s.site, level = p.m.bestSite(l, c)
	if level < methodFit && !p.unspelled(offset, c) {
		if site, f, quality := p.variant(offset, l, c); f != nil {
			s.site, s.callee, s.quality = site, f, min(s.quality, quality)
			return s
		}
	}
	old := p.n.old.Line(offset)
	switch {
	case p.unspelled(offset, c):
		if old != nil && level == 0 && !p.same && p.lostOperation(old, c) {
			return nil
		}
	case level == 0:
		// Where nothing changed, a call that fitted then still does, even if by a way that the model does not show.
		if !p.same || c.Func == nil || c.Func.Name != c.name && c.Func.Symbol != c.name || old != nil && p.named(old, c) {
			return nil
		}
	case level < methodFit && old != nil && p.named(old, c) && s.site.Kind == ssacfg.Dynamic && !p.novel(l, s.site):
		return nil // the call by name is gone, and this one was there beside it
	}
	if !p.same && p.unforeseeable(offset, s, c) {
		s.quality = Guessed
	}
	s.also = p.duplicates(offset, l, c)
	return s
}

// unforeseeable reports whether, in an edited function, it is up to the
// compiler whether a call is still made where it was placed.
func (p *pair) unforeseeable(offset int, s *step, c *node) bool {
	if s.site != nil && s.site.Deferred {
		return true
	}
	if !p.unspelled(offset, c) || p.f.Scheme != ssacfg.SourceScheme || compiler.Interrupts(c.name) {
		return false
	}
	old, l := p.n.old.Line(offset), s.f.Line(s.offset)
	return compiler.DependsOnAnalysis(c.name) ||
		s.site == nil && old != nil && l != nil && sameScheme(p.n.old, p.f) && !p.sameText(old, l)
}

// named reports whether the old line called c by name.
func (p *pair) named(old *ssacfg.Line, c *node) bool {
	return slices.ContainsFunc(old.Sites, func(s *ssacfg.Site) bool { return s.Key == c.key })
}

// lostOperation reports whether the old line had a map or slice operation, or a
// deferred call, that accounts for the call of c. The caller knows that today's has none.
func (p *pair) lostOperation(old *ssacfg.Line, c *node) bool {
	if compiler.RunsDefers(c.name) {
		return true // Only a line that runs deferred calls makes this one, though an excerpt does not show them.
	}
	return compiler.IsOperation(c.name) && slices.ContainsFunc(old.Sites, func(s *ssacfg.Site) bool { return p.m.fit(s, c) == insertedFit })
}

// variant finds a call on l of a function that has taken over from c at this
// place: one of several that c was split into, or one that it was merged with.
func (p *pair) variant(offset int, l *ssacfg.Line, c *node) (site *ssacfg.Site, found *ssacfg.Func, quality Quality) {
	if c.barred || c.Reason == Forced {
		return nil, nil, Unmatched
	}
	best := 0.0
	for _, s := range l.Sites {
		f := p.m.callee(s)
		if f == nil || f == p.f && c != p.n || !p.replaces(offset, c, s) || s.Deferred && s.Key != c.key {
			continue
		}
		if c.Func != nil && linkname.Bare(f.Name) != linkname.Bare(c.name) && p.m.wraps(f, c.Func) {
			continue // the call goes through it
		}
		body, name := p.m.bodySimilarity(c, f), p.m.nameSimilarity(c, f)
		if !p.m.recent(f) && !p.m.substantial(c) { // one-liners are alike by chance
			body = min(body, weakBody)
		}
		if score := max(body, 0) + name; score > best && (body >= fairBody || name >= sameBareName || name >= likeName && (body < 0 || body >= weakBody)) {
			site, found, best, quality = s, f, score, Guessed
			if body >= fairBody {
				quality = Adjusted
			}
		}
	}
	return site, found, quality
}

// wraps reports whether f calls g by name.
func (m *matcher) wraps(f, g *ssacfg.Func) bool {
	return slices.ContainsFunc(f.Lines, func(l *ssacfg.Line) bool {
		return slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool { return m.callee(s) == g })
	})
}

// minCopyWords is the share of its words that a line must have in common with
// another to be a copy of it, which may pass other arguments.
const minCopyWords = 0.6

// duplicates returns the offsets of new lines that make the same call as l in
// other branches of the place where there was one.
func (p *pair) duplicates(offset int, l *ssacfg.Line, c *node) (offsets []int) {
	if p.same || !sameScheme(p.n.old, p.f) || c.Func == nil {
		return nil
	}
	lo, hi, _ := p.window(offset)
	for _, other := range p.around(l.Offset, maxCandidates) {
		if other == l || other.Offset < lo || other.Offset > hi || p.source(other) != nil || other.Block == l.Block {
			continue
		}
		// The first of them must follow a new line, which is the branch.
		if j, _ := find(p.lines, min(l.Offset, other.Offset)); j == 0 || p.from[j-1] >= 0 {
			continue
		}
		if s, level := p.m.bestSite(other, c); level >= methodFit && s.TypeArgs == nil && !s.Deferred && (other.Block == nil || !other.Block.Cold) &&
			(other.Text == l.Text || wordSimilarity(other, l) >= minCopyWords) {
			offsets = append(offsets, other.Offset)
		}
	}
	return offsets
}
