package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
)

// Alternatives are the choices that make a difference to one function.
type Alternatives struct {
	Function string // today's link name, without type arguments

	// Choices starts with the one that the function has. The model says that each
	// makes the compiler inline other calls.
	Choices []settings.Choice

	// Promise estimates how much the choice matters, from 0 to 1. It is the share of the
	// samples that fall in the function's code, and is less if little of that code is at stake.
	Promise float64

	// Inlines names the functions that some choice inlines into it.
	Inlines []string
}

// minStake is the least share of a function's code that counts as being at stake. Even one
// more inlined call changes how the compiler allocates registers in all of the function.
const minStake = 0.25

// ListAlternatives returns the functions that have alternatives, the most promising
// first. The draft must have been through [Run] without any choice. It leaves out the
// runtime and the standard library's internal packages, since a change there recompiles everything.
func ListAlternatives(ctx context.Context, d draft.Draft) []Alternatives {
	if !d.Carried.Today.Release().Verified() {
		return nil
	}
	p := newPlanner(ctx, d)
	usual := map[edges.Site]bool{}
	for e := range d.Edges().Hot() {
		usual[e.Site()] = true
	}
	plans := map[string]map[settings.Choice]hostPlans{}
	for _, host := range p.sortedHosts() {
		name := linkname.Key(host.Name)
		tree := p.Expand(host, func(n *inliner.Node) bool { return usual[keyOf(host, n)] })
		if tree == nil || compiler.InRuntime(name) || strings.HasPrefix(name, "internal/") {
			continue
		}
		if plans[name] == nil {
			plans[name] = map[settings.Choice]hostPlans{}
		}
		for _, choice := range settings.Choices {
			planned := tree
			if choice != settings.Usual {
				_, planned = p.plan(host, choice)
			}
			plans[name][choice] = append(plans[name][choice], planned)
		}
	}

	own := ownShares(d)
	var list []Alternatives
	for name, byChoice := range plans {
		current := cmp.Or(d.Carried.Choices.Today[name], settings.Usual)
		a := Alternatives{Function: name, Choices: distinctChoices(current, byChoice), Inlines: byChoice[settings.Full].callees()}
		if len(a.Choices) > 1 {
			most, least := byChoice[settings.Full].code(), byChoice[settings.None].code()
			stake := max(minStake, 1-float64(least)/float64(max(1, most)))
			a.Promise = stake * min(1, own[name]+p.inlinedShare(byChoice[settings.Full]))
			list = append(list, a)
		}
	}
	slices.SortFunc(list, func(a, b Alternatives) int {
		return cmp.Or(cmp.Compare(b.Promise, a.Promise), cmp.Compare(a.Function, b.Function))
	})
	return list
}

// distinctChoices returns the current choice, and then each whose plan differs from those before it.
func distinctChoices(current settings.Choice, plans map[settings.Choice]hostPlans) []settings.Choice {
	distinct := []settings.Choice{current}
	for _, choice := range settings.Choices {
		same := func(other settings.Choice) bool { return slices.Equal(plans[choice].keys(), plans[other].keys()) }
		if !slices.ContainsFunc(distinct, same) {
			distinct = append(distinct, choice)
		}
	}
	return distinct
}

// hostPlans holds what one choice inlines into each instantiation of a function.
type hostPlans []*inliner.Node

// keys returns the hot line of each copy that needs one.
func (plans hostPlans) keys() []edges.Site {
	var keys []edges.Site
	for _, host := range plans {
		for n := range host.All() {
			if n.NeedsHeat {
				keys = append(keys, keyOf(host.Instance, n))
			}
		}
	}
	return keys
}

// callees returns the sorted names of the functions that are inlined.
func (plans hostPlans) callees() []string {
	names := map[string]bool{}
	for _, host := range plans {
		for n := range host.All() {
			names[n.Func.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (plans hostPlans) code() int {
	size := 0
	for _, host := range plans {
		size += host.Size.Code()
	}
	return size
}

// ownShares returns the share of the samples in which each function is the leaf.
func ownShares(d draft.Draft) map[string]float64 {
	shares, total := map[string]float64{}, 0.0
	for c := range chains(d.Carried) {
		total += float64(c.weight)
		if f := c.frames[len(c.frames)-1].Func; f != nil {
			shares[f.Name] += float64(c.weight)
		}
	}
	for name := range shares {
		shares[name] /= total
	}
	return shares
}

// inlinedShare estimates the share of the samples that fall in the copies within some
// hosts. A sample shows about two calls to the compiler, so each call stands for half of one.
func (s *survey) inlinedShare(plans hostPlans) float64 {
	weight := 0.0
	for _, host := range plans {
		counted := map[edges.Edge]bool{}
		for n := range host.All() {
			if !counted[callOf(n)] {
				counted[callOf(n)] = true
				weight += float64(s.weight(host.Instance, n)) / 2
			}
		}
	}
	return weight / float64(max(1, s.samples))
}
