package machine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// maxForwards bounds a chain of wrappers or of jumps between assembly
// functions, which may be a cycle. A method value of a promoted assembly method
// takes three.
const maxForwards = 4

// A call is a callee as a profile would show it.
type call struct {
	inst     int
	line     int
	kind     ssacfg.SiteKind // Inserted only for the target of a jump in the callee
	name     string          // the full link name
	deferred bool
}

// owner returns the node and the line that a profile shows for a line of the given node.
// A profile hides a wrapper, so for one of those they are the node and the line of its call.
// It also reports whether one of the hidden wrappers is that of a defer statement.
func (c *code) owner(node, line int) (_, _ int, deferred bool) {
	for node > 0 && c.Tree.Nodes[node].Wrapper {
		n := c.Tree.Nodes[node]
		node, line = n.Parent, int(c.Lines.At(n.Call))
		deferred = deferred || strings.Contains(n.Name, compiler.DeferWrapper)
	}
	return node, line, deferred
}

// callsIn returns the calls that one node of c makes, inlined or not, in the
// order of their addresses. It goes through wrappers.
func (b *Binary) callsIn(c *code, node, depth int) []call {
	var calls []call
	for _, n := range c.Tree.Nodes[node+1:] {
		if n.Wrapper || n.Parent < node {
			continue
		}
		if owner, line, deferred := c.owner(n.Parent, int(c.Lines.At(n.Call))); owner == node {
			if i := c.find(c.Func.Entry + uint64(n.Call)); i >= 0 {
				calls = append(calls, call{i, line, ssacfg.Static, n.Name, deferred})
			}
		}
	}
	for i := range c.insts {
		in := &c.insts[i]
		if in.flow == flowNext {
			continue
		}
		owner, line, deferred := c.owner(int(in.node), int(in.line))
		if owner != node {
			continue
		}
		var callees []call
		switch {
		case c.calls[i] != nil:
			callees = b.reached(c.calls[i], depth)
		case in.flow == flowCallIndirect && c.isInterfaceCall(i):
			callees = []call{{kind: ssacfg.Interface}}
		case in.flow == flowCallIndirect, in.flow == flowJumpIndirect && c.Func.Wrapper:
			callees = []call{{kind: ssacfg.Dynamic}}
		}
		for _, callee := range callees {
			callee.inst, callee.line, callee.deferred = i, line, callee.deferred || deferred
			calls = append(calls, callee)
		}
	}
	slices.SortStableFunc(calls, func(a, b call) int { return cmp.Compare(a.inst, b.inst) })
	return calls
}

// reached returns what a profile can show as the callee of a call of f.
func (b *Binary) reached(f *pclntab.Func, depth int) []call {
	self := []call{{kind: ssacfg.Static, name: f.Name}}
	if i := strings.LastIndexByte(f.Name, '+'); i > 0 && strings.Contains(f.Name[i:], "-tramp") {
		self[0].name = f.Name[:i] // a trampoline, which the linker adds when the callee is too far away
	}
	if depth == maxForwards || f.Name == compiler.DeferReturn {
		return self
	}
	if f.Wrapper {
		calls := slices.DeleteFunc(b.callsIn(b.code(f), 0, depth+1), func(c call) bool {
			return c.name != f.Name && (compiler.RoleOf(c.name) > compiler.RolePanic || c.name == "gcWriteBarrier")
		})
		// A wrapper may also call the runtime, say to copy an argument. Such calls count only if it has no others.
		if slices.ContainsFunc(calls, func(c call) bool { return c.name == "" || !compiler.LikelyInserted(f.Name, c.name) }) {
			calls = slices.DeleteFunc(calls, func(c call) bool { return c.kind == ssacfg.Static && compiler.LikelyInserted(f.Name, c.name) })
		}
		for i := range calls {
			calls[i].deferred = strings.Contains(f.Name, compiler.DeferWrapper)
		}
		return calls
	}
	if f.Assembly { // If f jumps to another function, a profile shows that one as the callee.
		c := b.code(f)
		for i, in := range c.insts {
			if (in.flow == flowJump || in.flow == flowBranch) && c.calls[i] != nil {
				for _, next := range b.reached(c.calls[i], depth+1) {
					if next.kind == ssacfg.Static || next.kind == ssacfg.Inserted {
						self = append(self, call{kind: ssacfg.Inserted, name: next.name})
					}
				}
			}
		}
	}
	return self
}

// withLater adds to the calls of a function those that the runtime makes for
// it: deferred ones where it returns, and goroutines where it starts them.
func (b *Binary) withLater(caller string, calls []call) []call {
	queued := slices.ContainsFunc(calls, func(c call) bool { return strings.HasPrefix(c.name, "runtime.deferproc") })
	for _, c := range calls {
		returns := c.name == compiler.DeferReturn && queued
		if !returns && c.name != compiler.NewGoroutine {
			continue
		}
		if returns {
			calls = append(calls, call{c.inst, c.line, ssacfg.Dynamic, "", true})
		}
		for _, w := range b.index().wrappers[caller] {
			isDefer := strings.HasPrefix(w.Name[len(caller):], compiler.DeferWrapper)
			runsAtReturn := returns && isDefer
			startedHere := !returns && !isDefer && w.Start == c.line
			if !runsAtReturn && !startedHere {
				continue
			}
			for _, later := range b.reached(w, 0) {
				calls = append(calls, call{c.inst, c.line, later.kind, later.name, true})
			}
		}
	}
	return calls
}
