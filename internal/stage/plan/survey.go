package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A survey is what the passes that plan inlining know of a draft: its hot
// functions, how often each call runs on behalf of each of them, and what the
// compiler would make of them.
type survey struct {
	*inliner.Model

	// hosts are the functions with hot calls, by the names under which the compiler looks them up.
	hosts map[string]inliner.Instance

	weights map[nestedCall]int64
	samples int64 // the weight of all the stacks
}

// A nestedCall is a call that runs on behalf of a host: in the host itself, or in
// a function that the host reaches through hot calls.
type nestedCall struct {
	host string
	edges.Edge
}

// maxNesting is how many calls may lie between a host and a call that runs on its behalf.
const maxNesting = 6

func newSurvey(ctx context.Context, d draft.Draft) *survey {
	s := &survey{hosts: map[string]inliner.Instance{}, weights: map[nestedCall]int64{}}
	measuredHot := d.Measured().Weights().Hot()
	funcs := map[*ssacfg.Func]bool{}
	for c := range chains(d.Carried) {
		s.add(c, measuredHot, funcs)
		s.samples = count.Add(s.samples, c.weight)
	}
	for _, e := range d.Proposed {
		funcs[e.From], funcs[e.To] = true, true
		if _, known := s.hosts[e.Caller]; !known {
			s.hosts[e.Caller] = inliner.Instance{Name: e.Caller, Func: e.From, TypeArgs: linkname.Parse(e.Caller).TypeArgs()}
		}
	}

	code := d.Carried.Today
	bodies := code.ForInliner(ctx, slices.Collect(maps.Keys(funcs)))
	for name, host := range s.hosts {
		// The compiler inlines nothing by the profile into a copy of a closure, which has a name of its own.
		host.Func = bodies[host.Func]
		if host.Func != nil && linkname.Key(name) == host.Func.Name {
			s.hosts[name] = host
		} else {
			delete(s.hosts, name)
		}
	}
	s.Model = inliner.New(code, toldEdges(d))
	return s
}

// toldEdges returns the edges that the compiler would read if all the proposals were admitted.
func toldEdges(d draft.Draft) edges.Weights {
	told := d.Edges()
	cut := hotCut(told.Hot())
	for _, e := range d.Proposed {
		if e.Weight >= cut && told[e.Edge] == 0 {
			told[e.Edge] = admittedWeight(cut)
		}
	}
	return told
}

// callEdge returns the edge of one of a function's calls.
func callEdge(caller inliner.Instance, call inliner.Call) edges.Edge {
	return edges.Edge{Caller: caller.Name, Offset: call.Offset, Callee: call.Callee.Name}
}

// add counts the calls of a chain that the compiler reads, and adds the functions involved to funcs.
func (s *survey) add(c chain, hot edges.Weights, funcs map[*ssacfg.Func]bool) {
	isHot := func(i int) bool {
		caller, callee := c.frames[i], c.frames[i+1]
		return isPlacedCall(caller, callee) && hot[edges.Edge{Caller: caller.Name, Offset: caller.Offset, Callee: callee.Name}] > 0
	}
	for at := c.firstRead; at+1 < len(c.frames); at++ {
		call := edges.Edge{Caller: compilerName(c.frames[at]), Offset: c.frames[at].Offset, Callee: compilerName(c.frames[at+1])}
		for k := at; k >= max(0, at-maxNesting) && isHot(k); k-- {
			host := c.frames[k]
			if slices.ContainsFunc(c.frames[k+1:at+1], func(f match.Placed) bool { return f.Name == host.Name }) {
				break // In a recursion the call has been counted for this host already.
			}
			name := compilerName(host)
			funcs[host.Func], funcs[c.frames[k+1].Func] = true, true
			s.hosts[name] = inliner.Instance{Name: name, Func: host.Func, TypeArgs: host.TypeArgs}
			s.weights[nestedCall{name, call}] = count.Add(s.weights[nestedCall{name, call}], c.weight)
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

// sortedHosts returns the hosts by name.
func (s *survey) sortedHosts() []inliner.Instance {
	return slices.SortedFunc(maps.Values(s.hosts), func(a, b inliner.Instance) int { return cmp.Compare(a.Name, b.Name) })
}

// callOf returns the call that a copy replaces, as a profile would record it.
func callOf(n *inliner.Node) edges.Edge {
	return callEdge(n.Parent.Instance, n.Call)
}

// weight returns how often the call that a copy replaces was sampled on behalf of a host.
func (s *survey) weight(host inliner.Instance, n *inliner.Node) int64 {
	return s.weights[nestedCall{host.Name, callOf(n)}]
}

// keyOf returns the line that the compiler looks up for a copy.
func keyOf(host inliner.Instance, n *inliner.Node) edges.Site {
	return edges.Site{Caller: host.Name, Offset: n.Key}
}
