package plan

import (
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
)

// This file turns decisions into edges.

// encode returns the draft with which the compiler follows the decisions.
func (p *planner) encode(ds decisions) draft.Draft {
	return p.addKeys(withhold(ds.guarded, p.coldLines(ds)), ds)
}

// withhold returns d with some more lines hidden from the compiler, and without the edges that were inferred for those.
func withhold(d draft.Draft, lines map[edges.Site]recording.Reason) draft.Draft {
	all := map[edges.Site]recording.Reason{}
	maps.Copy(all, lines)
	maps.Copy(all, d.Withheld)
	d.Withheld = all
	d.Inferred = slices.DeleteFunc(slices.Clone(d.Inferred), func(e draft.Inferred) bool { return !e.Hidden && all[e.Site()] != "" })
	return d
}

// coldLines returns the lines that must be hidden from the compiler for the decisions to hold.
func (p *planner) coldLines(ds decisions) map[edges.Site]recording.Reason {
	cold := map[edges.Site]recording.Reason{}
	for h, planned := range ds.hosts {
		if p.chosen.Withhold {
			for _, line := range idleGuards(ds.model, h, planned.tree.Node) {
				cold[line] = recording.Guard
			}
		}
		for key, why := range planned.refused {
			// Hiding a line would also take the guard from a call on it that is inlined.
			keepsGuard := slices.ContainsFunc(planned.tree.Copies, func(n *inliner.Node) bool { return n.Key == key && n.Call.Devirtualized })
			if why.reason == recording.Chosen || (p.hotLines[h.line(key)] && !keepsGuard) {
				cold[h.line(key)] = why.reason
			}
		}
	}
	return cold
}

// addKeys returns d with an edge for each planned copy that it does not yet make the compiler inline. That takes a hot line
// and a hot callee. The compiler looks up a call inside an inlined body by the host's name, and by the call's line less the
// host's start line. A recording has no such keys. It also lacks those of a host that it knows by another name,
// which is one that has //go:linkname or is barred.
func (p *planner) addKeys(d draft.Draft, ds decisions) draft.Draft {
	var wanted []draft.Inferred
	seen := map[edges.Edge]bool{}
	for _, h := range p.hosts {
		for _, c := range ds.hosts[h].tree.all() {
			e := edges.Edge{Caller: h.Name, Offset: c.Key, Callee: c.Name}
			if p.chosen.Nested && c.NeedsHeat && c.samples != nil && d.Withheld[e.Site()] == "" && !seen[e] {
				seen[e] = true
				wanted = append(wanted, draft.Inferred{Edge: e, From: h.Func, To: c.Func, By: recording.Nested})
			}
		}
	}

	// Added weight moves the hot cut, which can turn the lightest lines cold. Those then need an edge too, in another pass.
	const maxPasses = 20
	given, added, weight := d.Inferred, map[edges.Edge]bool{}, int64(0)
	for range maxPasses {
		hot := d.Edges().Hot()
		missing := notInlined(wanted, hot)
		if len(missing) == 0 || len(hot) == 0 {
			break
		}
		if weight == 0 || slices.ContainsFunc(missing, func(e draft.Inferred) bool { return added[e.Edge] }) {
			weight = max(weight, count.Add(hotCut(hot), 1))
		}
		for _, e := range missing {
			added[e.Edge] = true
		}
		d.Inferred = slices.Clone(given)
		for _, e := range wanted {
			if e.Weight = weight; added[e.Edge] {
				d.Inferred = append(d.Inferred, e)
			}
		}
	}
	return d
}

// notInlined returns the calls that lack a hot line or a hot callee.
func notInlined(calls []draft.Inferred, hot edges.Weights) []draft.Inferred {
	lines, callees := map[edges.Site]bool{}, map[string]bool{}
	for e := range hot {
		lines[e.Site()], callees[e.Callee] = true, true
	}
	return slices.DeleteFunc(slices.Clone(calls), func(e draft.Inferred) bool { return lines[e.Site()] && callees[e.Callee] })
}
