package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
)

// A Rule names the rule that accepted or refused a candidate. Later releases may have others.
type Rule string

// Meaning says in a few words when the rule applies.
func (r Rule) Meaning() string { return r.row().meaning }

// Accepts reports whether the rule accepts candidates.
func (r Rule) Accepts() bool { return r.row().verdict > refuse }

func (r Rule) row() rule {
	for _, row := range append(slices.Clip(rules), tooLittle) {
		if row.name == r {
			return row
		}
	}
	return rule{}
}

// A verdict is what a rule decides.
type verdict uint8

const (
	exclude verdict = iota // it is no candidate, and so no rival of the others either
	refuse
	guess
	accept
)

func (v verdict) quality() Quality {
	return [...]Quality{guess: Guessed, accept: Adjusted}[v]
}

type rule struct {
	name    Rule
	verdict verdict
	meaning string
	applies func(e evidence) bool
}

// rules decide on a candidate, and the first that applies gives the verdict. So their
// order says which evidence outweighs which. A match counts as adjusted only if two
// kinds of evidence agree, or if the body leaves no doubt.
var rules = []rule{
	{"into-std", exclude, "code does not move into the standard library", func(e evidence) bool {
		return e.intoStd
	}},
	{"stray-closure", exclude, "a small closure is like many that lie in unrelated functions", func(e evidence) bool {
		extracted := e.atHome && e.newParent
		plain := e.short || (!e.atHome && e.size < large)
		return e.closure && plain && !e.sameParent && !extracted && !e.calledInItsPlace()
	}},
	{"loop-body", exclude, "a function does not become the body of a loop", func(e evidence) bool {
		return !e.closure && compiler.IsLoopBody(e.f.Name)
	}},
	{"outclassed", exclude, "another candidate has more of its body, or of its sampled calls", func(e evidence) bool {
		return e.outclassed
	}},

	{"tie", refuse, "another candidate is about as good", func(e evidence) bool {
		return e.tied
	}},
	{"keeps-name", refuse, "the function of its old name is still the one that is meant", func(e evidence) bool {
		return e.namesake != nil && !e.beatsNamesake()
	}},
	{"takes-over", guess, "this call now goes to a like function that was there before", func(e evidence) bool {
		alike := e.sameBareName() || (e.size >= substantial && e.fairBody())
		return e.existed && e.oneSite && alike
	}},
	{"absorbed", accept, "a function that was there before now has its body and its callers", func(e evidence) bool {
		return e.existed && !e.held && e.compared && e.size >= substantial && e.strongBody() && e.calledInItsPlace()
	}},
	{"existed", refuse, "that function was already there beside it", func(e evidence) bool {
		return e.existed
	}},
	{"merged", guess, "it has much of a large body, which it shares with a function that was never sampled", func(e evidence) bool {
		return e.contested && !e.sampledRival && e.compared && e.size == large && e.fairBody() && e.likeName()
	}},
	{"rival", refuse, "another old function has as good a claim, and its callers show no merger", func(e evidence) bool {
		merged := e.calledInItsPlace() && (e.fairBody() || (e.sameBareName() && e.plausibleBody()))
		return e.contested && !merged && !e.replacesCaller()
	}},

	{"same-body", accept, "it has the same instructions", func(e evidence) bool {
		distinct := e.size >= substantial || e.calledSomewhere() || e.name.atLeast(tuned.Name.Same) || (e.sameBareName() && !e.callers.known)
		return e.compared && e.body.atLeast(1) && (distinct || e.replacesCaller())
	}},

	{"family", refuse, "the functions beside it are just as similar, as getters and generated code are", func(e evidence) bool {
		return e.ofFamily
	}},
	{"uncalled", refuse, "nothing is known to call it, and its body and its name have both changed", func(e evidence) bool {
		return e.uncalled && e.compared && !e.closure && e.body.below(tuned.Body.Strong) && e.name.below(tuned.Name.Same)
	}},
	{"std-by-calls", refuse, "without its old text, a function of the standard library needs its name to agree too", func(e evidence) bool {
		// Its place in its caller is known only by the spacing of the calls, which a release of Go changes.
		backed := e.calledSomewhere() && (e.sameBareName() || (e.likeName() && e.size >= substantial && e.fairBody()))
		return e.inStd && !e.compared && !e.closure && !backed && !e.name.atLeast(tuned.Name.Same)
	}},

	{"body-and-callers", accept, "its body is alike, and its callers call it in the same places", func(e evidence) bool {
		distinctive := e.compared || e.sameBareName() || (!e.inStd && (e.size >= substantial || e.likeName()))
		return e.fairBody() && e.calledInItsPlace() && distinctive
	}},
	{"name-and-callers", accept, "its name is nearly the same, and its callers call it in the same places", func(e evidence) bool {
		// In another package it may be just another type's method for the same interface.
		related := e.atHome || !e.body.below(tuned.Body.Fair)
		// A call through an interface votes for every method of that name, so the callers may not single this one out.
		singledOut := !e.hasDouble || e.fairBody()
		return e.sameBareName() && e.calledInItsPlace() && e.plausibleBody() && related && singledOut
	}},
	{"same-place", accept, "it is the closure in that place of its function", func(e evidence) bool {
		return e.sameParent && e.likeName() && !e.body.below(tuned.Body.Fair)
	}},

	{"calls-alone", guess, "its old text is missing, and only the calls that it makes are alike", func(e evidence) bool {
		unopposed := !e.callers.known || e.namesake != nil
		placed := e.sameParent || (e.size == substantial && e.atHome && unopposed)
		return !e.compared && ((e.size == large && e.fairBody()) || (e.strongBody() && placed))
	}},
	{"short-body", guess, "it has the same few instructions and callees, in the same file", func(e evidence) bool {
		unopposed := !e.callers.known && e.namesake == nil
		return e.compared && e.body.atLeast(1) && !e.callees.below(1) && e.atHome && e.sameFile && unopposed
	}},
	{"body-alone", guess, "only its body is alike", func(e evidence) bool {
		unopposed := e.strongBody() || (e.fairBody() && !e.callers.below(tuned.Callers.Some))
		return e.compared && unopposed && (e.size >= substantial || e.sameParent)
	}},
	{"two-clues", guess, "two of its body, its name and its callers are somewhat alike", func(e evidence) bool {
		body := e.body.atLeast(tuned.Body.Weak)
		withCallers := (body && e.calledSomewhere()) || (e.likeName() && e.calledInItsPlace())
		// Read and Write have near names and like bodies. So without callers, the name or the body must be nearer than that.
		distinctive := (e.size == large && !e.callees.below(tuned.Body.Fair)) || (e.size == substantial && (e.fairBody() || !e.compared))
		named := e.sameBareName() || (e.likeName() && (distinctive || e.sameParent || e.strongBody()))
		unopposed := !e.callers.below(tuned.Callers.Some) || e.name.atLeast(tuned.Name.Same) || e.strongBody()
		withName := body && named && unopposed
		return (withCallers || (withName && e.atHome)) && e.score >= tuned.Score.Least
	}},
	{"callers-alone", guess, "nothing is known of its body, but all its callers call it in the same places", func(e evidence) bool {
		return !e.body.known && e.callers.atLeast(tuned.Callers.Sure)
	}},
	{"rewritten", guess, "its body is another, but it has its name on the same type, or for a closure its place", func(e evidence) bool {
		named := (e.sameType && e.name.atLeast(tuned.Name.Same)) || (e.sameParent && e.sameBareName())
		return named && !e.callers.below(tuned.Callers.Some)
	}},
	{"name-alone", guess, "nothing is known of its body, but its name is nearly the same", func(e evidence) bool {
		nearby := e.sameFile || e.name.atLeast(tuned.Name.Same)
		return !e.body.known && e.sameBareName() && e.atHome && (e.calledSomewhere() || (nearby && !e.callers.known))
	}},
}

