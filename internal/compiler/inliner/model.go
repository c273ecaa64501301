package inliner

import (
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/compiler/shape"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// The compiler's limits; see cmd/compile/internal/inline/inl.go.
const (
	Budget    = 80   // the most that a callee may cost
	hotBudget = 2000 // the most that it may cost at a hot call

	// bigNodes is the size from which a host is big. Only the cheapest callees are
	// then inlined into it, however hot a call is.
	bigNodes  = 5000
	bigBudget = 20

	callCost          = 57 // what a call adds to a cost if it is not inlined
	parameterCallCost = 17 // the same for a call of a parameter
)

// SurelyCheap reports whether a function is within the ordinary budget even if an
// estimate of its nodes is too low, and none of its calls is inlined.
func SurelyCheap(nodes, calls int) bool { return nodes+calls*callCost <= Budget }

// Code is the program that is compiled.
type Code interface {
	// Program returns its functions.
	Program() *ssacfg.Program

	// Describe returns the body of a function, and false if that is not known.
	Describe(*ssacfg.Func) (Body, bool)

	// Sees reports whether the compiler can know of callee when it compiles caller.
	Sees(caller, callee *ssacfg.Func) bool
}

// An Instance is a function under one link name.
type Instance struct {
	Name     string
	Func     *ssacfg.Func
	TypeArgs []string // within Name
}

// A Model predicts what the compiler does with one profile. It is not safe for concurrent use.
type Model struct {
	code       Code
	hotSites   map[edges.Site]bool
	hotCallees map[string]bool
	targets    map[edges.Site][]edges.Edge // heaviest first
	weights    edges.Weights

	calls map[string][]Call // by the caller's link name
	costs map[string]int
}

// New returns a model of the compiler with a profile that has the given edges.
// The functions that it is asked about must not get bodies while it is in use.
func New(code Code, profile edges.Weights) *Model {
	m := &Model{
		code:       code,
		hotSites:   map[edges.Site]bool{},
		hotCallees: map[string]bool{},
		targets:    map[edges.Site][]edges.Edge{},
		weights:    profile,
		calls:      map[string][]Call{},
		costs:      map[string]int{},
	}
	for e := range profile.Hot() {
		m.hotSites[e.Site()] = true
		m.hotCallees[e.Callee] = true
	}
	for _, e := range profile.Sorted() {
		m.targets[e.Site()] = append(m.targets[e.Site()], e)
	}
	return m
}

// Hot reports whether the profile makes a line hot.
func (m *Model) Hot(site edges.Site) bool { return m.hotSites[site] }

// A Call is a call that a function's source makes.
type Call struct {
	Offset int

	// Callee is zero if the compiler cannot tell what is called.
	Callee Instance

	// Devirtualized says that the call is indirect, and that the profile makes the
	// compiler test for Callee. It does that only in the function's own code, and
	// not where the function is inlined.
	Devirtualized bool
}

// Calls returns the calls of a function that are not intrinsics.
func (m *Model) Calls(caller Instance) []Call {
	calls, ok := m.calls[caller.Name]
	if ok {
		return calls
	}
	for _, l := range caller.Func.Lines {
		for _, s := range l.Sites {
			switch {
			case s.Deferred || s.Kind == ssacfg.Inserted:
			case s.Kind != ssacfg.Static:
				target := m.target(caller, s)
				calls = append(calls, Call{Offset: l.Offset, Callee: target, Devirtualized: target.Func != nil})
			case !IsIntrinsic(s.Callee):
				calls = append(calls, Call{Offset: l.Offset, Callee: m.static(caller, s)})
			}
		}
	}
	m.calls[caller.Name] = calls
	return calls
}

// static returns the function that a call reaches by name, or the zero Instance.
func (m *Model) static(caller Instance, s *ssacfg.Site) Instance {
	f := m.code.Program().Func(s.Callee)
	if f == nil || f.Name != s.Callee { // The names differ if //go:linkname gives the callee the body of another function.
		return Instance{}
	}
	typeArgs := shape.Fill(s.TypeArgs, caller.TypeArgs)
	return Instance{linkname.Instantiate(f.Name, typeArgs, f.MethodTypeParams), f, typeArgs}
}

// target returns the function that an indirect call is devirtualized to, or the
// zero Instance. That is the heaviest callee on its line that the call can reach,
// however light it is. A heavier one that the compiler cannot see blocks it.
func (m *Model) target(caller Instance, s *ssacfg.Site) Instance {
	for _, e := range m.targets[edges.Site{Caller: caller.Name, Offset: s.Offset}] {
		f := m.code.Program().Func(e.Callee) // It is nil for closures and for generic functions.
		if f == nil || compiler.MayInsert(caller.Name, e.Callee) || !m.code.Sees(caller.Func, f) {
			break
		}
		isMethod := linkname.Local(f.Name) != linkname.Bare(f.Name)
		reachable := isMethod && linkname.Bare(f.Name) == s.Callee
		if s.Kind == ssacfg.Dynamic {
			reachable = !isMethod && f.Parent == nil && f.Signature == s.Signature
		}
		if body, known := m.code.Describe(f); reachable && known && body.Obstacle != Directive {
			return Instance{Name: f.Name, Func: f}
		} else if reachable {
			break
		}
	}
	return Instance{}
}

// never is the cost of a function that cannot be inlined.
const never = runtimeBudget + 1

// Cost returns what a function costs, and whether the compiler can inline it anywhere.
func (m *Model) Cost(f Instance) (cost int, inlinable bool) {
	cost = m.cost(f)
	budget := hotBudget
	if compiler.InRuntime(f.Name) {
		budget = runtimeBudget
	}
	return cost, cost <= Budget || (cost <= budget && m.hotCallees[f.Name])
}

// runtimeBudget stands for hotBudget in the runtime, where the model's costs run
// high. Nearly all of the runtime is one recursion, in which the compiler charges
// only callCost for a callee that it has not come to yet.
const runtimeBudget = hotBudget * 3 / 2

func (m *Model) cost(f Instance) int {
	if cost, ok := m.costs[f.Name]; ok {
		return cost
	}
	// Within a recursion, the compiler does not know yet that the function can be inlined.
	m.costs[f.Name] = never
	body, known := m.code.Describe(f.Func)
	if !known || body.Obstacle != "" {
		return never
	}
	cost := body.Nodes - body.Discount
	for _, call := range m.Calls(f) {
		if call.Devirtualized {
			cost += callCost + guardNodes
		}
		switch {
		case isFree(call.Callee.Name):
		case m.inlines(call.Callee, body, m.Hot(edges.Site{Caller: f.Name, Offset: call.Offset})):
			cost += m.cost(call.Callee)
		default:
			cost += callCost
		}
	}
	m.costs[f.Name] = cost
	return cost
}

// guardNodes is the size of the test and the temporaries of a devirtualized call.
const guardNodes = 40

// inlines reports whether a call of callee, which may be zero, is inlined into a host.
func (m *Model) inlines(callee Instance, host Body, hot bool) bool {
	if callee.Func == nil {
		return false
	}
	cost, inlinable := m.Cost(callee)
	if host.IsBig() {
		return cost <= bigBudget
	}
	return cost <= Budget || (inlinable && hot)
}

// IsBig reports whether the compiler inlines only the cheapest callees into the function.
func (b Body) IsBig() bool { return b.Nodes >= bigNodes }
