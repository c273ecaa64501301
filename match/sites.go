package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// trampolines holds the keys of [compiler.Trampolines].
var trampolines = func() map[ssacfg.Key]bool {
	keys := map[ssacfg.Key]bool{}
	for _, name := range compiler.Trampolines {
		keys[ssacfg.KeyOf(name)] = true
	}
	return keys
}()

// fit says how well s fits a call of c, as one of the values in tuned.Fit, or 0. A call
// of another function with a like name fits too; callFit leaves those out.
func (m *matcher) fit(s *ssacfg.Site, c *node) float64 {
	if m.callsNamesake(s, c) {
		return tuned.Fit.Method
	}
	switch s.Kind {
	case ssacfg.Static:
		switch {
		case c.Func != nil && (s.Key == c.newKey || s.Key == c.key || m.linknamed[c.Func]) && m.callee(s) == c.Func:
			return tuned.Fit.Exact
		case c.parent != nil:
		case s.Key == c.key && c.passesThrough():
			return tuned.Fit.Method
		case s.Key == c.key || s.Key == c.newKey:
			return tuned.Fit.Namesake
		case c.pending() && c.mode == Expected && m.NameDistance > 0 && sharesWord(c.name, s.Callee):
			if _, near := m.nameDistance(c.name, s.Callee); near >= tuned.Name.Like {
				return tuned.Fit.NearName * (1 + near - tuned.Name.Like)
			}
		}
	case ssacfg.Interface:
		switch {
		case s.Callee == "" && c.parent == nil && !c.implicit:
			return tuned.Fit.Signature
		case c.Func != nil && s.Key == c.newKey && s.Callee == linkname.Bare(c.Func.Name), c.Func == nil && s.Key == c.key:
			return tuned.Fit.Method
		case m.sought(c) && slices.Contains(m.renamedKeys[c.key], s.Key): // Its method has that name on other types now.
			return tuned.Fit.Namesake
		}
	case ssacfg.Dynamic:
		switch {
		case c.implicit:
			return 0
		case c.Func == nil || s.Signature == 0 || m.codeOf(c).Signature == 0:
			return tuned.Fit.Dynamic
		case s.Signature == m.codeOf(c).Signature:
			return tuned.Fit.Signature
		}
		return tuned.Fit.Remote
	case ssacfg.Inserted:
		if s.Callee != "" && compiler.Accounts(s.Callee, c.name) {
			return tuned.Fit.Inserted
		}
	}
	return 0
}

// callFit returns the fit of s if s can call c as it is matched, and else 0.
func (m *matcher) callFit(s *ssacfg.Site, c *node) float64 {
	if s.Defers || (c.Func == nil && !c.passesThrough() && s.Kind != ssacfg.Inserted) {
		return 0
	}
	if s.Deferred && compiler.RunsDefers(c.name) {
		return tuned.Fit.Inserted
	}
	fit := m.fit(s, c)
	if s.Kind == ssacfg.Interface && fit == tuned.Fit.Namesake {
		return 0
	}
	if s.Kind == ssacfg.Static && fit < tuned.Fit.Method {
		if f := m.callee(s); f != nil && f.External && trampolines[s.Key] && !c.implicit {
			if s.Body != nil && s.Body == c.Func {
				return tuned.Fit.Signature
			}
			return tuned.Fit.Remote
		}
		return 0
	}
	return fit
}

// callsNamesake reports whether s calls the function that has kept c's name, while c's body went to another.
func (m *matcher) callsNamesake(s *ssacfg.Site, c *node) bool {
	switch {
	case c.namesake == nil || s.Key != c.key:
		return false
	case s.Kind == ssacfg.Interface:
		return s.Callee != linkname.Bare(c.Func.Name)
	}
	return m.callee(s) == c.namesake
}

// calleeAt returns the function that c is when s, which may be nil, calls it.
func (m *placer) calleeAt(s *ssacfg.Site, c *node) *ssacfg.Func {
	if s != nil && m.callsNamesake(s, c) {
		return c.namesake
	}
	return c.Func
}

// bestSite returns the call on l that can best call c, with its fit.
func (m *placer) bestSite(l *ssacfg.Line, c *node) (best *ssacfg.Site, bestFit float64) {
	for _, s := range l.Sites {
		if fit := m.callFit(s, c); fit > bestFit {
			best, bestFit = s, fit
		}
	}
	return best, bestFit
}

// sameCall reports whether an old call and one of today's name the same callee.
func (m *matcher) sameCall(old, s *ssacfg.Site) bool {
	return old.Key == s.Key || slices.Contains(m.renamedKeys[old.Key], s.Key)
}
