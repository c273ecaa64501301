package inliner

import (
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Node is a host, or a copy of a function that is inlined into one.
type Node struct {
	Instance
	Body   Body
	Parent *Node   // nil for the host
	Copies []*Node // the calls that are inlined into it

	// Call is the call in the parent that the copy replaces. Key is the offset under
	// which the compiler looks that call up: its line less the host's start line.
	Call Call
	Key  int

	// NeedsHeat says that the copy is made only because its line is hot.
	NeedsHeat bool

	// Closure says that the node is a closure within its parent, and no call. Wherever the parent is
	// inlined the compiler copies it, and it inlines one that is called once if that costs up to 800.
	Closure bool

	// Size estimates what the node and all the copies within it add to the host.
	Size Size
}

// A Size is an estimate of what a function compiles to.
type Size struct {
	Nodes  int // of the syntax tree, once everything is inlined
	Calls  int // that are left, those that the compiler inserts included
	Memory int // bytes of the variables that cannot live in registers
}

func (s Size) plus(other Size) Size {
	return Size{s.Nodes + other.Nodes, s.Calls + other.Calls, s.Memory + other.Memory}
}

// Code estimates the bytes of amd64 machine code.
func (s Size) Code() int { return bytesPerNode*s.Nodes + bytesPerCall*s.Calls }

// Frame estimates the bytes of the stack frame.
func (s Size) Frame() int { return minFrame + s.FrameGrowth() }

// FrameGrowth estimates the bytes that a copy adds to its host's frame. Besides the
// variables, those hold the registers that are saved around calls.
func (s Size) FrameGrowth() int { return s.Memory + s.Nodes/nodesPerFrameByte }

// These fit the hot functions of the version pairs best, by the median ratio.
const (
	bytesPerNode      = 3
	bytesPerCall      = 24
	nodesPerFrameByte = 6
	minFrame          = 40
)

// maxCopies bounds the copies in one host, which can grow exponentially with the depth.
const maxCopies = 5000

// Compile returns a host with all that the model's profile makes the compiler inline into it.
// It returns nil if the host's body is not known. The caller must not change the result.
func (m *Model) Compile(host Instance) *Node {
	tree, done := m.compiled[host.Name]
	if !done {
		tree = m.Expand(host, func(n *Node) bool { return m.Hot(edges.Site{Caller: host.Name, Offset: n.Key}) })
		m.compiled[host.Name] = tree
	}
	return tree
}

// Expand returns a host with all that the compiler inlines into it, given which
// keys are hot in it. It returns nil if the host's body is not known.
func (m *Model) Expand(host Instance, hot func(*Node) bool) *Node {
	body, known := m.code.Describe(host.Func)
	if !known {
		return nil
	}
	root := &Node{Instance: host, Body: body}
	copies := 0
	var expand func(n *Node)
	expand = func(n *Node) {
		n.Size = Size{Nodes: n.Body.Nodes, Calls: insertedCalls(n.Func), Memory: n.Body.Memory}
		for _, call := range m.Calls(n.Instance) {
			inner := m.copyFor(call, n, root)
			if call.Devirtualized && n == root {
				n.Size = n.Size.plus(Size{Nodes: guardNodes, Calls: 1})
			}
			if inner == nil || copies == maxCopies || (inner.NeedsHeat && !hot(inner)) {
				n.Size.Calls++
				continue
			}
			copies++
			expand(inner)
			n.Copies = append(n.Copies, inner)
			n.Size = n.Size.plus(inner.Size)
		}
		for _, f := range n.Func.Closures {
			if inner := m.closureIn(n, f); inner != nil {
				expand(inner)
				n.Copies = append(n.Copies, inner)
				n.Size = n.Size.plus(inner.Size)
			}
		}
	}
	expand(root)
	return root
}

// closureIn returns the node for a closure in parent, or nil if that is never inlined.
func (m *Model) closureIn(parent *Node, f *ssacfg.Func) *Node {
	body, known := m.code.Describe(f)
	if !known || body.Obstacle != "" || body.Nodes > closureBudget {
		return nil
	}
	closure := Instance{linkname.Instantiate(f.Name, parent.TypeArgs, f.MethodTypeParams), f, parent.TypeArgs}
	return &Node{Instance: closure, Body: body, Parent: parent, Call: Call{Offset: f.Start - parent.Func.Start, Callee: closure}, Closure: true}
}

// Host returns the function that n is or lies in.
func (n *Node) Host() *Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}

// NeedsProfile reports whether the call is inlined only because of the profile.
func (n *Node) NeedsProfile() bool { return n.NeedsHeat || n.Call.Devirtualized }

// Cause returns the innermost copy that needs the profile, of n and those around it. It returns nil if n is there without one.
func (n *Node) Cause() *Node {
	for n != nil && !n.NeedsProfile() {
		n = n.Parent
	}
	return n
}

// Added returns what a copy adds to its host, without the copies within it and less the call that it replaces.
func (n *Node) Added() Size {
	own := n.Size.plus(Size{Calls: -1})
	for _, inner := range n.Copies {
		own = own.plus(Size{-inner.Size.Nodes, -inner.Size.Calls, -inner.Size.Memory})
	}
	return own
}

// Buffer returns the size of the largest variable that a copy brings into its host's frame, without the copies within it.
func (n *Node) Buffer() int {
	length := 0
	for inner := n; inner.Parent != nil && n.Body.ElementSize > 0; inner = inner.Parent {
		length = max(length, inner.Parent.Body.Lines[inner.Call.Offset].Constant)
	}
	size := max(n.Body.Buffer, length*n.Body.ElementSize)
	if n.Body.HoldsTypeArgument {
		for _, array := range arrayInShape.FindAllStringSubmatch(strings.Join(n.TypeArgs, ","), -1) {
			elements, _ := strconv.Atoi(array[1]) // The pattern admits only a few digits.
			size = max(size, elements*wordSize)
		}
	}
	return size
}

// A shape gives the length of an array, whose elements are taken to be words.
var arrayInShape = regexp.MustCompile(`\[(\d{1,6})\]`)

const wordSize = 8

func insertedCalls(f *ssacfg.Func) int {
	calls := 0
	for _, l := range f.Lines {
		for _, s := range l.Sites {
			if s.Kind == ssacfg.Inserted {
				calls++
			}
		}
	}
	return calls
}

// copyFor returns the node for a call in parent, or nil if the call is not
// inlined even on a hot line.
func (m *Model) copyFor(call Call, parent, host *Node) *Node {
	if (call.Devirtualized && parent != host) || !m.inlines(call.Callee, host.Body, true) {
		return nil
	}
	// The compiler inlines no function into a copy of itself.
	for n := parent; n != host; n = n.Parent {
		if n.Name == call.Callee.Name {
			return nil
		}
	}
	body, _ := m.code.Describe(call.Callee.Func)
	return &Node{
		Instance:  call.Callee,
		Body:      body,
		Parent:    parent,
		Call:      call,
		Key:       parent.Func.Start + call.Offset - host.Func.Start,
		NeedsHeat: !m.inlines(call.Callee, host.Body, false),
	}
}

// All yields the copies within n, each before those within it.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.all(yield) }
}

func (n *Node) all(yield func(*Node) bool) bool {
	for _, inner := range n.Copies {
		if !yield(inner) || !inner.all(yield) {
			return false
		}
	}
	return true
}
