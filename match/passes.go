package match

import (
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A pass is one way to find a function whose name is gone.
type pass struct {
	reason Reason

	// propose looks up candidates in an index.
	propose func(m *matcher, n *node) []*ssacfg.Func

	// admit reports whether the evidence for one of them is enough.
	admit func(m *matcher, n *node, c Candidate) bool
}

// passes are ordered by the strength of their evidence. A match is credited to
// the first that proposes and admits it.
var passes = []pass{
	{Moved, proposeMoved, admitMoved},
	{Position, proposeClosures, admitClosure},
	{StrictHash, proposeStrict, admitStrict},
	{LooseHash, proposeLoose, admitLoose},
	{CallNames, proposeCallNames, admitCallNames},
	{CallGraph, proposeCallGraph, admitCallGraph},
	{NearName, proposeNearNames, admitNearName},
}

// without lists passes to leave out, by reason and separated by commas. The
// evaluation command sets it with -ldflags=-X to measure what each one adds.
var without string

func off(r Reason) bool {
	return without != "" && slices.Contains(strings.Split(without, ","), string(r))
}

const (
	// margin is the lead in score that a match needs over any rival. A changed
	// constant or field in a short function moves the score by about this much.
	margin = 0.06

	// strongScore separates adjusted matches from guessed ones.
	strongScore = 0.55

	// maxRounds bounds the chains of renames that teach further renames.
	maxRounds = 12
)

// matchFunctions settles what the user and the names decide, and then runs the
// passes in rounds for as long as they find more.
func (m *matcher) matchFunctions() {
	m.matchForced()
	m.matchNames()
	m.modelMatched()
	m.matchUnchangedClosures()
	if slices.ContainsFunc(m.all, m.sought) {
		m.index = newIndex(m)
		m.matchMovedPackages()
		m.matchRenamedTypes()
		for range maxRounds {
			m.modelMatched()
			m.matchUnchangedClosures()
			if !m.round() {
				break
			}
		}
		m.modelMatched()
		clear(m.pairs) // they were aligned before the last renames were known
	}
	m.modelHelpers()
}

// sought reports whether n is worth a search. Assembly and the like is
// followed only when its whole package moves. A closure that may be hidden, and
// that the old code does not show, is most likely one of cgo's.
func (m *matcher) sought(n *node) bool {
	assembly := strings.HasSuffix(n.old.File, ".s")
	hidden := n.mode == Optional && (!strings.HasSuffix(n.old.File, ".go") || (n.parent != nil && n.old.Scheme == ""))
	return n.pending() && !assembly && !hidden
}

func (m *matcher) modelMatched() {
	var funcs []*ssacfg.Func
	for _, n := range m.all {
		if n.Func != nil && !n.settled && (n.sampled || n.encloses) {
			funcs = append(funcs, n.Func)
		}
	}
	m.Model(funcs)
	// The closures of a function that does not parse cannot be seen, and are not gone.
	for _, n := range m.all {
		outer := n.outermost()
		if f := outer.Func; n.pending() && n.sampled && f != nil && !outer.settled && f.Scheme == ssacfg.SourceScheme && f.Lines == nil && f.Closures == nil && !f.External {
			n.mode = Foreign
		}
	}
}
