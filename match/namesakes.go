package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A function that kept its name is seated on its namesake at once, since that is
// nearly always right. But a name is evidence like any other. If the namesake has
// lost the body, the seat is doubted, and the rounds look for the function that has it.

// matchForced applies the user's renames. A rename is ignored if its target is
// gone and today's code has the old name again.
func (m *pairer) matchForced() {
	for _, n := range m.all {
		to, ok := m.Renames[n.name]
		reverted := ok && to != "" && m.lookup(to) == nil && m.lookup(n.name) != nil
		if !ok || reverted {
			continue
		}
		if m.claimed[n.Func] == n {
			delete(m.claimed, n.Func)
		}
		n.Match, n.settled, n.mode = Match{}, false, Expected
		if f := m.lookup(to); f != nil {
			m.accept(n, evidence{f: f, score: 1}.candidate(), Forced, Adjusted)
		} else {
			n.forbidden = true
		}
	}
}

// lookup returns today's function or closure with the given name, or nil.
func (m *pairer) lookup(name string) *ssacfg.Func {
	if f := m.today.Func(name); f != nil {
		return f
	}
	n := linkname.Parse(name)
	for _, local := range n.Enclosing() {
		if outer := m.today.Func(linkname.Escape(n.Package) + "." + local); outer != nil {
			for f := range m.body(outer).All() {
				if f.Name == name {
					return f
				}
			}
		}
	}
	return nil
}

// seatSameNames seats the declared functions that kept their names. A closure's
// name is only a number, and says nothing.
func (m *pairer) seatSameNames() {
	for _, n := range m.all {
		if !n.pending() || n.parent != nil {
			continue
		}
		f := m.today.Func(n.name)
		if f == nil && linkname.Package(n.name) == m.Main {
			f = m.today.Func("main." + linkname.Local(n.name))
		}
		if f == nil {
			f = m.today.Func(n.old.Name) // It was recorded under a linked name.
		}
		numberTaken := compiler.IsNumberedInit(n.name) && m.claimed[f] != nil
		if f != nil && f.Parent == nil && !numberTaken {
			m.seat(n, f, SameName, Precise)
		}
	}
}

// seat matches n with a function on the strength of its name.
func (m *pairer) seat(n *node, f *ssacfg.Func, why Reason, q Quality) {
	m.accept(n, evidence{f: f, score: 1, name: known(1)}.candidate(), why, q)
	n.seated = true
}

// doubtNamesakes marks the seated functions whose namesakes do not look like them.
// Each rename that is learned can change that.
func (m *pairer) doubtNamesakes() {
	for _, n := range m.all {
		n.doubted = n.seated && !off(doubting) && m.lostItsBody(n)
	}
}

// doubting is the name by which the evaluation command leaves out doubtNamesakes.
const doubting = "doubt"

// lostItsBody reports whether the function that n is seated on is too unlike n to be trusted.
func (m *pairer) lostItsBody(n *node) bool {
	f := n.Func
	if (!n.sampled && !n.encloses) || f.Lines == nil || unchanged(n.old, f) {
		return false
	}
	body := m.bodySimilarity(n, f)
	if compiler.IsNumberedInit(n.name) {
		return !body.atLeast(tuned.Body.Strong)
	}
	// Unrelated bodies, such as two loops over a slice, can share many words. So the sampled calls must agree too.
	if body.below(tuned.Body.Strong) && m.sampledShare(n, f) == known(0) {
		return true
	}
	// An adapter shares its first line with the body that it replaces, which is much of a short body. So if
	// the old function or the namesake is an adapter, anything less than the same instructions raises doubt.
	return body.below(tuned.Body.Fair) || (sameScheme(n.old, f) && body.below(1) && (m.isAdapter(f) || wasAdapter(n)))
}

// isAdapter reports whether f does little more than to call a new function.
func (m *pairer) isAdapter(f *ssacfg.Func) bool {
	return isThin(f) && slices.ContainsFunc(m.callsIn(f).distinct, func(s *ssacfg.Site) bool {
		callee := m.callee(s)
		return callee != nil && samePackage(f, callee) && m.newOrRenamed(callee)
	})
}

// mayForward reports whether f is short, and makes a call that could lead to new code.
func (m *matcher) mayForward(f *ssacfg.Func) bool {
	return isThin(f) && slices.ContainsFunc(m.callsIn(f).distinct, func(s *ssacfg.Site) bool { return s.Kind != ssacfg.Inserted })
}

// wasAdapter reports whether n did little more than to call a function whose name is gone.
func wasAdapter(n *node) bool {
	return isThin(n.old) && slices.ContainsFunc(n.callees, func(c *node) bool { return c.pending() && samePackage(n.old, c.old) })
}

// isThin reports whether f has too few lines to do more than pass a call on.
func isThin(f *ssacfg.Func) bool { return f.Span+1 < tuned.Body.SubstantialLines }

// unseat takes n from its namesake. Calls that still have the old name go on to reach that.
func (m *pairer) unseat(n *node) {
	if !compiler.IsNumberedInit(n.name) {
		n.namesake = n.Func
	} else if m.claimed[n.Func] == n {
		delete(m.claimed, n.Func)
	}
	n.seated, n.doubted = false, false
}
