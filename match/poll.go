package match

import (
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A poll says what the matched callers of a function call in its place.
type poll struct {
	votes  ballot // added up
	voters int
}

// A ballot holds what one caller says for each of today's functions.
type ballot map[*ssacfg.Func]float64

func (b ballot) raise(f *ssacfg.Func, vote float64) { b[f] = max(b[f], vote) }

// agreement is the share of the callers that call f in the old function's place.
func (p poll) agreement(f *ssacfg.Func) measure {
	// A closure is mostly called through a func value, which no caller's text shows.
	if p.voters == 0 || (f.Parent != nil && p.votes[f] == 0) {
		return unknown
	}
	return known(p.votes[f] / float64(p.voters))
}

// pollCallers asks n's matched callers, once for each old call of it.
func (m *pairer) pollCallers(n *node) poll {
	if compiler.IsNumberedInit(n.name) {
		return poll{} // The runtime calls them all from one line.
	}
	if n.seated {
		// An unchanged caller may have no model, and so no calls but the sampled ones.
		unsampled := func(c call) bool { return !slices.Contains(c.from.calls[c.offset], n) }
		if result := m.pollAmong(slices.DeleteFunc(slices.Clone(n.callers), unsampled), n); result.voters > 0 {
			return result
		}
	}
	return m.pollAmong(n.callers, n)
}

func (m *pairer) pollAmong(callers []call, n *node) poll {
	result := poll{votes: ballot{}}
	for _, c := range callers {
		if c.from.Func == nil || result.voters == maxCallers {
			continue
		}
		said, abstains := m.ask(c, n)
		if abstains {
			continue
		}
		result.voters++
		for f, vote := range said {
			result.votes[f] += vote
		}
	}
	return result
}

// ask returns the votes for what one old call of n has become. The caller abstains if its code cannot show that.
func (m *pairer) ask(c call, n *node) (said ballot, abstains bool) {
	caller := c.from
	if n.seated && (caller.settled || (unchanged(caller.old, caller.Func) && !respelled(caller.Func.Line(c.offset), n.Func))) {
		return ballot{n.Func: tuned.Callers.OnTheLine}, !slices.Contains(caller.calls[c.offset], n)
	}
	if m.codeOf(caller).Lines == nil || (caller.doubted && m.patient) {
		return nil, true
	}
	p := m.pair(caller, m.codeOf(caller))
	said = m.vote(p, c.offset, n)

	// A call of a func value can lead anywhere, and a doubted caller may be matched with the
	// wrong function. In both cases the caller abstains, unless it has a strong vote for some function.
	needed := 0.0
	if caller.doubted {
		needed = tuned.Callers.InTheGap
	} else if p.mayCallByValue(c.offset, n) {
		needed = tuned.Callers.InItsPlace
	}
	for f, vote := range said {
		if vote >= needed && (m.available(n, f) || m.newOrRenamed(f)) {
			return said, false
		}
	}
	return said, needed > 0
}

// respelled reports whether a line, which may be nil, calls a function whose name differs
// from f's only in style. The hashes of lines do not tell those apart.
func respelled(l *ssacfg.Line, f *ssacfg.Func) bool {
	return l != nil && slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool {
		return s.Key == ssacfg.KeyOf(f.Name) && linkname.Bare(s.Callee) != linkname.Bare(f.Name)
	})
}

// mayCallByValue reports whether the call of n at an old offset may go through a func value today.
func (p *pair) mayCallByValue(offset int, n *node) bool {
	byValue := func(l *ssacfg.Line) bool {
		return slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool { return s.Kind == ssacfg.Dynamic })
	}
	if l, _ := p.line(offset); l != nil {
		return byValue(l)
	}
	if old := p.n.old.Line(offset); old != nil && byValue(old) && !p.named(old, n) {
		return true
	}
	lo, hi, want := p.window(offset)
	return slices.ContainsFunc(p.around(want, maxScanned), func(l *ssacfg.Line) bool { return lo <= l.Offset && l.Offset <= hi && byValue(l) })
}

// vote weighs each of today's calls by how near it is to the call of n at an old offset.
func (m *pairer) vote(p *pair, offset int, n *node) ballot {
	w, said := &tuned.Callers, ballot{}
	lo, hi, want := p.window(offset)
	line, _ := p.line(offset)
	var gap []*ssacfg.Func
	for _, l := range p.around(want, maxScanned) {
		for _, s := range l.Sites {
			// A call of a func value gets a vote only if it is new on the very line, where it may have replaced the call by name.
			if s.Kind == ssacfg.Dynamic && (l != line || !p.novel(l, s) || p.n.old.Scheme == "") {
				continue
			}
			for _, f := range m.targets(n, p.f, s) {
				switch {
				case l == line && p.replaces(offset, n, s):
					said.raise(f, w.OnTheLine)
				case !p.novel(l, s):
				case lo <= l.Offset && l.Offset <= hi:
					gap = append(gap, f)
					if l.Offset == want && p.steady(offset) {
						said.raise(f, w.InItsPlace)
					}
				case m.available(n, f):
					said.raise(f, w.InTheCaller)
				}
			}
		}
	}
	for _, f := range gap {
		if len(gap) <= w.GapCalls {
			said.raise(f, w.InTheGap)
		} else if m.available(n, f) || ssacfg.KeyOf(f.Name) == n.key {
			said.raise(f, w.InTheCaller)
		}
	}
	m.voteThroughHelpers(said)
	return said
}

// voteThroughHelpers adds the new functions that a call may now reach through a small new helper.
func (m *pairer) voteThroughHelpers(said ballot) {
	for _, helper := range slices.Collect(maps.Keys(said)) {
		if said[helper] < tuned.Callers.InTheGap || !m.isNew(helper) || len(m.callsOf(helper)) > maxHelperCallees {
			continue
		}
		for s := range helper.Sites() {
			if f := m.callee(s); f != nil && m.isNew(f) {
				said.raise(f, tuned.Callers.InTheCaller)
			}
		}
	}
}

// targets returns the functions that n may have become if s, in caller, is today's call of it.
func (m *pairer) targets(n *node, caller *ssacfg.Func, s *ssacfg.Site) []*ssacfg.Func {
	switch {
	case s.Kind == ssacfg.Static && m.callee(s) != nil:
		return []*ssacfg.Func{m.callee(s)}
	case s.Kind == ssacfg.Interface:
		own, others := m.methods(n, s.Callee)
		if own != nil {
			return own
		}
		return few(others)
	case s.Kind == ssacfg.Dynamic && n.parent == nil && s.Signature != 0:
		closures := slices.Clone(first(caller.Outermost().Closures, maxListed))
		return few(slices.DeleteFunc(closures, func(f *ssacfg.Func) bool { return f.Signature != s.Signature || !m.isNew(f) }))
	}
	return nil
}

// methods returns the methods with a bare name that n, a method, may have become: those
// of its own type, and those of other types.
func (m *pairer) methods(n *node, bare string) (own, others []*ssacfg.Func) {
	from := receiver(n.name)
	if from == "" || n.parent != nil || m.index == nil {
		return nil, nil
	}
	for _, f := range m.index.byBare[linkname.Fold(bare)] {
		switch to := receiver(f.Name); {
		case to == "" || !m.available(n, f):
		case m.sameType(from, to):
			own = append(own, f)
		default:
			others = append(others, f)
		}
	}
	return own, others
}
