package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file holds the strategies that look for a call whose line is gone or no longer makes it.

// near says how near an offset is to where a call is expected.
func (r request) near() func(offset int) float64 {
	lo, hi, want := r.window(r.offset)
	w := &tuned.Place
	return func(offset int) float64 {
		outside := max(lo-offset, offset-hi, 0)
		return (1-w.Precision)*fade(outside, w.NearHalved) + w.Precision*fade(abs(offset-want), 1)
	}
}

// alike says how much one of today's lines says what the call's old line did.
func (r request) alike(l *ssacfg.Line) float64 {
	switch {
	case r.old == nil || !sameScheme(r.n.old, r.f):
		return tuned.Place.Unknown
	case r.sameText(r.old, l):
		return 1
	}
	return wordSimilarity(r.old, l)
}

// at returns a place for the call at a site.
func (r request) at(f *ssacfg.Func, l *ssacfg.Line, s *ssacfg.Site, fit float64) place {
	return place{
		step:  step{hop: hop{f: f, offset: l.Offset, site: s}, callee: r.m.calleeAt(s, r.callee), quality: Adjusted},
		fit:   fit,
		alike: r.alike(l),
		claim: tuned.Place.Novel,
	}
}

// onOtherLine finds the other lines of the function that can make the call.
func onOtherLine(r request) []place {
	var places []place
	_, _, want := r.window(r.offset)
	near := r.near()
	for _, l := range r.linesFor(r.callee, want) {
		s, fit := r.m.bestSite(l, r.callee)
		if fit < tuned.Fit.Dynamic {
			continue
		}
		pl := r.at(r.f, l, s, fit)
		pl.near = near(l.Offset)
		// A call that is now deferred is made at the next return, however far that is.
		if s.Deferred && l.Offset >= want && !slices.ContainsFunc(places, func(other place) bool { return other.offset >= want }) {
			pl.near = 1
		}
		// Another old line already made this call, so placing ours here means that two calls have
		// been merged. That is unlikely, and more so if that line is not seen to have been edited.
		if !r.novel(l, s) {
			pl.claim = 0
			if !sameScheme(r.n.old, r.f) || r.sameText(r.oldLine(l), l) {
				pl.claim = -tuned.Place.Taken
			}
		}
		places = append(places, pl)
	}
	if len(places) == 1 && places[0].claim > 0 && places[0].fit >= tuned.Fit.Method {
		places[0].claim = tuned.Place.Only
	}
	return places
}

// linesFor returns the lines near an offset, and those further away that name c.
func (p *pair) linesFor(c *node, offset int) []*ssacfg.Line {
	lines := p.around(offset, maxSearched)
	if !p.whole || len(lines) == len(p.lines) {
		return lines
	}
	lines = slices.Clip(lines)
	lo, hi := lines[0].Offset, lines[len(lines)-1].Offset
	for _, s := range first(p.m.callsIn(p.f).byKey[c.newKey], maxScanned) {
		if (s.Offset < lo || s.Offset > hi) && s.Offset != lines[len(lines)-1].Offset {
			lines = append(lines, p.f.Line(s.Offset))
		}
	}
	return lines
}

// inHelper finds the call in the functions that code may have been extracted into.
func inHelper(r request) []place {
	var places []place
	near := r.near()
	for _, h := range r.m.findHelpers(r.pair) {
		for _, pl := range r.placesIn(h.f) {
			pl.via = h.via
			pl.near = near(h.via[0].offset)
			pl.body = r.m.bodySimilarity(r.n, h.f).value
			pl.detour = tuned.Place.Detour * float64(h.depth-1)
			if !r.m.newOrRenamed(h.f) {
				pl.detour += tuned.Place.Old
			}
			places = append(places, pl)
		}
	}
	return places
}

// placesIn returns the lines of a helper that can make the call.
func (r request) placesIn(helper *ssacfg.Func) []place {
	m, c := r.m, r.callee
	mayCall := slices.ContainsFunc(m.sitesFor(helper, c), func(s *ssacfg.Site) bool { return m.callFit(s, c) >= tuned.Fit.Dynamic })
	if !mayCall && !r.unspelled && (!m.isNew(helper) || !sameScheme(r.n.old, helper)) {
		return nil
	}
	inner := m.request(m.aligned(pairKey{n: r.n, f: helper, helper: true}, func() []*ssacfg.Line { return helper.Lines }), r.offset, c)
	lines := first(helper.Lines, 2*maxSearched)
	var split []place // where the callee was split as well
	if inner.line != nil {
		lines = inner.around(inner.line.Offset, maxSearched)
	}
	if inner.line != nil && inner.sure {
		split = splitOnSameLine(inner)
		if _, fit := m.bestSite(inner.line, c); sameScheme(r.n.old, helper) && (fit >= tuned.Fit.Method || len(split) > 0) {
			lines = []*ssacfg.Line{inner.line}
		}
	}
	var places []place
	for _, l := range lines {
		s, fit := m.bestSite(l, c)
		if fit < tuned.Fit.Dynamic && l != inner.line {
			continue
		}
		pl := r.at(helper, l, s, fit)
		if l == inner.line {
			if len(split) > 0 {
				pl.site, pl.callee, pl.fit = split[0].site, split[0].callee, tuned.Fit.Method
			}
			if r.unspelled && pl.alike == 1 {
				pl.fit = max(pl.fit, tuned.Fit.Inserted)
			}
			pl.alike = max(pl.alike, tuned.Place.Tied) + tuned.Place.Precision
		}
		if pl.fit >= tuned.Fit.Dynamic {
			places = append(places, pl)
		}
	}
	return places
}
