package plan

import (
	"maps"
	"slices"
	"sync"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
)

// This file keeps a plan from breaking a build or a stack. Safety has no price: it holds whatever
// a call would gain, and whatever has been chosen. With -withhold=false, an inlining that the
// recording alone would cause is allowed all the same.

const (
	// maxBuffer is the size from which a variable must not move into a caller's frame. It would
	// stay on the stack of every goroutine that waits there; see https://go.dev/issue/65532.
	maxBuffer = 1 << 10

	// maxRuntimeFrameGrowth is how many bytes a frame of the runtime may gain, unless the recording gives it
	// more. The runtime works on system stacks, which cannot grow and have at least 16 KB.
	maxRuntimeFrameGrowth = 256
)

// secure is the last step of every plan. It works out what the compiler makes of
// the finished draft, and withholds lines until nothing unsafe is left.
func (p *planner) secure(d draft.Draft) draft.Draft {
	for {
		unsafe := p.hazards(d.Edges())
		maps.DeleteFunc(unsafe, func(line edges.Site, _ recording.Reason) bool { return d.Withheld[line] != "" })
		if len(unsafe) == 0 {
			return d
		}
		d = withhold(d, unsafe)
	}
}

// Forbids reports whether a profile makes the compiler do something to today's code that no plan would allow.
func (plan Plan) Forbids(profile edges.Weights) bool {
	return plan.planner != nil && len(plan.planner.hazards(profile)) > 0
}

// hazards returns the lines of a profile that are unsafe.
func (p *planner) hazards(profile edges.Weights) map[edges.Site]recording.Reason {
	m, unsafe := inliner.New(p.code, profile), map[edges.Site]recording.Reason{}
	for _, h := range p.hosts {
		tree := m.Compile(h.Instance)
		if compiler.InRuntime(h.Name) && tree.Size.Frame() > p.runtimeFrameLimit(h) {
			for _, n := range p.unrecorded(h, tree) {
				unsafe[h.line(n.Cause().Key)] = recording.LargeFrame
			}
		}
		for key, reason := range p.unsafeLines(h, tree) {
			unsafe[h.line(key)] = reason
		}
	}
	return unsafe
}

// unsafeLines returns the keys that bring something into a host that must not be there.
func (p *planner) unsafeLines(h *host, tree *inliner.Node) map[int]recording.Reason {
	lines := map[int]recording.Reason{}
	unrecorded := sync.OnceValue(func() []*inliner.Node { return p.unrecorded(h, tree) })
	for n := range tree.All() {
		switch cause := n.Cause(); {
		case cause == nil:
		case p.pinned[h.Name], (tree.Body.NoSplit || tree.Body.NoWriteBarrier) && slices.Contains(unrecorded(), n):
			lines[cause.Key] = recording.NoSplit
		case n.Buffer() >= maxBuffer && (p.chosen.Withhold || slices.Contains(unrecorded(), n)):
			lines[cause.Key] = recording.LargeFrame
		}
	}
	return lines
}

// unrecorded returns the copies in a host that the profile causes, and that the recording alone would not.
func (p *planner) unrecorded(h *host, tree *inliner.Node) []*inliner.Node {
	recorded := map[sampledCall]bool{}
	for n := range p.recorded.Compile(h.Instance).All() {
		recorded[sampledCall{n.Key, n.Name}] = true
	}
	return slices.DeleteFunc(slices.Collect(tree.All()), func(n *inliner.Node) bool {
		return n.Cause() == nil || recorded[sampledCall{n.Key, n.Name}]
	})
}

func (p *planner) runtimeFrameLimit(h *host) int {
	return max(p.recorded.Compile(h.Instance).Size.Frame(), p.plain.Compile(h.Instance).Size.Frame()+maxRuntimeFrameGrowth)
}

// pinnedHosts returns the functions that must compile as they do without a profile: those that have no stack check,
// and the cheap ones within them. The linker fails if a chain of such frames grows past 800 bytes, and no estimate is that exact.
func (p *planner) pinnedHosts() map[string]bool {
	pinned := map[string]bool{}
	for _, h := range p.hosts {
		if body, _ := p.code.Describe(h.Func); body.NoSplit && p.chosen.Withhold {
			pinned[h.Name] = true
			for n := range p.plain.Compile(h.Instance).All() {
				pinned[n.Name] = true
			}
		}
	}
	return pinned
}

// pinnedLines returns the lines of the pinned hosts on which a profile might change
// anything, also where the model has a callee's cost wrong. It is given the edges of each line.
func (p *planner) pinnedLines(m *inliner.Model, byLine map[edges.Site][]edges.Edge) map[edges.Site]recording.Reason {
	lines := map[edges.Site]recording.Reason{}
	for _, h := range p.hosts {
		if !p.pinned[h.Name] {
			continue
		}
		for _, call := range m.Calls(h.Instance) {
			// An executable shows neither a callee's cost nor its directives, so there any call may be inlined.
			mayChange := p.code.Tree == nil || call.Devirtualized || m.MayNeedHeat(call.Callee)
			if line := h.line(call.Offset); byLine[line] != nil && mayChange {
				lines[line] = recording.NoSplit
			}
		}
	}
	return lines
}
