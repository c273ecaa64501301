// Package draft holds a refreshed profile before it is written.
//
// A [Draft] is the carried builds together with what the plan adds and withholds.
// It is a value: a step takes one and returns another. A draft tells the edges
// that the compiler would read from it and how well they fit today's code, and
// [Draft.Encode] makes a pprof profile of it.
package draft

import (
	"sync"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Draft is a refreshed profile in the making. Copies of it share their maps and
// slices, so those are replaced and never changed.
type Draft struct {
	Carried carry.Set

	// Inferred are the edges to add, with the weights to write.
	Inferred []Inferred

	// Tuned is what the profile is to remember of the functions that have a choice.
	Tuned map[string]settings.Tuned

	// Withheld are the lines whose measured calls are hidden from the compiler.
	Withheld map[edges.Site]recording.Reason

	divisions Divisions
	measured  func() Qualities // works them out on first use
}

// An Inferred is an edge that was never recorded.
type Inferred struct {
	edges.Edge
	From, To *ssacfg.Func // the caller and the callee
	Weight   int64
	By       recording.Inference

	// Hidden says that the edge is written where the compiler finds no call. It inlines nothing,
	// but its weight counts towards the 99% that the compiler takes for hot, so no other edge becomes hot in its place.
	Hidden bool
}

// Written returns the edge as the compiler reads it.
func (e Inferred) Written() edges.Edge {
	if e.Hidden {
		e.Offset = -recording.WithheldShift
	}
	return e.Edge
}

// New returns a draft of the builds just as they were carried.
func New(carried carry.Set) Draft {
	return Draft{Carried: carried, Tuned: carried.Choices.Remembered}.Divide(nil)
}

// Divide returns d with the given divisions in place of its own.
func (d Draft) Divide(divisions Divisions) Draft {
	d.divisions = divisions
	d.measured = sync.OnceValue(func() Qualities { return measure(d.Carried, divisions) })
	return d
}

// Qualities holds, for each edge, how its weight got there.
type Qualities map[edges.Edge]recording.ByQuality

// Weights returns the weight of each edge.
func (q Qualities) Weights() edges.Weights {
	w := make(edges.Weights, len(q))
	for e, by := range q {
		w[e] = by.Total()
	}
	return w
}

// Measured returns the edges of the recorded samples, including the parked ones,
// and as they are before any is hidden.
// The caller must not change the result.
func (d Draft) Measured() Qualities { return d.measured() }

// Edges returns all that the compiler would read from the encoded draft.
func (d Draft) Edges() edges.Weights {
	all, hidden := edges.Weights{}, d.hiding()
	for e, by := range d.Measured() {
		all[hidden.apply(e)] = by.Total()
	}
	for _, e := range d.Inferred {
		all[e.Written()] = count.Add(all[e.Written()], e.Weight)
	}
	return all
}

// Told returns what [recording.ToldBy] would for the encoded draft.
func (d Draft) Told() recording.Told {
	told, hidden := recording.Told{Calls: edges.Weights{}, Nested: edges.Weights{}}, d.hiding()
	for e, by := range d.Measured() {
		if by[match.Unmatched] == 0 {
			told.Calls[hidden.apply(e)] = by.Total()
		}
	}
	for _, e := range d.Inferred {
		weights := told.Calls
		if e.By == recording.Nested {
			weights = told.Nested
		}
		weights[e.Written()] = count.Add(weights[e.Written()], e.Weight)
	}
	return told
}

// Totals returns the weights that the encoded draft remembers.
func (d Draft) Totals() recording.Totals {
	fit := d.Fit()
	return recording.Totals{
		Hot:     fit.Hot,
		Modules: fit.Modules,
		Flow:    d.inferredWeight(recording.Flow),
		Nested:  d.inferredWeight(recording.Nested),
		Likely:  d.likely(fit),
	}
}

// inferredWeight returns the weight of the edges that were inferred in one way.
func (d Draft) inferredWeight(by recording.Inference) int64 {
	var total int64
	for _, e := range d.Inferred {
		if e.By == by && !e.Hidden {
			total = count.Add(total, e.Weight)
		}
	}
	return total
}

// measure works out the edges of carried builds. Whether two frames give an
// edge depends on their written names, lines and addresses. So it writes the
// locations that the compiler reads, just as Encode does, and reads them as the
// compiler would.
func measure(carried carry.Set, divisions Divisions) Qualities {
	all := Qualities{}
	for _, c := range carried.Builds {
		w := newStackWriter(recording.NewBuilder(c.Build.Profile), detail{}, hiding{})
		for stack := range c.Stacks() {
			for weight := range divisions.pieces(c, stack) {
				if weight == 0 {
					continue
				}
				w.write(stack, edges.Window).walk(func(e edges.Edge, quality match.Quality) {
					by := all[e]
					by[quality] = count.Add(by[quality], weight)
					all[e] = by
				})
			}
		}
	}
	return all
}
