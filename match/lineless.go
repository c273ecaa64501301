package match

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file places the calls that were recorded without a line, by their callees' names.

// callWithoutLine is like call for a frame that has no line. Such a call may be hard to find
// though it still exists. So it counts as lost only if its caller or its callee is gone.
func (c *carrier) callWithoutLine(i int) scope {
	in, callee := c.scopes[i], c.node(i+1)
	if in.pair != nil && !callee.forbidden {
		if s := c.m.stepByName(in.pair, callee); s != nil {
			return c.follow(i, s)
		}
	}
	quality := Unchecked
	calleeGone := callee.Func == nil && !callee.passesThrough()
	if in.lost() || (in.pair != nil && calleeGone) {
		quality = Unmatched
	}
	c.emit(i, in, c.offset(i), quality)
	return c.enter(i+1, entrance{})
}

// noOffset stands for the offset of a call without a line.
const noOffset = math.MinInt

// stepByName places a call of c at whichever lines of a pair's function can make it, or returns nil.
func (m *placer) stepByName(p *pair, c *node) *step {
	key := stepKey{p, noOffset, c}
	s, ok := m.steps[key]
	if !ok {
		m.body(p.f.Outermost())
		s = m.searchByName(cmp.Or(p.f.WithBody(), p.f), c)
		m.steps[key] = s
	}
	return s
}

// maxUnseenFrames is how many inlined frames may be missing between a caller and its callee.
const maxUnseenFrames = 2

// searchByName looks for a call of c in f. Failing that it looks in what f calls, since a
// profiler that gives no lines gives no inlined frames either. There must be just one such way.
func (m *placer) searchByName(f *ssacfg.Func, c *node) *step {
	level := []*helper{{f: f}}
	for depth := 0; depth <= maxUnseenFrames && len(level) > 0 && len(level) <= maxScanned; depth++ {
		m.prefetch(functionsOf(level))
		var found []*step
		for _, h := range level {
			if s := m.stepIn(h, c, tuned.Fit.Method); s != nil {
				found = append(found, s)
			}
		}
		switch {
		case len(found) == 1:
			return found[0]
		case len(found) > 1:
			return nil
		case c.implicit:
			return m.stepIn(level[0], c, tuned.Fit.Inserted)
		}
		level = m.mayBeInlined(level)
	}
	if s := m.stepIn(&helper{f: f}, c, tuned.Fit.Signature); s != nil {
		s.quality = Guessed
		return s
	}
	return nil
}

// stepIn places a call of c on the lines of a function whose calls fit it best, and at least as well as least.
func (m *placer) stepIn(h *helper, c *node, least float64) *step {
	var sites []*ssacfg.Site
	for _, l := range m.body(h.f).Lines {
		site, fit := m.bestSite(l, c)
		if fit > least {
			sites, least = nil, fit
		}
		if site != nil && fit == least {
			sites = append(sites, site)
		}
	}
	onErrorPath := func(s *ssacfg.Site) bool { return s.Block != nil && s.Block.Cold }
	if likely := slices.DeleteFunc(slices.Clone(sites), onErrorPath); len(likely) > 0 {
		sites = likely
	}
	if len(sites) == 0 {
		return nil
	}
	s := &step{via: h.via, hop: hop{f: h.f, offset: sites[0].Offset, site: sites[0]}, callee: m.calleeAt(sites[0], c), quality: Adjusted}
	if len(sites) > 1 || h.via != nil {
		s.quality = Guessed
	}
	// Other lines can share the weight only if their calls have the same name.
	for _, other := range first(sites[1:], maxSharing) {
		if slices.Equal(other.TypeArgs, sites[0].TypeArgs) {
			s.also = append(s.also, other.Offset)
		}
	}
	return s
}

// maxInlinedSpan is the most lines of a function that is taken to be inlined without a profile.
const maxInlinedSpan = 30

// mayBeInlined returns the short functions that the given ones call by name, once for each call.
func (m *placer) mayBeInlined(callers []*helper) []*helper {
	var found []*helper
	for _, from := range callers {
		for s := range from.f.Sites() {
			f := m.callee(s)
			if f != nil && !s.Deferred && !f.External && f.Span <= maxInlinedSpan && (!f.Generic || s.TypeArgs != nil) {
				found = append(found, &helper{f: f, via: append(slices.Clip(from.via), hop{f: from.f, offset: s.Offset, site: s})})
			}
		}
	}
	return found
}
