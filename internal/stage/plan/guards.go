package plan

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file decides the indirect calls. The compiler tests for the heaviest callee on a line, however light that
// is, and calls it directly if the test holds. That test is the guard. One that fails costs time and saves none.

// minGuardShare is the share of a line's calls that must reach one callee for a guard to pay. LLVM asks for as much.
const minGuardShare = 0.3

// decideGuards returns the given draft without the guards that would seldom hold. The most frequent callee may not be the
// heaviest, or may be outweighed by one that the compiler cannot use. It then gets enough weight to come first.
// That is not done in the runtime, where the compiler may refuse a direct call that it lets pass as an indirect one.
func (p *planner) decideGuards() draft.Draft {
	d := p.given
	d.Inferred = slices.Clone(d.Inferred)
	m, weights := p.suppose(d, p.hotLines), d.Edges()
	byLine := map[edges.Site][]edges.Edge{}
	for _, e := range weights.Sorted() {
		byLine[e.Site()] = append(byLine[e.Site()], e)
	}
	hidden := p.pinnedLines(m, byLine)
	for _, h := range p.hosts {
		for _, call := range m.Calls(h.Instance) {
			line := h.line(call.Offset)
			if call.Site.Kind == ssacfg.Static || byLine[line] == nil || hidden[line] != "" {
				continue
			}
			switch target := p.guardTarget(m, h, call.Site, byLine[line], weights); {
			case target.Func == nil && call.Devirtualized && p.chosen.Withhold:
				hidden[line] = recording.Guard
			case target.Func != nil && target.Name != call.Callee.Name && p.chosen.Nested && !compiler.InRuntime(h.Name):
				e := edges.Edge{Caller: h.Name, Offset: call.Offset, Callee: target.Name}
				lead := weights[byLine[line][0]] - weights[e]
				d.Inferred = append(d.Inferred, draft.Inferred{Edge: e, From: h.Func, To: target.Func, Weight: lead + 1, By: recording.Nested})
			}
		}
	}
	return withhold(d, hidden)
}

// guardTarget returns the callee that an indirect call is best tested for, or the zero Instance if none is frequent enough.
func (p *planner) guardTarget(m *inliner.Model, h *host, call *ssacfg.Site, onLine []edges.Edge, weights edges.Weights) inliner.Instance {
	var best inliner.Instance
	most, all := 0.0, 0.0
	for _, e := range onLine {
		target, fitness := m.Target(h.Instance, call, e.Callee)
		if fitness == inliner.Skipped || compiler.MayInsert(h.Name, e.Callee) {
			continue
		}
		calls := usualCallShare * 100 * float64(weights[e]) / p.total
		if callee := p.byName[e.Callee]; callee != nil {
			calls = p.overhead(callee.Instance, h.samples.at(e.Offset, e.Callee))
		}
		if all += calls; fitness == inliner.Usable && calls > most {
			best, most = target, calls
		}
	}
	if most < minGuardShare*all {
		return inliner.Instance{}
	}
	return best
}

// idleGuards returns the lines of a host whose guarded callee is not inlined. A test and a direct call are no faster than an indirect call.
func idleGuards(m *inliner.Model, h *host, tree *inliner.Node) []edges.Site {
	inlines := map[int]bool{}
	for n := range tree.All() {
		inlines[n.Key] = inlines[n.Key] || n.NeedsProfile()
	}
	var idle []edges.Site
	for _, call := range m.Calls(h.Instance) {
		if call.Devirtualized && !inlines[call.Offset] {
			idle = append(idle, h.line(call.Offset))
		}
	}
	return idle
}
