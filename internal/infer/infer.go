// Package infer finds call edges that were never measured but that today's
// code will have, or that the compiler will look for.
//
// [Program.Guess] weighs new calls by the flow through the blocks around them.
// [Program.Nest] continues inlining inside inlined bodies. Both work from the
// recorded samples alone, so nothing inferred is ever evidence.
package infer

import (
	"cmp"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/edges"
	"github.com/pgorefresh/pgorefresh/internal/recording"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// The values of the label on inferred samples.
const (
	Flow   = "flow"
	Nested = "nested"
)

// A Program is today's code with one recording carried to it.
type Program struct {
	Recording *recording.Recording
	Carry     func([]match.Frame) []match.Placed
	Today     *ssacfg.Program
	Model     func([]*ssacfg.Func)
	IsNew     func(*ssacfg.Func, *ssacfg.Site) bool

	heat map[string]*instance // see instances
}

// An instance is a function under one link name.
type instance struct {
	name  string
	f     *ssacfg.Func
	args  []string
	lines map[int]int64
	flow  map[*ssacfg.Block]int64
}

func (in *instance) declared() recording.Declared { return declared(in.f) }

func declared(f *ssacfg.Func) recording.Declared {
	return recording.Declared{File: f.File, Start: f.Start}
}

// each calls visit with every carried stack, and the index in it of the
// outermost frame that the compiler reads.
func (p *Program) each(visit func(placed []match.Placed, read int, weight int64)) {
	for stack, placed := range p.Recording.Carried(p.Carry) {
		if stack.Weight == 0 || len(stack.Frames) == 0 {
			continue
		}
		first := len(stack.Frames) - 1
		if read := p.Recording.Read(stack); read != nil {
			first = slices.Min(read)
		}
		if folded := func(f match.Placed) bool { return f.Folded }; slices.ContainsFunc(placed, folded) {
			placed = slices.DeleteFunc(slices.Clone(placed), folded)
		}
		visit(placed, slices.IndexFunc(placed, func(f match.Placed) bool { return f.From >= first }), stack.Weight)
	}
}

// callee returns the Go function that a call reaches by name, or nil.
func (p *Program) callee(s *ssacfg.Site) *ssacfg.Func {
	if f := p.Today.Func(s.Callee); s.Kind == ssacfg.Static && !s.Deferred && f != nil && !f.External && f.Symbol == "" {
		return f
	}
	return nil
}

// indirect reports whether a line has a call that a profile can devirtualize.
// Any edge from such a line takes part in choosing its target.
func indirect(l *ssacfg.Line) bool {
	return l != nil && slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool {
		return !s.Deferred && (s.Kind == ssacfg.Interface || s.Kind == ssacfg.Dynamic)
	})
}

// maxDisplaced is the share of the measured weight that inferred edges may
// push out of the hot set, in thousandths.
const maxDisplaced = 5

// Admit returns the candidates to add to the measured edges, with their final
// weights. An edge is only of use if it is hot, so one whose estimate is below
// the cut is dropped, and the others get just enough to stay above it. The more
// weight is added, the further the hot cut moves, so the weakest are left out
// if too much measured weight would turn cold.
func Admit(measured edges.Weights, candidates []recording.Inferred) []recording.Inferred {
	hot, cut := measured.Hot(), int64(0)
	for _, weight := range hot {
		if cut == 0 || weight < cut {
			cut = weight
		}
	}
	slices.SortFunc(candidates, func(a, b recording.Inferred) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Caller, b.Caller), a.Offset-b.Offset, cmp.Compare(a.Callee, b.Callee), cmp.Compare(a.Kind, b.Kind))
	})
	var admitted []recording.Inferred
	seen := map[edges.Edge]bool{}
	for _, c := range candidates {
		if c.Weight < cut || measured[c.Edge] > 0 || seen[c.Edge] {
			continue
		}
		seen[c.Edge], c.Weight = true, count.Add(cut, 1+cut/2)
		admitted = append(admitted, c)
	}
	for ; len(admitted) > 0; admitted = admitted[:len(admitted)*3/4] {
		all := make(edges.Weights, len(measured)+len(admitted))
		for e, weight := range measured {
			all[e] = weight
		}
		for _, c := range admitted {
			all[c.Edge] = c.Weight
		}
		now, displaced := all.Hot(), int64(0)
		for e, weight := range hot {
			if now[e] == 0 {
				displaced += weight
			}
		}
		cold := slices.ContainsFunc(admitted, func(c recording.Inferred) bool { return now[c.Edge] == 0 })
		if !cold && float64(displaced) <= float64(measured.Total())*maxDisplaced/1000 {
			return admitted
		}
	}
	return nil
}
