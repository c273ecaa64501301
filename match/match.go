package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// DefaultNameDistance is the usual value of [Options.NameDistance]. Two edits
// allow for a new receiver and one changed word.
const DefaultNameDistance = 2

// Options steer the matcher. The functions in it may be nil.
type Options struct {
	// Renames forces matches, from a recorded name to today's, both without
	// type arguments. An empty value forbids any match.
	Renames map[string]string

	// NameDistance is the most edits, of letters or of whole words, by which
	// names may differ and still count as near. With 0 no name is near.
	NameDistance int

	// MinQuality parks every call that would be carried with less.
	MinQuality Quality

	// Main is the import path of the main package, which tests record it under.
	Main string

	// Removed are old functions that were not sampled and whose names are gone.
	// They compete for today's functions.
	Removed []*ssacfg.Func

	// Existed reports whether the profiled program is known to have had a
	// function of this name.
	Existed func(name string) bool

	// Module returns the path of the module that holds one of today's
	// packages, or "" for the standard library.
	Module func(pkg string) string

	// Imports reports whether one of today's packages imports another directly.
	Imports func(from, to string) bool

	// Edited returns the profiled code of a function whose text has changed since, sampled or
	// not. It returns nil for any other. The result may lack a body until Model is asked for that.
	Edited func(name string) *ssacfg.Func

	// Model fills in the bodies of functions that were only indexed.
	Model func([]*ssacfg.Func)

	// CopiesRenamed says that today's compiler gives a closure a new name when
	// it inlines the function around it, as Go does before 1.27.
	CopiesRenamed bool
}

// A Reason names the strongest clue that led to a match.
type Reason string

// The reasons, strongest first.
const (
	Forced     Reason = "forced"
	SameName   Reason = "name"
	Moved      Reason = "moved"
	Receiver   Reason = "receiver"
	Exchanged  Reason = "exchanged"
	Position   Reason = "position"
	StrictHash Reason = "strict-hash"
	LooseHash  Reason = "loose-hash"
	CallNames  Reason = "call-names"
	CallGraph  Reason = "call-graph"
	NearName   Reason = "edit-distance"
	SameLines  Reason = "same-lines"
)

// A Candidate is one of today's functions with the evidence for it. Each
// figure is between 0 and 1, or negative if there was nothing to compare.
type Candidate struct {
	Func  *ssacfg.Func
	Score float64 // the weighted mean of the others, and of whether file and receiver stayed
	Body  float64 // how much of the code is the same
	Name  float64 // how near the names are; for a closure, the positions
	Graph float64 // how well its callers and callees agree
}

// A Match says what became of a sampled function.
type Match struct {
	Candidate           // Func is nil if there is no match
	Reason    Reason    // empty if there is no match
	Quality   Quality   // the best that a call of it can have
	RunnerUp  Candidate // the best candidate that was not chosen, if there was one

	// Rule is the rule that accepted the match, or that refused the runner-up in
	// its place. It is empty if there was nothing to decide.
	Rule Rule

	// TiedWith is the candidate that was about as good as the runner-up, if neither was chosen.
	TiedWith Candidate

	// Likely says that there is no match, but that the runner-up is worth a look.
	Likely bool
}

// A Result holds the pairs of two programs. It is not safe for concurrent use.
type Result struct{ m *placer }

// Programs matches the sampled functions with today's.
func Programs(sampled []*Sampled, today *ssacfg.Program, opts Options) *Result {
	checkLeftOut()
	m := newMatcher(today, opts)
	for _, s := range sampled {
		m.add(s)
	}
	for _, f := range opts.Removed {
		m.nodeOf(f)
	}
	m.link(sampled)
	newPairer(m).matchFunctions()
	return &Result{newPlacer(m)}
}

// Match returns the match of a function that was given to Programs.
func (r *Result) Match(s *Sampled) Match {
	n := r.m.nodes[s]
	match := n.Match
	if n.passesThrough() {
		match.Quality = Unchecked
	}
	return match
}

// IsNew reports whether today's f makes a call that the profiled code did not
// make there. With no old code to compare, it goes by whether the callee is new.
func (r *Result) IsNew(f *ssacfg.Func, s *ssacfg.Site) bool {
	n := r.m.claimed[f]
	if n == nil || !n.sampled {
		return r.m.isNew(f)
	}
	p := r.m.pair(n, f)
	oldLineUnknown := n.old.Scheme == "" || (n.old.Partial && p.oldLine(f.Line(s.Offset)) == nil)
	if oldLineUnknown {
		callee := r.m.callee(s)
		return !p.same && callee != nil && r.m.isNew(callee)
	}
	return !p.same && p.novel(f.Line(s.Offset), s)
}

// Lands reports whether today's code is seen to be able to make this call: by
// name, through an interface with such a method, or through a func value of the
// callee's type. It reports false for generic callees, whose shapes it cannot judge.
func (r *Result) Lands(caller string, offset int, callee string) bool {
	f, g := r.m.today.Func(linkname.Key(caller)), r.m.today.Func(callee)
	if f == nil || g == nil || g.Generic || r.m.body(f).Line(offset) == nil {
		return false
	}
	return slices.ContainsFunc(f.Line(offset).Sites, func(s *ssacfg.Site) bool {
		switch s.Kind {
		case ssacfg.Interface:
			return receiver(g.Name) != "" && s.Callee == linkname.Bare(g.Name)
		case ssacfg.Dynamic:
			return s.Signature != 0 && s.Signature == r.m.body(g).Signature
		}
		return r.m.callee(s) == g
	})
}

// Blocks pairs the blocks of a sampled function's old code with today's.
func (r *Result) Blocks(s *Sampled) map[*ssacfg.Block]*ssacfg.Block {
	n := r.m.nodes[s]
	if n.Func == nil {
		return nil
	}
	return r.m.pair(n, n.Func).blockPairs()
}
