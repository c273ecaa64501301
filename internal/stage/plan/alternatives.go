package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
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

	// Promise estimates how much the choice matters, from 0 to 1. It is the share of the samples that
	// fall in the function's code, and is less the further the benefits of its calls are from their costs.
	Promise float64

	// Inlines names the functions that some choice inlines into it.
	Inlines []string
}

// minDoubt is the share of a function's time that counts towards its promise even if each of its calls clearly pays or
// clearly does not. One more inlined call changes how the compiler allocates registers in all of the function.
const minDoubt = 0.25

// ListAlternatives returns the functions that have alternatives, the most promising first. It leaves out the
// runtime and the standard library's internal packages, since a change there recompiles everything.
func ListAlternatives(ctx context.Context, d draft.Draft, chosen settings.Settings) []Alternatives {
	if d.Carried.Today.Release().Before(compiler.OldestVerified) {
		return nil
	}
	p := newPlanner(ctx, divide(d), chosen)
	if ctx.Err() != nil {
		return nil
	}
	usual := p.chooseAll()
	trees := map[string]map[settings.Choice]instantiations{}
	for _, h := range p.hosts {
		name := linkname.Key(h.Name)
		if compiler.InRuntime(name) || strings.HasPrefix(name, "internal/") {
			continue
		}
		if trees[name] == nil {
			trees[name] = map[settings.Choice]instantiations{}
		}
		for _, choice := range settings.Choices {
			planned := usual.hosts[h]
			if choice != settings.Usual {
				planned = p.choose(usual, h, choice)
			}
			trees[name][choice] = append(trees[name][choice], planned.tree)
		}
	}

	var list []Alternatives
	for name, byChoice := range trees {
		current, full := cmp.Or(d.Carried.Choices.Today[name], settings.Usual), byChoice[settings.Full]
		if choices := distinctChoices(current, byChoice); len(choices) > 1 {
			list = append(list, Alternatives{Function: name, Choices: choices, Promise: p.promise(full), Inlines: full.callees()})
		}
	}
	slices.SortFunc(list, func(a, b Alternatives) int {
		return cmp.Or(cmp.Compare(b.Promise, a.Promise), cmp.Compare(a.Function, b.Function))
	})
	return list
}

// promise returns [Alternatives.Promise] for a function with all inlined that can be.
func (p *planner) promise(full instantiations) float64 {
	var percent, lesser, greater float64
	for _, tree := range full {
		percent += p.leaves[tree.Name].percent
		for _, c := range tree.all() {
			if c.NeedsHeat && c.samples != nil {
				percent += c.samples.own
				lesser, greater = lesser+min(c.Benefit, c.Cost), greater+max(c.Benefit, c.Cost)
			}
		}
	}
	closeness := 0.0
	if greater > 0 {
		closeness = lesser / greater
	}
	return min(1, percent/100) * (minDoubt + (1-minDoubt)*closeness)
}

// distinctChoices returns the current choice, and then each whose plan differs from those before it.
func distinctChoices(current settings.Choice, trees map[settings.Choice]instantiations) []settings.Choice {
	distinct := []settings.Choice{current}
	for _, choice := range settings.Choices {
		same := func(other settings.Choice) bool { return slices.Equal(trees[choice].keys(), trees[other].keys()) }
		if !slices.ContainsFunc(distinct, same) {
			distinct = append(distinct, choice)
		}
	}
	return distinct
}

// instantiations holds what one choice inlines into each instantiation of a function.
type instantiations []*priced

// keys returns the hot line of each copy that needs one.
func (trees instantiations) keys() []edges.Site {
	var keys []edges.Site
	for _, tree := range trees {
		for n := range tree.All() {
			if n.NeedsHeat {
				keys = append(keys, edges.Site{Caller: tree.Name, Offset: n.Key})
			}
		}
	}
	return keys
}

// callees returns the sorted names of the functions that are inlined.
func (trees instantiations) callees() []string {
	names := map[string]bool{}
	for _, tree := range trees {
		for n := range tree.All() {
			names[n.Func.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}
