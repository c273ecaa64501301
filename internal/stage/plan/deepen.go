package plan

import (
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
)

// extraCalls is how many calls above those that the compiler reads are taken from a thin recording.
const extraCalls = 2

// deepen proposes calls from further up the stacks of a thin recording in a blend. The compiler reads
// only the leaf end of each stack, where a few hundred samples miss many hot calls. Most of
// those still appear higher up in some stack. A thorough recording has an edge for nearly every such call that matters.
func deepen(d draft.Draft) []draft.Inferred {
	thin := map[*carry.Carried]bool{}
	for _, c := range d.Carried.Builds {
		var samples int64
		for _, part := range c.Build.Parts {
			samples = count.Add(samples, part.Samples)
		}
		thin[c] = c.Build.Parts[0].Recording != "" && recording.Suffice(samples, edges.Of(c.Build.Unscaled().Profile)).TooFew
	}
	if !slices.Contains(slices.Collect(maps.Values(thin)), true) {
		return nil
	}
	barred := d.Carried.Bars.Today
	found := map[edges.Edge]draft.Inferred{}
	for c := range chains(d.Carried) {
		for i := max(0, c.firstRead-extraCalls); i < c.firstRead && thin[c.recording]; i++ {
			caller, callee := c.frames[i], c.frames[i+1]
			if !isPlacedCall(caller, callee) || compiler.InRuntime(callee.Name) || barred[caller.Func.Name] || barred[callee.Func.Name] {
				continue
			}
			e := edges.Edge{Caller: caller.Name, Offset: caller.Offset, Callee: callee.Name}
			found[e] = draft.Inferred{Edge: e, From: caller.Func, To: callee.Func, Weight: count.Add(found[e].Weight, c.weight), By: recording.Flow}
		}
	}
	return slices.SortedFunc(maps.Values(found), strongestFirst)
}
