package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file holds the strategies that keep a call on its line, or put it back by the lines around it.

// onSameLine places a call on the line that its old line became.
func onSameLine(r request) []place {
	c := r.callee
	pl := place{fit: tuned.Fit.Inserted, near: 1, alike: 1}
	pl.step = step{hop: hop{f: r.f, offset: r.offset}, callee: c.Func, quality: Precise}
	fit := 0.0
	if r.line != nil {
		pl.offset = r.line.Offset
		pl.site, fit = r.m.bestSite(r.line, c)
		pl.callee = r.m.calleeAt(pl.site, c)
	}
	if r.same && c.namesake != nil && fit < tuned.Fit.Method {
		pl.callee = c.namesake
	}
	if (r.n.settled && r.same && (c.Func != nil || c.passesThrough())) || r.recordingStands() {
		pl.fit = tuned.Fit.Exact
		return []place{pl}
	}
	if r.line == nil {
		if r.unspelled && (r.same || (r.whole && r.offset == 0)) {
			return []place{pl}
		}
		return nil
	}
	if !r.stillMade(pl, fit) {
		return nil
	}
	if fit > 0 {
		pl.fit = fit
	}
	if !r.sure || (!r.same && r.unforeseeable(pl.step)) {
		pl.quality = Guessed
	}
	return []place{pl}
}

// onRetypedReceiver places a call whose line says the same as before, but now leads to
// another function of the same name, as when a Mutex has become an RWMutex.
func onRetypedReceiver(r request) []place {
	c := r.callee
	if r.old == nil || r.line == nil || !r.sure || !sameScheme(r.n.old, r.f) || !r.sameText(r.old, r.line) || !r.named(r.old, c) || c.Reason == Forced {
		return nil
	}
	if _, fit := r.m.bestSite(r.line, c); fit >= tuned.Fit.Method {
		return nil
	}
	var places []place
	for _, s := range r.line.Sites {
		if f := r.m.callee(s); f != nil && s.Key == c.key && !s.Defers && receiver(f.Name) != "" && receiver(c.name) != "" {
			pl := r.at(r.f, r.line, s, tuned.Fit.Exact)
			pl.callee, pl.near = f, 1
			places = append(places, pl)
		}
	}
	if len(places) > 1 {
		return nil
	}
	return places
}

// stillMade reports whether a call is made on the line that its old line became,
// given the fit of that line's best site for it.
func (r request) stillMade(pl place, fit float64) bool {
	c := r.callee
	wasNamed := r.old != nil && r.named(r.old, c)
	switch {
	case r.unspelled:
		return fit > 0 || r.old == nil || r.same || !r.hadOperation()
	case fit == 0:
		// The model shows no such call on the line. If the function is unchanged, the call is still made, in some way that the model misses.
		return r.same && !wasNamed && pl.callee != nil && (pl.callee.Name == c.name || pl.callee.Symbol == c.name)
	}
	// If the old line had both the call by name and a call of a func value, the latter has not replaced the former.
	return !wasNamed || pl.site.Kind != ssacfg.Dynamic || r.novel(r.line, pl.site)
}

// hadOperation reports whether the old line had a map, slice or select operation, or a
// deferred call, that accounts for the call.
func (r request) hadOperation() bool {
	c := r.callee
	if compiler.RunsDefers(c.name) {
		return true // Only a line that runs deferred calls makes this one, though an excerpt does not show them.
	}
	return compiler.IsOperation(c.name) && slices.ContainsFunc(r.old.Sites, func(s *ssacfg.Site) bool { return r.m.fit(s, c) == tuned.Fit.Inserted })
}

// betweenLines places a call that the compiler inserted by the lines around it.
// It keeps off interface calls, whose devirtualization a stray callee can block.
func betweenLines(r request) []place {
	if !r.unspelled {
		return nil
	}
	if r.old != nil && (sameScheme(r.n.old, r.f) || compiler.IsOperation(r.callee.name)) {
		return nil // Its line or its operation would have been found.
	}
	_, _, want := r.window(r.offset)
	l, quality := r.f.Line(want), Guessed
	if r.steady(r.offset) {
		quality = Adjusted
	} else if l == nil || slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool { return s.Kind == ssacfg.Interface }) {
		return nil
	}
	return []place{{step: step{hop: hop{f: r.f, offset: want}, callee: r.callee.Func, quality: quality}}}
}
