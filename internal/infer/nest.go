package infer

import (
	"go/version"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// CanNest reports whether a toolchain is known to look up a call in an inlined
// body by the outermost function. No document promises that it does.
func CanNest(goVersion string) bool {
	return slices.Contains([]string{"go1.26", "go1.27"}, version.Lang(goVersion))
}

const (
	// maxNesting is how many inlined bodies may lie around a nested call.
	maxNesting = 3

	// maxInlinedLines is a length in lines of code that no function within the
	// compiler's budget of 2000 nodes reaches in practice.
	maxInlinedLines = 400
)

// A nesting is a call in an inlined body, under the key that the compiler uses for it.
type nesting struct {
	edges.Edge
	host, body, callee *ssacfg.Func
}

// Nest returns an edge for each hot call that the samples show inside a chain
// of calls which the compiler may inline, keyed by the chain's outermost
// function. Each has the weight of the samples that show it.
func (p *Program) Nest(measured edges.Weights) []recording.Inferred {
	hot := measured.Hot()
	chains := map[nesting]int64{}
	p.each(func(placed []match.Placed, read int, weight int64) {
		for at := read; at+1 < len(placed); at++ {
			body, callee := placed[at], placed[at+1]
			if !p.inlines(body, callee) || hot[edges.Edge{Caller: body.Name, Offset: body.Offset, Callee: callee.Name}] == 0 {
				continue
			}
			for k := at - 1; k >= max(0, at-maxNesting) && p.inlines(placed[k], placed[k+1]); k-- {
				host := placed[k]
				if slices.ContainsFunc(placed[k+1:at+1], func(f match.Placed) bool { return f.Func == host.Func }) {
					break
				}
				e := edges.Edge{Caller: host.Name, Offset: body.Func.Start + body.Offset - host.Func.Start, Callee: callee.Name}
				n := nesting{e, host.Func, body.Func, callee.Func}
				chains[n] = count.Add(chains[n], weight)
			}
		}
	})

	c := &collisions{Program: p, hot: map[string]bool{}, inside: map[*ssacfg.Func][]*ssacfg.Func{}}
	for e := range hot {
		c.hot[linkname.Key(e.Callee)] = true
	}
	c.prepare(slices.Collect(maps.Keys(chains)))
	var found []recording.Inferred
	for n, weight := range chains {
		if !c.collides(n) {
			found = append(found, recording.Inferred{Edge: n.Edge, From: declared(n.host), To: declared(n.callee), Weight: weight, Kind: Nested})
		}
	}
	return found
}

// inlines reports whether the compiler may inline callee where caller calls it.
func (p *Program) inlines(caller, callee match.Placed) bool {
	if caller.Func == nil || callee.Func == nil || caller.Quality == match.Unmatched || caller.Quality == match.Unchecked || !small(callee.Func) {
		return false
	}
	l := caller.Func.Line(caller.Offset)
	return l != nil && slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool {
		// An interface call is inlined once it is devirtualized.
		return p.callee(s) == callee.Func || s.Kind == ssacfg.Interface && !s.Deferred && s.Callee == linkname.Bare(callee.Func.Name)
	})
}

// small reports whether f may be inlinable at all.
func small(f *ssacfg.Func) bool {
	return !f.External && len(f.Lines) <= maxInlinedLines && !slices.ContainsFunc(f.Lines, func(l *ssacfg.Line) bool {
		return slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool { return s.Deferred })
	})
}

// collisions finds the other calls that share a nested call's key. The key has
// no file in it, so any body inlined into the host may have the same line.
type collisions struct {
	*Program
	hot    map[string]bool // callees, by key
	inside map[*ssacfg.Func][]*ssacfg.Func
}

// maxCheapLines is a length that no function within the ordinary inlining
// budget of 80 nodes reaches in practice, comments included.
const maxCheapLines = 60

// prepare lists what may be inlined into each host, modelling it a level at a time.
func (c *collisions) prepare(nestings []nesting) {
	frontier := map[*ssacfg.Func][]*ssacfg.Func{}
	for _, n := range nestings {
		frontier[n.host] = []*ssacfg.Func{n.host}
	}
	for range maxNesting + 1 {
		var batch []*ssacfg.Func
		for host, funcs := range frontier {
			var next []*ssacfg.Func
			for _, f := range funcs {
				for _, l := range f.Lines {
					for _, s := range l.Sites {
						g := c.callee(s)
						if g != nil && (c.hot[g.Name] || g.Span <= maxCheapLines) && !slices.Contains(c.inside[host], g) {
							c.inside[host], next = append(c.inside[host], g), append(next, g)
						}
					}
				}
			}
			frontier[host], batch = next, append(batch, next...)
		}
		c.Model(batch)
	}
}

func (c *collisions) collides(n nesting) bool {
	own := n.host.Line(n.Offset)
	if indirect(own) || c.callsHot(own) {
		return true
	}
	line := n.host.Start + n.Offset
	return slices.ContainsFunc(c.inside[n.host], func(f *ssacfg.Func) bool { return f != n.body && c.callsHot(f.Line(line-f.Start)) })
}

// callsHot reports whether heating a line would change what is inlined there:
// only a callee that is hot somewhere is eligible.
func (c *collisions) callsHot(l *ssacfg.Line) bool {
	return l != nil && slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool { return s.Kind == ssacfg.Static && c.hot[s.Callee] })
}
