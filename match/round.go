package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A pairer matches the old functions with today's.
type pairer struct {
	*matcher
	closures map[*ssacfg.Func]*closureList
	patient  bool // see runRounds
}

func newPairer(m *matcher) *pairer {
	return &pairer{matcher: m, closures: map[*ssacfg.Func]*closureList{}}
}

// matchFunctions settles what the user decides, seats the functions that kept their
// names, and then runs the passes in rounds for as long as they find more.
func (m *pairer) matchFunctions() {
	m.matchForced()
	m.matchUnchangedInits()
	m.seatSameNames()
	m.matchExchanged()
	m.prefetchSettled()
	m.prepareRound()
	if slices.ContainsFunc(m.all, m.sought) {
		m.index = newIndex(m.matcher)
		m.seatMovedPackages()
		m.seatRenamedTypes()
		m.matchExchanged()
		m.runRounds()
		m.modelMatched()
		clear(m.pairs) // They were aligned before the last renames were known.
	}
}

// runRounds runs rounds until they find nothing more. The first rounds are patient. In them
// the closures of a sought function wait, since they go wherever that function does, and a
// doubted function has no vote on its callees. When such a round finds nothing, both limits are lifted.
func (m *pairer) runRounds() {
	m.patient = true
	for range maxRounds {
		m.prepareRound()
		if m.round() {
			continue
		}
		if !m.patient || !slices.ContainsFunc(m.all, func(n *node) bool { return n.doubted || (m.sought(n) && m.waits(n)) }) {
			return
		}
		m.patient = false
	}
}

// waits reports whether n is a closure that is put off until the function around it is matched.
func (m *pairer) waits(n *node) bool { return m.patient && n.parent != nil && m.sought(n.outermost()) }

// prepareRound draws the conclusions from the latest matches.
func (m *pairer) prepareRound() {
	m.modelMatched()
	m.doubtNamesakes()
	m.matchUnchangedClosures()
}

// sought reports whether n is worth a search. Assembly and the like is
// followed only when its whole package moves. An Optional closure without old
// code is not sought either, since cgo has most likely generated it.
func (m *matcher) sought(n *node) bool {
	assembly := strings.HasSuffix(n.old.File, ".s")
	hidden := n.mode == Optional && (!strings.HasSuffix(n.old.File, ".go") || (n.parent != nil && n.old.Scheme == ""))
	return (n.pending() || n.doubted) && !assembly && !hidden
}

// modelMatched models the matches whose bodies are needed. It makes the sampled
// closures of a match that cannot be read pass through.
func (m *pairer) modelMatched() {
	var funcs []*ssacfg.Func
	for _, n := range m.all {
		if n.Func != nil && !n.settled && (n.sampled || n.encloses) {
			funcs = append(funcs, n.Func)
		}
	}
	m.prefetch(funcs)
	// The closures of a function that does not parse cannot be seen, and are not gone.
	for _, n := range m.all {
		if outer := n.outermost(); n.pending() && n.sampled && outer.Func != nil && !outer.settled && unreadable(outer.Func) {
			n.mode = Foreign
		}
	}
}

// unreadable reports whether a function that was to be modelled has got no body from its source.
func unreadable(f *ssacfg.Func) bool {
	declared := f.Start != 0 // A package's variables have no body to get.
	return declared && f.Scheme == ssacfg.SourceScheme && f.Lines == nil && f.Closures == nil && !f.External
}

// A shortlist is a sought function with its candidates.
type shortlist struct {
	n          *node
	proposed   []proposal
	candidates []evidence // best first, without those that a rule excludes
	namesake   *evidence  // for the function that it is seated on, if any
}

// A proposal is a candidate with the strongest pass that has found it.
type proposal struct {
	f  *ssacfg.Func
	by Reason
}

// round makes the matches that are clear now, and reports whether there were any.
// They are all decided before any is made, so the order of the functions does not matter.
func (m *pairer) round() bool {
	clear(m.pairs)
	m.index.widen()
	shortlists := m.gather()
	bids := bidsIn(shortlists)
	m.prefetchFamilies(shortlists)
	for _, s := range shortlists {
		s.candidates[0] = m.examine(s, bids)
	}
	progress := false
	for _, s := range shortlists {
		progress = m.apply(s) || progress
	}
	return progress
}

