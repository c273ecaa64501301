package plan

import (
	"cmp"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
)

// This file gives each copy a benefit and a cost, both in percent of the program's CPU time.
// The rates were set by racing builds; docs/inlining.md has the reason for each.

const (
	// codeRate is the cost of a kilobyte of code anywhere, which takes room in the caches and in the executable.
	codeRate = 0.006

	// hostRate is the share of a host's own time that a kilobyte more of code in it costs,
	// by spreading its hot lines apart and by taking its registers.
	hostRate = 0.001

	// frameRate is the cost of a kilobyte of stack, which is zeroed, cached, scanned and copied. A recursion multiplies a frame.
	frameRate = 0.02

	// A callee that also runs elsewhere then runs in two places, and the processor must cache and learn to
	// predict each. That costs splitRate of the copy's time, and splitLoopRate more of its time in loops.
	splitRate     = 0.01
	splitLoopRate = 0.25

	// Those two rates apply in full if the code that takes busyPercent of the time fills the instruction
	// cache. A smaller program has room for the copies, and pays in proportion.
	busyPercent      = 90
	instructionCache = 32 << 10

	// spillRate is the share of a callee's time in loops that it loses in any copy, where its loops compete for
	// registers with the host's variables. So a callee whose calls take less than this of its time stays a call.
	spillRate = 0.01

	// stackOdds is how likely an allocation that a callee returns is to stay on the stack in its copy. The model has no escape analysis.
	stackOdds = 0.25
)

// A Price is what a decision is estimated to gain and to cost, in percent of the program's CPU time.
type Price struct {
	Benefit, Cost float64
}

func (p Price) plus(other Price) Price { return Price{p.Benefit + other.Benefit, p.Cost + other.Cost} }

func (p Price) net() float64 { return p.Benefit - p.Cost }

// A priced is a host or a copy within one. Its price leaves out the copies within it.
type priced struct {
	*inliner.Node
	Price
	samples *callTree // nil if it has none in this place
	inner   []*priced
}

// all returns the copies within c, each before those within it.
func (c *priced) all() []*priced { return c.appendAll(nil) }

func (c *priced) appendAll(list []*priced) []*priced {
	for _, inner := range c.inner {
		list = inner.appendAll(append(list, inner))
	}
	return list
}

// price prices a node and the copies within it. Of the host's samples, only the share
// that is given as used is spent in its own code; the rest is in its copies elsewhere.
func (p *planner) price(m *inliner.Model, h *host, n *inliner.Node, used float64) *priced {
	c := &priced{Node: n, samples: h.samplesOf(n)}
	for _, inner := range n.Copies {
		c.inner = append(c.inner, p.price(m, h, inner, used))
	}
	if n.Parent == nil {
		return c
	}
	added := n.Added()
	code, stack := float64(added.Code()), float64(added.FrameGrowth())*max(1, p.depths[h.Name])
	c.Cost = (code*(codeRate+hostRate*p.leaves[h.Name].percent) + stack*frameRate) / 1000
	if c.samples == nil || !n.NeedsHeat {
		return c
	}
	c.Benefit = used * (p.overhead(n.Instance, c.samples) + stackOdds*c.allocating())
	if callee := p.byName[n.Name]; callee != nil {
		elsewhere := max(0, 1-c.samples.below/callee.samples.below)
		c.Cost += used * c.samples.own * elsewhere * p.crowding * (splitRate + splitLoopRate*p.timeSplit(n.Instance).looping)
	}
	c.Cost += used * c.samples.own * spillRate * p.timeSplit(n.Instance).looping
	// The compiler devirtualizes nothing in a copy, so those calls are made again.
	for _, call := range m.Calls(n.Instance) {
		if call.Devirtualized {
			c.Cost += used * p.overhead(call.Callee, c.samples.at(call.Offset, call.Callee.Name))
		}
	}
	return c
}

// allocating returns the time that a copy spends on the allocations that it returns.
func (c *priced) allocating() float64 {
	percent := 0.0
	for _, call := range c.samples.sorted() {
		if slices.Contains(c.Body.Returned, call.offset) && compiler.MayInsert(c.Name, call.callee) {
			percent += c.samples.calls[call].below
		}
	}
	return percent
}

// linePrices returns the price of making each key hot within c. It includes the copies that
// come with a line, and those further lines inside them that pay.
func (c *priced) linePrices() map[int]Price {
	lines := map[int]Price{}
	var total func(*priced) Price
	total = func(c *priced) Price {
		sum := c.Price
		for _, inner := range c.inner {
			price := total(inner)
			if inner.NeedsHeat {
				lines[inner.Key] = lines[inner.Key].plus(price)
			}
			if !inner.NeedsHeat || price.net() > 0 {
				sum = sum.plus(price)
			}
		}
		return sum
	}
	total(c)
	return lines
}

// measureCrowding returns how much of the instruction cache the program's busy code fills without a profile, up to 1.
func (p *planner) measureCrowding() float64 {
	busiestFirst := func(a, b *host) int { return cmp.Compare(p.leaves[b.Name].percent, p.leaves[a.Name].percent) }
	inGo := 0.0
	for _, h := range p.hosts {
		inGo += p.leaves[h.Name].percent
	}
	bytes, left := 0, inGo*busyPercent/100
	for _, h := range slices.SortedStableFunc(slices.Values(p.hosts), busiestFirst) {
		if left > 0 {
			bytes, left = bytes+p.plain.Compile(h.Instance).Size.Code(), left-p.leaves[h.Name].percent
		}
	}
	return min(1, float64(bytes)/instructionCache)
}