// tooLittle decides if no rule applies.
var tooLittle = rule{name: "too-little", verdict: refuse, meaning: "too little speaks for it"}

// judge returns the rule that decides on a candidate.
func judge(e evidence) rule {
	for _, r := range rules {
		if r.applies(e) && !off(r.name) {
			return r
		}
	}
	return tooLittle
}

func (e evidence) strongBody() bool       { return e.body.atLeast(tuned.Body.Strong) }
func (e evidence) fairBody() bool         { return e.body.atLeast(tuned.Body.Fair) }
func (e evidence) plausibleBody() bool    { return !e.body.below(tuned.Body.Weak) }
func (e evidence) likeName() bool         { return e.name.atLeast(tuned.Name.Like) }
func (e evidence) sameBareName() bool     { return e.name.atLeast(tuned.Name.SameBare) }
func (e evidence) calledSomewhere() bool  { return e.callers.atLeast(tuned.Callers.Some) }
func (e evidence) calledInItsPlace() bool { return e.callers.atLeast(tuned.Callers.Strong) }

// worthALook reports whether a refused candidate should be shown to the user as a likely rename.
func (e evidence) worthALook() bool {
	alike := e.plausibleBody() || e.likeName()
	return e.score >= tuned.Score.Likely && alike && !e.existed && !e.ofFamily
}

// replacesCaller reports whether its body is now the whole of a function that used to call it.
func (e evidence) replacesCaller() bool { return e.wasCaller && e.compared && e.body.atLeast(1) }

// beatsNamesake reports whether the candidate, and not the function that has the old
// name, is the one that the samples are now about.
func (e evidence) beatsNamesake() bool {
	other := e.namesake
	if e.calledSomewhere() && e.callers.value > other.callers.value {
		return e.body.value >= other.body.value
	}
	if !e.body.known {
		return e.sameFile && !other.sameFile
	}
	// The namesake stays the match while the callers still use it. If it calls the candidate,
	// the sampled calls are later found in there, as in any helper.
	inUse := (e.wrapped && !other.callers.below(tuned.Callers.Some)) || (!other.forwards && (e.wrapped || other.calledSomewhere()))
	identified := e.compared || e.sameBareName() || (e.sameType && other.forwards)
	ahead := e.body.value-other.body.value >= tuned.Body.Takeover || (e.wrapped && e.body.value > other.body.value)
	return !inUse && identified && e.fairBody() && ahead
}
