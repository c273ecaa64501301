package passes

import (
	"context"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

const (
	// maxNesting is how many inlined bodies may lie around a nested call.
	maxNesting = 3

	// maxInlinedLines is a length in lines of code that no function within the
	// compiler's budget of 2000 nodes reaches in practice.
	maxInlinedLines = 400

	// maxCheapLines is a length that no function within the ordinary inlining
	// budget of 80 nodes reaches in practice, comments included.
	maxCheapLines = 60
)

// A nesting is a call in a body that is inlined into a host, under the key that
// the compiler uses for it: the host's name, and the call's line less the host's
// start line.
type nesting struct {
	edges.Edge
	host, body, callee *ssacfg.Func
}

// nest proposes an edge for each hot call that the samples show inside a chain of
// calls which the compiler may inline. Each has the weight of the samples that show it.
func nest(ctx context.Context, d draft.Draft) draft.Draft {
	code, hot := d.Carried.Today, d.Measured().Weights().Hot()
	program := code.Program()
	bodies := code.Bodies(ctx, nearLeaves(d))
	weights := map[nesting]int64{}
	for c := range chains(d.Carried) {
		for i := max(0, c.firstRead-maxNesting); i < len(c.frames); i++ {
			if body := bodies[c.frames[i].Func]; body != nil {
				c.frames[i].Func = body
			}
		}
		for at := c.firstRead; at+1 < len(c.frames); at++ {
			body, callee := c.frames[at], c.frames[at+1]
			if !mayInline(program, body, callee) || hot[edges.Edge{Caller: body.Name, Offset: body.Offset, Callee: callee.Name}] == 0 {
				continue
			}
			for k := at - 1; k >= max(0, at-maxNesting) && mayInline(program, c.frames[k], c.frames[k+1]); k-- {
				host := c.frames[k]
				if slices.ContainsFunc(c.frames[k+1:at+1], func(f match.Placed) bool { return f.Func == host.Func }) {
					break // The compiler does not inline a function into itself.
				}
				e := edges.Edge{Caller: host.Name, Offset: body.Func.Start + body.Offset - host.Func.Start, Callee: callee.Name}
				n := nesting{e, host.Func, body.Func, callee.Func}
				weights[n] = count.Add(weights[n], c.weight)
			}
		}
	}

	others := newCollisions(ctx, code, hot, slices.Collect(maps.Keys(weights)))
	var found []draft.Inferred
	for n, weight := range weights {
		if !others.collide(n) {
			found = append(found, draft.Inferred{Edge: n.Edge, From: n.host, To: n.callee, Weight: weight, By: recording.Nested})
		}
	}
	return propose(d, found)
}

// nearLeaves returns the functions that can be part of a nesting.
func nearLeaves(d draft.Draft) []*ssacfg.Func {
	near := map[*ssacfg.Func]bool{}
	for c := range chains(d.Carried) {
		for _, frame := range c.frames[max(0, c.firstRead-maxNesting):] {
			if frame.Func != nil {
				near[frame.Func] = true
			}
		}
	}
	return slices.Collect(maps.Keys(near))
}

// mayInline reports whether the compiler may inline callee where caller calls it.
func mayInline(program *ssacfg.Program, caller, callee match.Placed) bool {
	placed := caller.Func != nil && caller.Quality != match.Unmatched && caller.Quality != match.Unchecked
	if !placed || callee.Func == nil || !mayBeInlinable(callee.Func) {
		return false
	}
	l := caller.Func.Line(caller.Offset)
	return l != nil && slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool {
		// An interface call is inlined once it is devirtualized.
		method := s.Kind == ssacfg.Interface && !s.Deferred && s.Callee == linkname.Bare(callee.Func.Name)
		return method || staticCallee(program, s) == callee.Func
	})
}

// mayBeInlinable reports whether f is Go, is short enough, and defers nothing.
func mayBeInlinable(f *ssacfg.Func) bool {
	defers := func(l *ssacfg.Line) bool {
		return slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool { return s.Deferred })
	}
	return !f.External && len(f.Lines) <= maxInlinedLines && !slices.ContainsFunc(f.Lines, defers)
}

// collisions finds the other calls that share a nested call's key. The key has no
// file in it, so any body that is inlined into the host may have the same line.
type collisions struct {
	hotCallees map[string]bool                 // without type arguments
	inlined    map[*ssacfg.Func][]*ssacfg.Func // what may be inlined into each host
}

// newCollisions lists what may be inlined into the hosts, modelling it a level at a time.
func newCollisions(ctx context.Context, code *today.Code, hot edges.Weights, nestings []nesting) collisions {
	c := collisions{map[string]bool{}, map[*ssacfg.Func][]*ssacfg.Func{}}
	for e := range hot {
		c.hotCallees[linkname.Key(e.Callee)] = true
	}
	frontier := map[*ssacfg.Func][]*ssacfg.Func{}
	for _, n := range nestings {
		frontier[n.host] = []*ssacfg.Func{n.host}
	}
	for range maxNesting + 1 {
		var batch []*ssacfg.Func
		for host, funcs := range frontier {
			frontier[host] = c.addCallees(code.Program(), host, funcs)
			batch = append(batch, frontier[host]...)
		}
		code.Model(ctx, batch)
	}
	return c
}

// addCallees adds the callees of funcs that may be inlined into a host, and
// returns those that were not listed for it yet.
func (c collisions) addCallees(program *ssacfg.Program, host *ssacfg.Func, funcs []*ssacfg.Func) []*ssacfg.Func {
	listed := len(c.inlined[host])
	for _, f := range funcs {
		for _, l := range f.Lines {
			for _, s := range l.Sites {
				g := staticCallee(program, s)
				if g != nil && (c.hotCallees[g.Name] || g.Span <= maxCheapLines) && !slices.Contains(c.inlined[host], g) {
					c.inlined[host] = append(c.inlined[host], g)
				}
			}
		}
	}
	return c.inlined[host][listed:]
}

// collide reports whether the key of a nesting would change how another call is compiled.
func (c collisions) collide(n nesting) bool {
	own := n.host.Line(n.Offset)
	if hasIndirectCall(own) || c.callsHot(own) {
		return true
	}
	line := n.host.Start + n.Offset
	return slices.ContainsFunc(c.inlined[n.host], func(f *ssacfg.Func) bool { return f != n.body && c.callsHot(f.Line(line-f.Start)) })
}

// callsHot reports whether making a line hot would change what is inlined there.
// Only a callee that is hot somewhere is eligible. The line may be nil.
func (c collisions) callsHot(l *ssacfg.Line) bool {
	return l != nil && slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool { return s.Kind == ssacfg.Static && c.hotCallees[s.Callee] })
}
