package match

import (
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A poll says what the matched callers of a function call in its place.
type poll struct {
	votes  map[*ssacfg.Func]float64
	voters int
}

// How much a call says for its callee, by where it is in today's caller.
const (
	onTheLine    = 1.0
	inItsPlace   = 0.9 // at its offset, between lines that moved alike
	inTheGap     = 0.7 // between the lines that stayed on either side
	inTheCaller  = 0.35
	maxGapCalled = 4 // a gap with more calls is no better than the whole caller
)

// callersCall polls n's matched callers, once for each old call of it.
func (m *matcher) callersCall(n *node) poll {
	result := poll{votes: map[*ssacfg.Func]float64{}}
	for _, c := range n.callers {
		if c.from.Func == nil || c.from.Func.Lines == nil || result.voters == maxCallers {
			continue
		}
		p := m.pair(c.from, c.from.Func)
		said := map[*ssacfg.Func]float64{}
		lo, hi, want := p.window(c.offset)
		line, _ := p.line(c.offset)
		var gap []*ssacfg.Func
		dynamic := false
		for _, l := range p.around(want, maxScanned) {
			for _, s := range l.Sites {
				dynamic = dynamic || l == line && s.Kind == ssacfg.Dynamic
				for _, f := range m.targets(n, p.f, s) {
					switch {
					case s.Kind == ssacfg.Dynamic && (l != line || !p.novel(l, s) || p.n.old.Scheme == ""):
					case l == line && p.replaces(c.offset, n, s):
						said[f] = onTheLine
					case !p.novel(l, s):
					case lo <= l.Offset && l.Offset <= hi:
						gap = append(gap, f)
						if l.Offset == want && p.steady(c.offset) {
							said[f] = max(said[f], inItsPlace)
						}
					case m.fresh(f):
						said[f] = max(said[f], inTheCaller)
					}
				}
			}
		}
		if dynamic && len(said) == 0 { // a call through a func value says nothing
			continue
		}
		for _, f := range gap {
			if len(gap) <= maxGapCalled {
				said[f] = max(said[f], inTheGap)
			} else if m.fresh(f) || ssacfg.KeyOf(f.Name) == n.key {
				said[f] = max(said[f], inTheCaller)
			}
		}
		// The call may now go through a new helper.
		for _, f := range slices.Collect(maps.Keys(said)) {
			if said[f] < inTheGap || !m.fresh(f) || len(m.callsOf(f)) > maxCandidates {
				continue
			}
			for _, l := range f.Lines {
				for _, s := range l.Sites {
					if g := m.callee(s); g != nil && m.fresh(g) {
						said[g] = max(said[g], inTheCaller)
					}
				}
			}
		}
		result.voters++
		for f, vote := range said {
			result.votes[f] += vote
		}
	}
	return result
}

// targets returns the functions that n may have become if s, in caller, is today's call of it.
func (m *matcher) targets(n *node, caller *ssacfg.Func, s *ssacfg.Site) []*ssacfg.Func {
	switch s.Kind {
	case ssacfg.Static:
		if f := m.callee(s); f != nil {
			return []*ssacfg.Func{f}
		}
	case ssacfg.Interface:
		from, all := receiver(n.name), m.index.byBare[linkname.Fold(s.Callee)]
		if from == "" || n.parent != nil {
			return nil
		}
		var own, others []*ssacfg.Func
		for _, f := range all {
			if to := receiver(f.Name); to != "" && m.fresh(f) {
				if m.sameType(from, to) {
					own = append(own, f)
				} else {
					others = append(others, f)
				}
			}
		}
		if own != nil {
			return own
		}
		return few(others)
	case ssacfg.Dynamic:
		if n.parent == nil && s.Signature != 0 {
			return few(slices.DeleteFunc(slices.Clone(caller.Outermost().Closures), func(f *ssacfg.Func) bool { return f.Signature != s.Signature || !m.fresh(f) }))
		}
	}
	return nil
}

// agreement is the share of the callers that call f in the old function's
// place, or negative if they cannot say.
func (callers poll) agreement(f *ssacfg.Func) float64 {
	if callers.voters > 0 && (f.Parent == nil || callers.votes[f] > 0) {
		return callers.votes[f] / float64(callers.voters)
	}
	return -1
}
