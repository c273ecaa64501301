package today

import (
	"context"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file makes today's code an [inliner.Code].

const (
	// maxCheapLines is a length that next to no function within the ordinary
	// inlining budget reaches, comments included.
	maxCheapLines = 30

	// maxCheapestLines is the same for calls in a function of 5,000 nodes or more, where the budget is 20 and not 80.
	maxCheapestLines = 8

	// cheapLevels is how far cheap callees are followed into one another. A callee
	// beyond that counts as a call, which costs about as much as a cheap body.
	cheapLevels = 3
)

// ForInliner is like [Code.Bodies], and also models what may be inlined into the
// functions without being hot.
func (c *Code) ForInliner(ctx context.Context, funcs []*ssacfg.Func) map[*ssacfg.Func]*ssacfg.Func {
	bodies := c.Bodies(ctx, funcs)
	level, seen := slices.Collect(maps.Values(bodies)), map[*ssacfg.Func]bool{}
	for range cheapLevels {
		var callees []*ssacfg.Func
		for _, f := range level {
			maxLines := maxCheapLines
			if body, _ := c.Describe(f); body.IsBig() {
				maxLines = maxCheapestLines
			}
			for s := range f.Sites() {
				// An executable does not tell a function's length until that is modelled.
				if g := c.Program().Func(s.Callee); s.Kind == ssacfg.Static && g != nil && g.Span <= maxLines && !seen[g] {
					seen[g] = true
					callees = append(callees, g)
				}
			}
		}
		c.Model(ctx, callees)
		// The callees of a function matter only if it may be inlined without being hot.
		level = slices.DeleteFunc(callees, c.neverCheap)
	}
	return bodies
}

// neverCheap reports whether a modelled function is over the ordinary budget whatever its calls cost.
func (c *Code) neverCheap(f *ssacfg.Func) bool {
	body, known := c.Describe(f)
	return !known || body.Obstacle != "" || body.Nodes-body.Discount > inliner.Budget
}

// Sees reports whether the compiler can know of callee when it compiles caller,
// which is taken to need a direct import. The truth depends on what the export data of the
// imports mention, which may lack an unexported type and may have a type of another package.
// An executable does not tell the imports.
func (c *Code) Sees(caller, callee *ssacfg.Func) bool {
	if c.Tree == nil {
		return true
	}
	from, _ := c.Loader.Origin(caller)
	to, _ := c.Loader.Origin(callee)
	return from != nil && (from == to || from.Imports(to))
}

// Describe returns what the inliner needs to know of a function, and false if
// that has not been modelled.
func (c *Code) Describe(f *ssacfg.Func) (inliner.Body, bool) {
	switch {
	case f.External:
		return inliner.Body{Obstacle: inliner.NoBody}, true
	case len(f.Lines) == 0:
		return inliner.Body{}, false
	case c.Tree != nil:
		return c.Loader.Describe(f)
	case c.described == nil:
		c.described, c.footprints = map[*ssacfg.Func]inliner.Body{}, c.Binary.Footprints()
	}
	if _, known := c.described[f]; !known {
		c.described[f] = c.describeMachineCode(f)
	}
	return c.described[f], true
}

// nodesPerLine is the mean cost of a line that has machine code.
const nodesPerLine = 7

// describeMachineCode estimates a body from the executable. That shows no
// directives such as //go:noinline, so they are inferred from what the compiler did.
func (c *Code) describeMachineCode(f *ssacfg.Func) inliner.Body {
	body := inliner.Body{Nodes: nodesPerLine * len(f.Lines), Lines: map[int]inliner.Line{}}
	for _, l := range f.Lines {
		body.Lines[l.Offset] = inliner.Line{Nodes: nodesPerLine}
	}
	calls := 0
	for s := range f.Sites() {
		switch {
		case s.Deferred || s.Callee == compiler.DeferReturn:
			body.Obstacle = inliner.Defers
		case s.Callee == compiler.NewGoroutine:
			body.Obstacle = inliner.Spawns
		case s.Kind != ssacfg.Inserted:
			calls++
		}
	}
	inlined := c.Binary.Inlined(f.Name)
	switch {
	case inlined && calls == 0:
		body.Nodes = min(body.Nodes, inliner.Budget)
	case !inlined && body.Obstacle == "" && inliner.SurelyCheap(body.Nodes, calls):
		body.Obstacle = inliner.Directive // Nothing else keeps so small a function from being inlined.
	}

	for _, name := range c.Binary.Instances(f.Name) {
		for _, size := range c.Binary.Allocations(name) {
			body.Allocate(size)
		}
		body.Memory, body.Buffer = max(body.Memory, c.footprints[name].Frame), max(body.Buffer, c.footprints[name].Frame)
		body.NoSplit = body.NoSplit || c.Binary.IsNoSplit(name)
	}
	// Only the runtime may forbid write barriers, and an executable does not show where it does.
	body.NoWriteBarrier = compiler.InRuntime(f.Name)
	return body
}
