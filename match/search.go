package match

import (
	"math"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// The scores at which search takes a place as a guess, and as adjusted.
const (
	minPlace    = 0.5
	strongPlace = 0.75
)

// search looks for a call whose line is gone or no longer makes it: elsewhere
// in the function, or in a helper that the function now calls.
func (p *pair) search(offset int, c *node) *step {
	lo, hi, want := p.window(offset)
	old := p.n.old.Line(offset)
	near := func(at int) float64 {
		outside := float64(max(lo-at, at-hi, 0))
		return 0.9/(1+outside/4) + 0.1/(1+float64(abs(at-want)))
	}
	alike := func(l *ssacfg.Line) float64 {
		switch {
		case old == nil || !sameScheme(p.n.old, p.f):
			return 0.5
		case p.sameText(old, l):
			return 1
		}
		return wordSimilarity(old, l)
	}
	var best *step
	top, second := 0.0, 0.0
	consider := func(via []hop, f *ssacfg.Func, l *ssacfg.Line, s *ssacfg.Site, callee *ssacfg.Func, score float64) {
		if score > top {
			best, top, second = &step{via: via, hop: hop{f: f, offset: l.Offset, site: s}, callee: callee}, score, top
		} else {
			second = max(second, score)
		}
	}

	var own []*ssacfg.Line
	for _, l := range p.around(want, maxSearched) {
		if _, level := p.m.bestSite(l, c); level >= dynamicFit {
			own = append(own, l)
		}
	}
	for _, l := range own {
		s, level := p.m.bestSite(l, c)
		score := 0.55*near(l.Offset) + 0.45*alike(l)
		switch novel := p.novel(l, s); {
		case !novel: // two calls became one, unless the other's claim is weak
			if !sameScheme(p.n.old, p.f) || p.sameText(p.source(l), l) {
				score -= 0.15
			}
		case len(own) == 1 && level >= methodFit:
			score += 0.45
		default:
			score += 0.15
		}
		consider(nil, p.f, l, s, c.Func, score*math.Sqrt(level))
	}
	unspelled := p.unspelled(offset, c)
	for _, l := range p.around(want, maxCandidates) {
		if lo <= l.Offset && l.Offset <= hi && !unspelled {
			if s, f, _ := p.variant(offset, l, c); f != nil && f != c.Func && p.novel(l, s) {
				consider(nil, p.f, l, s, f, 0.45*near(l.Offset)+0.25*alike(l)+0.1)
			}
		}
	}
	for _, h := range p.findHelpers() {
		bonus := 0.2 - 0.1*float64(h.depth-1)
		if !p.m.recent(h.f) {
			bonus -= 0.2
		}
		var mapped *ssacfg.Line
		var inner *pair
		sure := false
		if unspelled || h.mayCall(p.m, c) || p.m.fresh(h.f) && sameScheme(p.n.old, h.f) {
			inner = p.m.aligned(pairKey{n: p.n, f: h.f, helper: true}, func() []*ssacfg.Line { return h.f.Lines })
			mapped, sure = inner.line(offset)
		}
		for _, l := range h.f.Lines {
			s, level := p.m.bestSite(l, c)
			likeness, callee := alike(l), c.Func
			if l == mapped {
				if level < methodFit && sure && !unspelled { // the callee was split as well
					if site, f, quality := inner.variant(offset, l, c); quality == Adjusted {
						s, callee, level = site, f, methodFit
					}
				}
				if likeness = max(likeness, 0.7); unspelled && likeness == 1 {
					level = max(level, insertedFit)
				}
				likeness += 0.1
			}
			if level >= dynamicFit {
				consider(h.via, h.f, l, s, callee, (0.3+0.7*near(h.via[0].offset))*(0.55+0.45*likeness+bonus)*math.Sqrt(level))
			}
		}
	}
	switch {
	case top >= strongPlace && top-second >= margin && !p.unforeseeable(offset, best, c) && !slices.ContainsFunc(best.via, func(h hop) bool { return h.site == nil }):
		best.quality = Adjusted
	case top >= minPlace:
		best.quality = Guessed
	case unspelled:
		return p.interpolate(offset, c)
	default:
		return nil
	}
	return best
}

// interpolate places a call that the compiler inserted by the lines around it.
// It keeps off interface calls, whose devirtualization a stray callee can block.
func (p *pair) interpolate(offset int, c *node) *step {
	old := p.n.old.Line(offset)
	if old != nil && (sameScheme(p.n.old, p.f) || compiler.IsOperation(c.name)) {
		return nil // its line or its operation would have been found
	}
	_, _, want := p.window(offset)
	l, quality := p.f.Line(want), Guessed
	if p.steady(offset) {
		quality = Adjusted
	} else if l == nil || slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool { return s.Kind == ssacfg.Interface }) {
		return nil
	}
	return &step{hop: hop{f: p.f, offset: want}, callee: c.Func, quality: quality}
}