// gather collects and weighs every pass's candidates for the sought functions.
func (m *pairer) gather() []shortlist {
	var shortlists []shortlist
	var funcs []*ssacfg.Func
	for _, n := range m.all {
		if !m.sought(n) || m.waits(n) {
			continue
		}
		s := shortlist{n: n, proposed: m.propose(n)}
		for _, p := range s.proposed {
			funcs = append(funcs, p.f)
		}
		shortlists = append(shortlists, s)
	}
	m.index.include(funcs)
	for i := range shortlists {
		m.weighAll(&shortlists[i])
	}
	return slices.DeleteFunc(shortlists, func(s shortlist) bool { return s.candidates == nil })
}

// weighAll fills in the evidence for what has been proposed.
func (m *pairer) weighAll(s *shortlist) {
	n, callers := s.n, m.pollCallers(s.n)
	var weighed []evidence
	for _, p := range s.proposed {
		weighed = append(weighed, m.weigh(n, p.f, callers.agreement(p.f)))
	}
	for _, e := range weighed {
		e.outclassed = slices.ContainsFunc(weighed, func(other evidence) bool { return other.outclasses(e) && judge(other).verdict != exclude })
		if r := judge(e); r.verdict != exclude {
			s.candidates = append(s.candidates, e)
		} else if n.Func == nil && e.score > n.RunnerUp.Score {
			n.RunnerUp, n.Rule = e.candidate(), r.name
		}
	}
	slices.SortFunc(s.candidates, func(a, b evidence) int { return cmp.Or(cmp.Compare(b.score, a.score), byName(a.f, b.f)) })
	if n.doubted {
		s.namesake = new(m.weigh(n, n.Func, callers.agreement(n.Func)))
	}
}

// A bid is the score that one of today's functions has as a candidate for an old one.
type bid struct {
	by    *node
	score float64
}

// bidsIn returns the bids for each of today's functions.
func bidsIn(shortlists []shortlist) map[*ssacfg.Func][]bid {
	bids := map[*ssacfg.Func][]bid{}
	for _, s := range shortlists {
		for _, e := range s.candidates {
			bids[e.f] = append(bids[e.f], bid{s.n, e.score})
		}
	}
	return bids
}

// examine returns the evidence for a shortlist's best candidate, with how that stands beside the others.
func (m *pairer) examine(s shortlist, bids map[*ssacfg.Func][]bid) evidence {
	e := s.candidates[0]
	if len(s.candidates) > 1 {
		next := s.candidates[1]
		onlyOneAtHome := e.atHome && !next.atHome
		e.tied = e.score-next.score < tuned.Score.Margin && !onlyOneAtHome
	}
	e.hasDouble = slices.ContainsFunc(s.candidates[1:], func(other evidence) bool {
		return other.name.value >= e.name.value && other.callers.value >= e.callers.value
	})
	e.contested, e.sampledRival = e.taken, e.taken && e.held
	for _, b := range bids[e.f] {
		// Of two old functions that score about the same, one that the candidate is an exact copy of wins.
		winsTie := b.score-e.score < tuned.Score.Margin && sameCode(s.n.old, e.f) && !sameCode(b.by.old, e.f)
		if b.by != s.n && !winsTie && e.score-b.score < tuned.Score.Margin {
			e.contested, e.sampledRival = true, e.sampledRival || b.by.sampled
		}
	}
	e.ofFamily = m.ofFamily(s.n, e)
	e.namesake = s.namesake
	e.wrapped = s.namesake != nil && (m.leadsTo(s.namesake.f, e.f, maxDepth) || e.f.Outermost() == s.namesake.f)
	return e
}

// apply lets the rules decide on a shortlist's best candidate, and reports whether that is a match.
func (m *pairer) apply(s shortlist) bool {
	n, best := s.n, s.candidates[0]
	r := judge(best)
	n.Rule, n.RunnerUp, n.TiedWith, n.Likely = r.name, best.candidate(), Candidate{}, false
	if r.verdict == refuse {
		n.Likely = n.Func == nil && best.worthALook()
		if best.tied {
			n.TiedWith = s.candidates[1].candidate()
		}
		if s.namesake != nil {
			n.Candidate = s.namesake.candidate() // These figures can be compared with the runner-up's.
		}
		return false
	}

	n.RunnerUp = Candidate{}
	if len(s.candidates) > 1 {
		n.RunnerUp = s.candidates[1].candidate()
	}
	if s.namesake != nil {
		n.RunnerUp = s.namesake.candidate()
		m.unseat(n)
	}
	quality := r.verdict.quality()
	if quality == Adjusted && best.sameParent && best.f.Name == n.name {
		quality = Precise
	}
	first := slices.IndexFunc(s.proposed, func(p proposal) bool { return p.f == best.f })
	m.accept(n, best.candidate(), s.proposed[first].by, quality)
	return true
}
