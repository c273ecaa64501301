package plan

import (
	"context"

	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// Inlining saves a call's instructions, and the compiler weighs nothing against
// that. It has two costs, both in the processor's first-level caches, which hold
// 32 KB of code and 32 or 48 KB of data. docs/results.md has the evidence.
const (
	// maxHotCode is how many bytes of a host's code may be run often. It leaves half
	// of the instruction cache to the host's callees and the runtime.
	maxHotCode = 16 << 10

	// maxStackGrowth is how many bytes inlining may add to a stack through the frames
	// of one host. A recursion multiplies a frame, and this is half of the data cache.
	maxStackGrowth = 16 << 10
)

// withhold leaves out the inlining that costs more than it gains. Where a host
// would grow beyond a limit, the lines that gain least for their size turn cold
// until it does not. A proposed key is dropped, and a measured call is withheld.
func withhold(ctx context.Context, d draft.Draft) draft.Draft {
	s := newSurvey(ctx, d)
	return s.trim(d, anyLine, limits(d)...)
}

// limits returns the rules of withhold. The draft must have been surveyed, which models its hosts.
func limits(d draft.Draft) []rule {
	heat, depths := newHeatMap(d), meanDepths(d)
	return []rule{bufferRule, {
		reason: recording.LargeFrame,
		size:   func(n *inliner.Node) int { return n.Size.FrameGrowth() },
		excess: func(plain, planned *inliner.Node) int {
			depth, sampled := depths[plain.Name]
			if !sampled {
				return 0
			}
			return planned.Size.Frame() - plain.Size.Frame() - int(maxStackGrowth/depth)
		},
	}, {
		reason: recording.LargeCode,
		size:   heat.hotCodeAt,
		// The first call that is not inlined brings the callee's own code into the cache,
		// beside the copies that are left. Withholding only some calls gains little.
		byCallee: true,
		excess: func(_, planned *inliner.Node) int {
			if planned.Size.Code() <= maxHotCode {
				return 0 // This spares most hosts the inference of their block counts.
			}
			return heat.hotCode(planned) - maxHotCode
		},
	}}
}

// meanDepths returns how many frames each function has on the stacks that it is on.
func meanDepths(d draft.Draft) map[string]float64 {
	frames, stacks := map[string]int64{}, map[string]int64{}
	onStack := map[string]bool{}
	for c := range chains(d.Carried) {
		clear(onStack)
		for _, f := range c.frames {
			name := compilerName(f)
			frames[name] = count.Add(frames[name], c.weight)
			if !onStack[name] {
				onStack[name] = true
				stacks[name] = count.Add(stacks[name], c.weight)
			}
		}
	}
	depths := make(map[string]float64, len(frames))
	for name, n := range frames {
		depths[name] = float64(n) / float64(stacks[name])
	}
	return depths
}

// A heatMap tells which code runs often: the blocks that have samples, and those
// that lie between them.
type heatMap struct {
	instances map[string]*instance
	shares    map[string]float64 // see share
}

func newHeatMap(d draft.Draft) heatMap {
	return heatMap{sampledInstances(d.Carried), map[string]float64{}}
}

// hot reports whether a line of a function runs often. In a function without
// samples of its own, any line off the error paths may.
func (h heatMap) hot(f inliner.Instance, l *ssacfg.Line) bool {
	block := f.Func.BlockAt(l.Offset)
	if in := h.instances[f.Name]; in != nil && in.f == f.Func {
		return in.measuredCounts()[block] > 0
	}
	return block == nil || !block.Cold
}

// share returns the share of a function's lines that run often.
func (h heatMap) share(f inliner.Instance) float64 {
	share, ok := h.shares[f.Name]
	if !ok {
		for _, l := range f.Func.Lines {
			if h.hot(f, l) {
				share += 1 / float64(len(f.Func.Lines))
			}
		}
		h.shares[f.Name] = share
	}
	return share
}

// hotCode estimates how many bytes of a node's code run often when the node does.
func (h heatMap) hotCode(n *inliner.Node) int {
	own, inner := n.Size.Code(), 0
	for _, c := range n.Copies {
		own -= c.Size.Code()
		if h.runs(c) {
			inner += h.hotCode(c)
		}
	}
	return inner + int(h.share(n.Instance)*float64(own))
}

// runs reports whether a copy runs often when its parent does.
func (h heatMap) runs(n *inliner.Node) bool {
	return h.hot(n.Parent.Instance, n.Parent.Func.Line(n.Call.Offset))
}

// hotCodeAt is like hotCode, but is 0 for a copy that lies in a cold part of its host.
func (h heatMap) hotCodeAt(n *inliner.Node) int {
	for outer := n; outer.Parent != nil; outer = outer.Parent {
		if !h.runs(outer) {
			return 0
		}
	}
	return h.hotCode(n)
}
