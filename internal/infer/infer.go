// Package infer finds call edges that were never measured but that today's
// code will have, or that the compiler will look for.
//
// [Program.Guess] weighs new calls by the flow through the blocks around them.
// [Program.Nest] continues inlining inside inlined bodies. Both work from the
// recorded samples alone, so nothing inferred is ever evidence.
package infer

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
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
