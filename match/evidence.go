package match

import (
	"path"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A measure is a share between 0 and 1, or is unknown because there was nothing
// to compare. An unknown measure speaks neither for a candidate nor against it.
type measure struct {
	value float64
	known bool
}

var unknown measure

func known(value float64) measure { return measure{value, true} }

// truth returns 1 for true and 0 for false.
func truth(holds bool) measure {
	if holds {
		return known(1)
	}
	return known(0)
}

func (m measure) atLeast(level float64) bool { return m.known && m.value >= level }
func (m measure) below(level float64) bool   { return m.known && m.value < level }

// figure returns m as a [Candidate] shows it.
func (m measure) figure() float64 {
	if !m.known {
		return -1
	}
	return m.value
}

// A size says how much the likeness of an old function's body can prove.
type size uint8

const (
	trivial     size = iota // unrelated functions may resemble it by chance
	substantial             // related ones may, as one getter resembles another
	large                   // only a copy can resemble it
)

// An evidence is all that speaks for and against an old function having become
// f, one of today's. The rules decide from it alone. In the comments of its fields
// and methods, "it" is the old function.
type evidence struct {
	f *ssacfg.Func

	body    measure // how much of the code is the same
	name    measure // how near the names are; between two closures, the positions
	callers measure // the share of its matched callers that call f in its place
	score   float64 // their weighted mean
	callees measure // the share of its callees that f calls too; it is part of body
	sampled measure // the same for the callees that were sampled

	size       size
	compared   bool // body comes from the old text or machine code, and not only from the sampled calls
	sameFile   bool
	sameType   bool // both are methods of one type, or of one that is known to be renamed
	atHome     bool // f is in its package, or in one that this is known to have moved to
	inStd      bool // it was in the standard library
	intoStd    bool // f is in a package of the standard library that it has no tie to
	closure    bool // it is a closure
	short      bool // it has few lines, whatever it calls
	forwards   bool // f is short and makes a call, so it may only pass its own call on
	sameParent bool // f is a closure of the function that its own function became
	newParent  bool // f is new code, or a closure of that
	uncalled   bool // no call of it is known, so no call site can bear a match out
	wasCaller  bool // f is the match of a function that called it
	existed    bool // the profiled program had f too, as another function
	held       bool // f is the match of a function that was sampled
	taken      bool // f existed, or another function has been matched with it

	// outclassed says that another candidate is as good by its callers, and clearly better by its body or its sampled calls.
	outclassed bool

	// A round adds these for the best candidate.
	tied         bool // another candidate scores about as well
	hasDouble    bool // another candidate has as near a name, and as many votes
	contested    bool // another old function has f, or wants it about as much
	sampledRival bool // that function was sampled
	ofFamily     bool // functions beside f that were there before resemble it about as much as f does
	namesake     *evidence
	wrapped      bool // the namesake calls f, or f is a closure of it

	// oneSite says that f is meant only for one call, whatever became of the others.
	oneSite bool
}

// candidate returns the figures that users see.
func (e evidence) candidate() Candidate {
	return Candidate{Func: e.f, Score: e.score, Body: e.body.figure(), Name: e.name.figure(), Graph: e.callers.figure()}
}

// weigh gathers the evidence that n became f, given what its callers say.
func (m *matcher) weigh(n *node, f *ssacfg.Func, callers measure) evidence {
	from, to := linkname.Package(n.old.Name), linkname.Package(f.Name)
	e := evidence{
		f:         f,
		body:      m.bodySimilarity(n, f),
		name:      m.nameSimilarity(n, f),
		callers:   callers,
		sampled:   m.sampledShare(n, f),
		size:      m.sizeOf(n, f),
		compared:  sameScheme(n.old, f),
		sameFile:  path.Base(n.old.File) == path.Base(f.File),
		atHome:    from == to || stem(from) == stem(to) || m.moves.count(from, to) > 0,
		inStd:     m.wasStd(from),
		closure:   n.parent != nil,
		short:     isThin(n.old),
		forwards:  m.mayForward(f),
		newParent: m.newOrRenamed(f.Outermost()),
		uncalled:  len(n.callers) == 0,
		wasCaller: slices.ContainsFunc(first(n.callers, maxCallers), func(c call) bool { return c.from != n && c.from.Func == f }),
		existed:   !m.available(n, f) && !m.newOrRenamed(f),
		held:      m.claimed[f] != nil && m.claimed[f].sampled,
		taken:     !m.available(n, f),
	}
	if keys := m.callsOf(n.old); len(keys) > 0 {
		e.callees = known(m.shareCalled(keys, f))
	}
	// Much code resembles some function of the standard library, so that is no candidate for code from outside it.
	e.intoStd = m.isStd(to) && !e.atHome && !e.inStd
	if e.closure && f.Parent != nil {
		outer := n.outermost().Func
		e.sameParent = (outer != nil && f.Outermost() == outer.Outermost()) || inLikeInit(n, f)
	}

	var score mean
	score.add(e.name, 1)
	score.add(e.callers, 1)
	score.add(e.body, bodyWeight(n, e))
	score.add(truth(e.sameFile), tuned.Score.File)
	if typ := receiver(n.name); typ != "" && !e.closure {
		e.sameType = e.atHome && m.sameType(typ, receiver(f.Outermost().Name))
		score.add(truth(e.sameType), tuned.Score.Type)
	}
	e.score = score.sum / score.weight
	return e
}

// outclasses reports whether e is so much better that another candidate is dropped, however near that one's name is.
func (e evidence) outclasses(other evidence) bool {
	if e.taken || !e.compared || (other.sameType && !e.sameType && other.likeName()) {
		return false
	}
	// Where its code went to two places, the one that makes none of the sampled calls did not run.
	if e.fairBody() && e.calledSomewhere() && e.sampled.atLeast(1) && other.makesNoSampledCall() {
		return true
	}
	if e.callers.value < other.callers.value {
		return false
	}
	if other.taken {
		return e.fairBody() && e.body.value >= other.body.value
	}
	// Between two that are otherwise about as good, the samples decide.
	if e.plausibleBody() && e.sampled.value > other.sampled.value && e.score > other.score-tuned.Score.Margin {
		return true
	}
	sameBody := e.body.atLeast(1) && other.body.below(1)
	farAhead := e.body.atLeast(tuned.Body.Strong) && other.body.below(e.body.value-tuned.Body.Takeover)
	return e.size >= substantial && (sameBody || farAhead)
}

// makesNoSampledCall reports whether the candidate calls none of the functions that the old one was seen to call.
func (e evidence) makesNoSampledCall() bool { return e.sampled == known(0) }

// sampledShare returns the share that f calls of the functions that n was seen to call by name.
func (m *matcher) sampledShare(n *node, f *ssacfg.Func) measure {
	keys := sampledKeys(n)
	if len(keys) == 0 {
		return unknown
	}
	return known(m.shareCalled(keys, f))
}

// sampledKeys returns the distinct callees that n was seen to call by name.
func sampledKeys(n *node) []ssacfg.Key {
	var keys []ssacfg.Key
	for site := range n.old.Sites() {
		if slices.ContainsFunc(n.calls[site.Offset], func(c *node) bool { return c.key == site.Key }) {
			keys = append(keys, site.Key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// bodyWeight returns how much the body counts in the score.
func bodyWeight(n *node, e evidence) float64 {
	switch {
	case !e.compared && !e.closure:
		return min(tuned.Score.LargeBody, tuned.Score.PerCallee*float64(len(n.callees)+len(n.old.Blocks)))
	case e.size == large:
		return tuned.Score.LargeBody
	}
	return tuned.Score.Body
}

// sizeOf returns how much it can prove that n's body is like f's.
func (m *matcher) sizeOf(n *node, f *ssacfg.Func) size {
	lines := len(n.old.Lines)
	if n.old.Partial {
		// An excerpt lacks some lines, of which only the number can be compared. So however
		// many those are, they count as no more than SubstantialLines.
		lines = min(n.old.Span+1, lines+tuned.Body.SubstantialLines)
	}
	if !sameScheme(n.old, f) {
		lines = 0
	}
	switch {
	case lines >= tuned.Body.LargeLines || len(n.callees) >= tuned.Body.LargeCalls:
		return large
	case lines >= tuned.Body.SubstantialLines || len(n.callees) >= tuned.Body.SubstantialCalls:
		return substantial
	}
	return trivial
}

// A mean is a weighted mean of the measures that are known.
type mean struct{ sum, weight float64 }

func (a *mean) add(m measure, weight float64) {
	if m.known {
		a.sum += weight * m.value
		a.weight += weight
	}
}

func (a mean) measure() measure {
	if a.weight == 0 {
		return unknown
	}
	return known(a.sum / a.weight)
}
