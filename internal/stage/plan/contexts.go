package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file sorts the samples by calling context: by the chain of calls that leads
// from a function down to them. Each link of such a chain is a call that could be inlined into that function.

// A callTree holds the samples below one function, when it is reached in one way. Weights are in percent of all the samples.
type callTree struct {
	// own is the weight that the compiler gives to the call that leads here, which is the
	// time in the function's own code. below also counts the time in what it calls, some levels down.
	own, below float64

	calls map[sampledCall]*callTree
}

// A sampledCall is a call within a known function.
type sampledCall struct {
	offset int
	callee string
}

// at returns the tree of one call, or nil if that has no samples. The tree t may be nil too.
func (t *callTree) at(offset int, callee string) *callTree {
	if t == nil {
		return nil
	}
	return t.calls[sampledCall{offset, callee}]
}

// sorted returns the calls of a tree, which may be nil, by line and callee.
func (t *callTree) sorted() []sampledCall {
	if t == nil {
		return nil
	}
	return slices.SortedFunc(maps.Keys(t.calls), func(a, b sampledCall) int {
		return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.callee, b.callee))
	})
}

func (t *callTree) extend(call sampledCall) *callTree {
	if t.calls[call] == nil {
		if t.calls == nil {
			t.calls = map[sampledCall]*callTree{}
		}
		t.calls[call] = new(callTree)
	}
	return t.calls[call]
}

// A host is a function that calls may be inlined into.
type host struct {
	inliner.Instance // under the name by which the compiler looks it up
	samples          *callTree
}

// line returns the name by which the compiler knows one of the host's keys.
func (h *host) line(key int) edges.Site { return edges.Site{Caller: h.Name, Offset: key} }

// samplesOf returns the samples of a copy within the host, or nil if it has none there.
func (h *host) samplesOf(n *inliner.Node) *callTree {
	if n.Parent == nil {
		return h.samples
	}
	return h.samplesOf(n.Parent).at(n.Call.Offset, n.Name)
}

// contexts holds the call tree of each function near the leaves of the stacks.
type contexts struct {
	hosts  []*host // by name
	byName map[string]*host
	total  float64 // the weight of all the samples, as the profile has it
}

// maxNesting is how many calls may lie between a host and those that the compiler reads of a stack.
const maxNesting = 6

// newContexts builds the trees of a draft's samples and its inferred edges, and models their functions.
func newContexts(ctx context.Context, d draft.Draft) contexts {
	c := contexts{byName: map[string]*host{}}
	for _, b := range d.Carried.Builds {
		for _, stack := range b.Samples.Stacks {
			c.total += float64(stack.Weight)
		}
	}
	measured := d.Measured()
	for stack := range chains(d.Carried) {
		c.add(stack, measured)
	}
	for _, e := range d.Inferred {
		weight := 100 * float64(e.Weight) / c.total
		from := c.host(e.Caller, e.From, linkname.Parse(e.Caller).TypeArgs()).samples
		call := from.extend(sampledCall{e.Offset, e.Callee})
		call.own, call.below = call.own+weight, call.below+weight
		c.host(e.Callee, e.To, linkname.Parse(e.Callee).TypeArgs()).samples.below += weight
	}

	var funcs []*ssacfg.Func
	for _, h := range c.byName {
		funcs = append(funcs, h.Func)
	}
	bodies := d.Carried.Today.ForInliner(ctx, funcs)
	for name, h := range c.byName {
		// The compiler inlines nothing by the profile into a copy of a closure, which has a name of its own.
		if h.Func = bodies[h.Func]; h.Func == nil || linkname.Key(name) != h.Func.Name {
			delete(c.byName, name)
		} else if _, known := d.Carried.Today.Describe(h.Func); !known {
			delete(c.byName, name)
		}
	}
	c.hosts = slices.SortedFunc(maps.Values(c.byName), func(a, b *host) int { return cmp.Compare(a.Name, b.Name) })
	return c
}

func (c contexts) host(name string, f *ssacfg.Func, typeArgs []string) *host {
	if c.byName[name] == nil {
		c.byName[name] = &host{inliner.Instance{Name: name, Func: f, TypeArgs: typeArgs}, new(callTree)}
	}
	return c.byName[name]
}

// maxPassingLines is the length of a function that may do no more than call another. Such a function
// gets no samples of its own, so the call of it has no edge, and is still worth inlining.
const maxPassingLines = 30

// add counts a stack in the tree of each function from which inlining could reach its leaf end.
func (c contexts) add(stack chain, measured draft.Qualities) {
	frames, weight := stack.frames, 100*float64(stack.weight)/c.total
	first := stack.firstRead
	for ; first > max(0, stack.firstRead-maxNesting); first-- {
		caller, callee := frames[first-1], frames[first]
		_, isEdge := measured[edges.Edge{Caller: caller.Name, Offset: caller.Offset, Callee: callee.Name}]
		if !isPlacedCall(caller, callee) || (!isEdge && callee.Func.Span > maxPassingLines) {
			break
		}
	}
	for from := first; from < len(frames); from++ {
		if f := frames[from].Func; f == nil || f.External {
			continue
		}
		t := c.host(compilerName(frames[from]), frames[from].Func, frames[from].TypeArgs).samples
		t.below += weight
		for at := from; at+1 < len(frames) && isPlacedCall(frames[at], frames[at+1]); at++ {
			t = t.extend(sampledCall{frames[at].Offset, compilerName(frames[at+1])})
			if t.below += weight; at >= stack.firstRead {
				t.own += weight
			}
		}
	}
}

// compilerName returns the name under which the compiler looks up a frame's
// function. After //go:linkname that is not the name that the runtime records.
func compilerName(frame match.Placed) string {
	if frame.Func != nil && frame.Func.Symbol == frame.Name {
		return frame.Func.Name
	}
	return frame.Name
}
