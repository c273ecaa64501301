package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
)

// This file decides what is inlined into each host. The compiler asks only whether a key is hot, so
// all the calls that have one key are inlined together or not at all.

const (
	// rounds is how often the hosts are planned in turn. What is inlined into a function decides
	// whether it can be inlined itself, and where it is inlined decides how much its own code runs.
	rounds = 3

	// minUsed is the least share of its samples that is taken to stay in a host's own code. The model may be
	// wrong that all its callers inline it, so even then it is planned as if it still ran now and then.
	minUsed = 0.2

	// minPercent is the share of the samples below which a call is not worth pricing.
	minPercent = 0.004

	// The prices are right only for small changes, so these bound the bytes that inlining adds to one host.
	maxCodeGrowth  = 16000    // to its code: half of the instruction cache
	maxFrameGrowth = 2048     // to its stack frame: the whole of a new goroutine's stack
	maxStackGrowth = 16 << 10 // to all its frames in a recursion: half of the data cache
)

// decisions are what has been decided for the whole program.
type decisions struct {
	guarded draft.Draft    // the given draft, with its indirect calls decided
	model   *inliner.Model // the one that the hosts were last planned with
	hosts   map[*host]hostPlan
	used    map[*host]float64 // see usage
	frozen  map[*host]bool    // see frozenHosts
}

// A hostPlan is what has been decided for one host.
type hostPlan struct {
	tree    *priced
	refused map[int]refusal // the keys that must not be hot
}

// A refusal says why a line is not inlined, and what that was estimated to gain and to cost.
type refusal struct {
	reason recording.Reason
	Price
}

// chooseAll plans every host as the settings say, whatever choices there are.
func (p *planner) chooseAll() decisions {
	ds := decisions{hosts: map[*host]hostPlan{}}
	for _, h := range p.hosts {
		ds.hosts[h] = hostPlan{tree: p.price(p.plain, h, p.plain.Compile(h.Instance), 1)}
	}
	ds.used = p.usage(ds)
	ds.guarded = p.decideGuards()
	ds.frozen, ds.guarded = p.frozenHosts(ds)

	var hot map[edges.Site]bool // No line is hot in the first round, so every function has its lowest cost.
	for range rounds {
		ds.model = p.suppose(ds.guarded, hot)
		for _, h := range p.hosts {
			ds.hosts[h] = p.choose(ds, h, settings.Usual)
		}
		ds.used, hot = p.usage(ds), p.plannedLines(ds)
	}
	return ds
}

// usage returns the share of each host's samples that stays in its own code, where it is not inlined.
func (p *planner) usage(ds decisions) map[*host]float64 {
	// A copy takes samples from its function only as far as the copy's host runs, and that host may be inlined
	// too. So the shares are refined in several passes. The damping keeps them from oscillating in a recursion.
	const passes, damping = 4, 0.25
	used := map[*host]float64{}
	for _, h := range p.hosts {
		if used[h] = 1; ds.used != nil {
			used[h] = ds.used[h]
		}
	}
	for range passes {
		inlined := map[string]float64{}
		for _, h := range p.hosts {
			for _, c := range ds.hosts[h].tree.all() {
				if c.samples != nil && !c.Closure {
					inlined[c.Name] += used[h] * c.samples.below
				}
			}
		}
		for _, h := range p.hosts {
			if h.samples.below > 0 {
				used[h] = damping*used[h] + (1-damping)*max(0, 1-inlined[h.Name]/h.samples.below)
			}
		}
	}
	return used
}

// frozenHosts returns the cheap functions that must not grow, and the draft without their guards. The compiler inlines a cheap
// function everywhere. Once a hot call is inlined into it, it is over the budget, and its cold callers lose that.
// So its hot calls are instead inlined by nested keys, into those of its copies where they pay.
func (p *planner) frozenHosts(ds decisions) (map[*host]bool, draft.Draft) {
	const mostlyCalled = 0.9 // A cheap function that keeps this share of its samples is mostly called indirectly. It has few copies to lose.
	if !p.chosen.Withhold || !p.chosen.Nested {
		return nil, ds.guarded
	}
	m, frozen, guards := p.suppose(ds.guarded, p.hotLines), map[*host]bool{}, map[edges.Site]recording.Reason{}
	for _, h := range p.hosts {
		if !p.plain.IsCheap(h.Instance) || ds.used[h] >= mostlyCalled || h.Func.Parent != nil {
			continue
		}
		devirtualized := slices.DeleteFunc(slices.Clone(m.Calls(h.Instance)), func(c inliner.Call) bool { return !c.Devirtualized })
		// A guard in a loop saves a call on every trip, and inlining the function would save only one. No copy keeps its guards.
		if slices.ContainsFunc(devirtualized, func(c inliner.Call) bool { return p.timeSplit(h.Instance).looped[c.Site.Block] }) {
			continue
		}
		frozen[h] = true
		for _, call := range devirtualized {
			guards[h.line(call.Offset)] = recording.CheapCaller
		}
	}
	return frozen, withhold(ds.guarded, guards)
}

