// Package effect is the stage that predicts what the compiler does with a finished profile: which calls it
// optimizes because of it, and which of its edges cannot change the code at all.
package effect

import (
	"context"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Predictor knows the functions that some profiles name.
type Predictor struct {
	code  *today.Code
	funcs map[string]inliner.Instance // by the names in the profiles
	plain *inliner.Model
}

// New models the functions of today's code that the profiles name. It gives up when ctx ends, which the caller must check.
func New(ctx context.Context, code *today.Code, profiles ...edges.Weights) *Predictor {
	names := map[string]bool{}
	for _, profile := range profiles {
		for e := range profile {
			e = recording.Revealed(e)
			names[e.Caller], names[e.Callee] = true, true
		}
	}
	declared := map[*ssacfg.Func]bool{}
	for name := range names {
		keys := []string{linkname.Key(name)}
		if n := linkname.Parse(name); n.IsClosure() {
			keys = n.EnclosingIn(n.Package)
		}
		for _, key := range keys {
			if f := code.Program().Func(key); f != nil {
				declared[f] = true
			}
		}
	}
	code.Model(ctx, slices.Collect(maps.Keys(declared)))
	byKey := map[string]*ssacfg.Func{}
	for d := range declared {
		for f := range d.All() {
			byKey[f.Name] = f
		}
	}

	p := &Predictor{code: code, funcs: map[string]inliner.Instance{}}
	var funcs []*ssacfg.Func
	for name := range names {
		if f := byKey[linkname.Key(name)]; f != nil {
			p.funcs[name], funcs = inliner.Instance{Name: name, Func: f, TypeArgs: linkname.Parse(name).TypeArgs()}, append(funcs, f)
		}
	}
	code.ForInliner(ctx, funcs)
	p.plain = inliner.New(code, nil)
	return p
}

// An optimization is an inlining or a devirtualization. As in the compiler's messages,
// a call within an inlined body has the line of the outermost call.
type optimization struct {
	edges.Edge
	devirtualization bool
}

// Optimizations are what a profile makes the compiler do.
type Optimizations map[optimization]today.Origin

// Optimizations predicts those of a profile, which must be one that [New] was given.
func (p *Predictor) Optimizations(profile edges.Weights) Optimizations {
	m, found, callers := inliner.New(p.code, profile), Optimizations{}, map[string]bool{}
	for e := range profile {
		callers[e.Caller] = true
	}
	// Within a recursion, the costs depend on which function is asked for first.
	for _, name := range slices.Sorted(maps.Keys(callers)) {
		caller, exists := p.funcs[name]
		if !exists || m.Compile(caller) == nil {
			continue
		}
		origin := p.code.Origin(caller.Name)
		for _, call := range m.Calls(caller) {
			if call.Devirtualized {
				found[optimization{edges.Edge{Caller: caller.Name, Offset: call.Offset, Callee: call.Callee.Name}, true}] = origin
			}
		}
		for _, outermost := range m.Compile(caller).Copies {
			for _, n := range slices.AppendSeq([]*inliner.Node{outermost}, outermost.All()) {
				if n.NeedsHeat && !outermost.Closure {
					found[optimization{Edge: edges.Edge{Caller: caller.Name, Offset: outermost.Call.Offset, Callee: n.Name}}] = origin
				}
			}
		}
	}
	return found
}

// Count counts the optimizations that are not among the others, which may be nil.
func (o Optimizations) Count(others Optimizations) recording.ByOrigin {
	var c recording.ByOrigin
	for key, origin := range o {
		switch _, shared := others[key]; {
		case shared:
		case origin == today.Own:
			c.Own++
		case origin == today.Dependency:
			c.Dependencies++
		default:
			c.Standard++
		}
	}
	return c
}

// CanChange reports whether making a line hot can change today's code. The compiler
// knows only lines, so one call on it that a profile could optimize is enough.
func (p *Predictor) CanChange(line edges.Site) bool {
	caller, exists := p.funcs[line.Caller]
	if !exists {
		return true // Nothing is known of the caller, so the line may matter.
	}
	return slices.ContainsFunc(p.plain.Calls(caller), func(c inliner.Call) bool {
		return c.Offset == line.Offset && (c.Site.Kind != ssacfg.Static || p.plain.MayNeedHeat(c.Callee))
	})
}

// IsHarmless reports whether a profile that lacks a call is seen to give the same code:
// the compiler has inserted it, or its callee cannot be inlined, and so is no target for devirtualization either.
func (p *Predictor) IsHarmless(call edges.Edge) bool {
	if compiler.MayInsert(call.Caller, call.Callee) {
		return true
	}
	callee, exists := p.funcs[call.Callee]
	if !exists {
		return false
	}
	body, _ := p.code.Describe(callee.Func)
	return body.Obstacle != ""
}
