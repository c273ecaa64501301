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

	// closureBudget is the most that a closure may cost if it is called once.
	closureBudget = 800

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

	calls    map[string][]Call // by the caller's link name
	costs    map[string]int
	compiled map[string]*Node
}

// New returns a model of the compiler with a profile that has the given edges.
// The functions that it is asked about must not get bodies while it is in use.
func New(code Code, profile edges.Weights) *Model {
	sites, callees := map[edges.Site]bool{}, map[string]bool{}
	for e := range profile.Hot() {
		sites[e.Site()], callees[e.Callee] = true, true
	}
	return Suppose(code, profile, sites, callees)
}

// Suppose is like [New], but is told which lines and callees are hot. The profile decides only the indirect calls.
func Suppose(code Code, profile edges.Weights, hotSites map[edges.Site]bool, hotCallees map[string]bool) *Model {
	m := &Model{
		code:       code,
		hotSites:   hotSites,
		hotCallees: hotCallees,
		targets:    map[edges.Site][]edges.Edge{},
		calls:      map[string][]Call{},
		costs:      map[string]int{},
		compiled:   map[string]*Node{},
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

	// Site is the call in the model of the source.
	Site *ssacfg.Site
}

// Calls returns the calls of a function that are not intrinsics.
func (m *Model) Calls(caller Instance) []Call {
	calls, ok := m.calls[caller.Name]
	if ok {
		return calls
	}
	m.calls[caller.Name] = nil // Finding a target may lead back here.
	for _, l := range caller.Func.Lines {
		for _, s := range l.Sites {
			switch {
			case s.Deferred || s.Kind == ssacfg.Inserted:
			case s.Kind != ssacfg.Static:
				target := m.devirtualized(caller, s)
				calls = append(calls, Call{Offset: l.Offset, Callee: target, Devirtualized: target.Func != nil, Site: s})
			case !IsIntrinsic(s.Callee):
				calls = append(calls, Call{Offset: l.Offset, Callee: m.static(caller, s), Site: s})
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

// devirtualized returns the function that an indirect call is devirtualized to, or the
// zero Instance. That is the heaviest callee on its line that the call can reach,
// however light it is. A heavier one that the compiler cannot use blocks it.
func (m *Model) devirtualized(caller Instance, s *ssacfg.Site) Instance {
	for _, e := range m.targets[edges.Site{Caller: caller.Name, Offset: s.Offset}] {
		switch f, fitness := m.Target(caller, s, e.Callee); fitness {
		case Usable:
			return f
		case Blocks:
			return Instance{}
		}
	}
	return Instance{}
}

// A Fitness says what the compiler makes of a callee on the line of an indirect call.
type Fitness uint8

// The values of Fitness.
const (
	Skipped Fitness = iota // the call cannot lead there, so the next callee is tried
	Usable                 // the call can be devirtualized to it
	Blocks                 // it cannot, and no lighter callee is tried
)

// Target judges a callee as the target of an indirect call; see cmd/compile/internal/devirtualize/pgo.go.
func (m *Model) Target(caller Instance, s *ssacfg.Site, callee string) (Instance, Fitness) {
	f := m.code.Program().Func(callee) // It is nil for closures and for generic functions.
	if name := linkname.Parse(callee); name.IsClosure() && s.Kind == ssacfg.Interface && name.Package == linkname.Package(caller.Name) {
		return Instance{}, Skipped // The compiler knows a closure of the package at hand, and sees that it is no method.
	}
	if f == nil || compiler.MayInsert(caller.Name, callee) || !m.code.Sees(caller.Func, f) {
		return Instance{}, Blocks
	}
	isMethod := linkname.Local(f.Name) != linkname.Bare(f.Name)
	reachable := isMethod && linkname.Bare(f.Name) == s.Callee && m.mayImplement(f, caller.Func)
	if s.Kind == ssacfg.Dynamic {
		reachable = !isMethod && f.Parent == nil && f.Signature == s.Signature
	}
	if !reachable {
		return Instance{}, Skipped
	}
	target := Instance{Name: f.Name, Func: f}
	if body, known := m.code.Describe(f); !known || body.Obstacle == Directive {
		return Instance{}, Blocks
	}
	// Of another package's functions, the compiler has only the bodies that it can inline.
	if linkname.Package(f.Name) != linkname.Package(caller.Name) {
		if _, inlinable := m.Cost(target); !inlinable {
			return Instance{}, Blocks
		}
	}
	return target, Usable
}

// never is the cost of a function that cannot be inlined.
const never = hotBudget + 1

// Cost returns what a function costs, and whether the compiler can inline it anywhere.
func (m *Model) Cost(f Instance) (cost int, inlinable bool) {
	return m.cost(f), m.IsCheap(f) || (m.hotCallees[f.Name] && !m.IsTooLarge(f))
}

// IsCheap reports whether a function is inlined even where it is cold.
func (m *Model) IsCheap(f Instance) bool { return m.cost(f) <= Budget }

// IsTooLarge reports whether a function costs more than any call may.
func (m *Model) IsTooLarge(f Instance) bool { return m.cost(f) > hotBudget }

// MayNeedHeat reports whether a hot line could decide if a callee, which may be zero, is inlined, even if its cost is far from the estimate.
func (m *Model) MayNeedHeat(f Instance) bool {
	if f.Func == nil {
		return false
	}
	body, known := m.code.Describe(f.Func)
	return !known || (body.Obstacle == "" && m.cost(f) > Budget/2 && body.Nodes < bigNodes)
}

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
