package match

import (
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// How well one of today's calls fits a sampled callee.
const (
	exactFit     = 1.0
	methodFit    = 0.9  // an interface call of a method with its name
	namesakeFit  = 0.7  // a call of another function with its bare name
	insertedFit  = 0.6  // an operation for which the compiler calls it
	signatureFit = 0.5  // a call of a func value of its type
	nearNameFit  = 0.45 // a call of a function with a near name, scaled by how near
	dynamicFit   = 0.3  // a call of a func value of unknown type
	remoteFit    = 0.05 // it takes a method expression or assembly to get there
)

// trampolines holds the keys of [compiler.Trampolines].
var trampolines = func() map[ssacfg.Key]bool {
	keys := map[ssacfg.Key]bool{}
	for _, name := range compiler.Trampolines {
		keys[ssacfg.KeyOf(name)] = true
	}
	return keys
}()

// fit says how well s fits a call of c. Not every fit above 0 is a call of
// c's match: see calls.
func (m *matcher) fit(s *ssacfg.Site, c *node) float64 {
	switch s.Kind {
	case ssacfg.Static:
		switch {
		case c.Func != nil && (s.Key == c.newKey || s.Key == c.key || m.pulled[c.Func]) && m.callee(s) == c.Func:
			return exactFit
		case c.parent != nil:
		case s.Key == c.key && c.passes():
			return methodFit
		case s.Key == c.key || s.Key == c.newKey:
			return namesakeFit
		case c.pending() && c.mode == Expected && m.NameDistance > 0 && sharesWord(c.name, s.Callee):
			if _, near := m.nameDistance(c.name, s.Callee); near >= likeName {
				return nearNameFit * (0.5 + near)
			}
		}
	case ssacfg.Interface:
		switch {
		case s.Callee == "" && c.parent == nil && !c.implicit:
			return signatureFit
		case c.Func != nil && s.Key == c.newKey && s.Callee == linkname.Bare(c.Func.Name), c.Func == nil && s.Key == c.key:
			return methodFit
		}
	case ssacfg.Dynamic:
		switch {
		case c.implicit:
			return 0
		case c.Func == nil || s.Signature == 0 || c.Func.Signature == 0:
			return dynamicFit
		case s.Signature == c.Func.Signature:
			return signatureFit
		}
		return remoteFit
	case ssacfg.Inserted:
		if s.Callee != "" && compiler.Accounts(s.Callee, c.name) {
			return insertedFit
		}
	}
	return 0
}

// calls returns the fit of s if s can call c as it is matched, and else 0.
func (m *matcher) calls(s *ssacfg.Site, c *node) float64 {
	if c.Func == nil && !c.passes() && s.Kind != ssacfg.Inserted {
		return 0
	}
	if s.Deferred && compiler.RunsDefers(c.name) {
		return insertedFit
	}
	level := m.fit(s, c)
	if s.Kind == ssacfg.Static && level < methodFit {
		if f := m.callee(s); f != nil && f.External && trampolines[s.Key] && !c.implicit {
			if s.Body != nil && s.Body == c.Func {
				return signatureFit
			}
			return remoteFit
		}
		return 0
	}
	return level
}

// bestSite returns the call on l that can best call c, with its fit.
func (m *matcher) bestSite(l *ssacfg.Line, c *node) (best *ssacfg.Site, level float64) {
	for _, s := range l.Sites {
		if fit := m.calls(s, c); fit > level {
			best, level = s, fit
		}
	}
	return best, level
}

// sameCall reports whether an old call and one of today's name the same callee.
func (m *matcher) sameCall(old, s *ssacfg.Site) bool {
	return old.Key == s.Key || slices.Contains(m.keys[old.Key], s.Key)
}

// sharesWord is a quick test for whether two names may be near.
func sharesWord(a, b string) bool {
	b = linkname.Bare(b)
	for x := range linkname.Words(linkname.Bare(a)) {
		for y := range linkname.Words(b) {
			if len(x) == len(y) && strings.EqualFold(x, y) {
				return true
			}
		}
	}
	return false
}

// namedCalls returns the sorted, distinct keys of the calls that f spells out.
func namedCalls(f *ssacfg.Func) []ssacfg.Key {
	var keys []ssacfg.Key
	for _, l := range f.Lines {
		for _, s := range l.Sites {
			if s.Key != 0 && s.Kind != ssacfg.Inserted {
				keys = append(keys, s.Key)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// callsOf is namedCalls, remembered once f has a body.
func (m *matcher) callsOf(f *ssacfg.Func) []ssacfg.Key {
	keys, ok := m.called[f]
	if !ok && f.Lines != nil {
		keys = namedCalls(f)
		m.called[f] = keys
	}
	return keys
}

// shareCalled returns the share of the old keys that f calls, renamed or not.
func (m *matcher) shareCalled(keys []ssacfg.Key, f *ssacfg.Func) float64 {
	has := m.callsOf(f)
	calls := func(k ssacfg.Key) bool { _, ok := slices.BinarySearch(has, k); return ok }
	found := 0
	for _, key := range keys {
		if calls(key) || slices.ContainsFunc(m.keys[key], calls) {
			found++
		}
	}
	return float64(found) / float64(len(keys))
}