// plannedLines returns the lines that are to be hot.
func (p *planner) plannedLines(ds decisions) map[edges.Site]bool {
	hot := maps.Clone(p.hotLines)
	for h, planned := range ds.hosts {
		for key := range planned.refused {
			delete(hot, h.line(key))
		}
		for n := range planned.tree.All() {
			if n.NeedsHeat {
				hot[h.line(n.Key)] = true
			}
		}
	}
	maps.DeleteFunc(hot, func(line edges.Site, _ bool) bool { return ds.guarded.Withheld[line] != "" })
	return hot
}

// choose plans one host. It starts from all the lines that could be hot, and refuses some until the rest are safe, pay and fit.
func (p *planner) choose(ds decisions, h *host, choice settings.Choice) hostPlan {
	used := max(minUsed, ds.used[h])
	candidates := p.candidates(ds, h, used, p.chosen.Nested && choice != settings.Flat)
	limited := choice == settings.Limited || (choice == settings.Usual && p.chosen.Withhold)
	mustPay := func(key int) bool { return limited || (choice == settings.Usual && !p.hotLines[h.line(key)]) }
	for refused := map[int]refusal{}; ; {
		tree := p.price(ds.model, h, ds.model.Expand(h.Instance, func(n *inliner.Node) bool {
			return candidates[n.Key] && refused[n.Key].reason == ""
		}), used)
		prices, before := tree.linePrices(), len(refused)
		for key, price := range prices {
			switch {
			case choice == settings.None:
				refused[key] = refusal{recording.Chosen, price}
			case mustPay(key) && ds.frozen[h]:
				refused[key] = refusal{recording.CheapCaller, price}
			case mustPay(key) && price.net() < 0:
				refused[key] = refusal{recording.LargeCode, price}
			}
		}
		for _, call := range ds.model.Calls(h.Instance) {
			if choice == settings.None && call.Devirtualized {
				refused[call.Offset] = refusal{recording.Chosen, prices[call.Offset]}
			}
		}
		for key, reason := range p.unsafeLines(h, tree.Node) {
			refused[key] = refusal{reason, prices[key]}
		}
		if len(refused) > before {
			continue
		}
		key, reason := p.lineOverLimit(h, tree, prices)
		if reason == "" || !limited {
			return hostPlan{tree, refused}
		}
		refused[key] = refusal{reason, prices[key]}
	}
}

// candidates returns the keys that are hot in a host, and if add is set, also those of the sampled calls that it could inline.
func (p *planner) candidates(ds decisions, h *host, used float64, add bool) map[int]bool {
	keys := map[int]bool{}
	ds.model.Expand(h.Instance, func(n *inliner.Node) bool {
		samples, line := h.samplesOf(n), h.line(n.Key)
		// A nested key is only a number, and may equal the offset of one of the host's own lines. If that line has an
		// indirect call, the compiler would take the key's callee for a target of that call.
		misleads := n.Parent.Parent != nil && hasIndirectCall(h.Func.Line(n.Key))
		wanted := p.hotLines[line] || (add && samples != nil && used*samples.below > minPercent && !misleads)
		wanted = wanted && ds.guarded.Withheld[line] == ""
		keys[n.Key] = keys[n.Key] || wanted
		return wanted
	})
	return keys
}

// lineOverLimit returns the line that gains least for its size, if a host has grown too much. Otherwise the reason is empty.
func (p *planner) lineOverLimit(h *host, tree *priced, prices map[int]Price) (key int, reason recording.Reason) {
	if len(prices) == 0 {
		return 0, ""
	}
	plain := p.plain.Compile(h.Instance).Size
	frameLimit := plain.Frame() + min(maxFrameGrowth, int(maxStackGrowth/max(1, p.depths[h.Name])))
	if compiler.InRuntime(h.Name) {
		frameLimit = p.runtimeFrameLimit(h)
	}
	var size func(inliner.Size) int
	switch {
	case tree.Size.Frame() > frameLimit:
		reason, size = recording.LargeFrame, inliner.Size.FrameGrowth
	case tree.Size.Code() > plain.Code()+maxCodeGrowth:
		reason, size = recording.LargeCode, inliner.Size.Code
	default:
		return 0, ""
	}
	sizes := map[int]int{}
	for n := range tree.All() {
		if n.NeedsHeat {
			sizes[n.Key] += size(n.Size)
		}
	}
	density := func(key int) float64 { return prices[key].net() / float64(1+sizes[key]) }
	return slices.MinFunc(slices.Sorted(maps.Keys(sizes)), func(a, b int) int { return cmp.Compare(density(a), density(b)) }), reason
}
