package input

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// This file weighs recordings against each other. A batch is what users know as one
// recording: the parts that were taken together, such as those of several instances.

// A Blend gives each batch a share of the weight that depends only on its age.
type Blend struct {
	HalfLife time.Duration // 0 for defaultHalfLife
	Drop     []string      // the IDs of batches or parts to leave out
}

// defaultHalfLife lets a recording fade away in about a year, unless newer ones take its room first.
const defaultHalfLife = 90 * 24 * time.Hour

const (
	// minWeight is the weight, beside the newest batch's 1, below which one has faded away.
	// That takes four half-lives.
	minWeight = 1.0 / 16

	// maxGrowth bounds the estimated size of a file, as a multiple of that with only its largest batch.
	maxGrowth = 2.4

	// sameDay is the age up to which a batch is kept whatever the size, since such
	// batches are most likely of different workloads.
	sameDay = 24 * time.Hour
)

// formBatches gives a batch and a time to the parts that lack them. The unblended parts
// of one file have been added up, and stay so.
func formBatches(all []Recording, files Files) {
	batch := ""
	for _, f := range files {
		if !f.SameBatch {
			batch = ""
		}
		for _, r := range all {
			for i, part := range r.Parts {
				if r.Inputs[0] != f.Index || part.Batch != "" {
					continue
				}
				batch = cmp.Or(batch, part.ID)
				r.Parts[i].Batch = batch
				if part.TimeNanos == 0 && !f.Time.IsZero() {
					r.Parts[i].TimeNanos = f.Time.UnixNano()
				}
			}
		}
	}
}

// A batch sums up the parts that have one [recording.Part.Batch].
type batch struct {
	id        string
	timeNanos int64
	samples   int64
	weight    float64 // beside the newest batch's 1; set by choose
	calls     edges.Weights
}

// apply drops the batches that are not to be kept, and sets the scales of the others.
func (b Blend) apply(all []Recording) ([]Recording, []Dropped, error) {
	reasons := map[string]DropReason{} // by the ID of a part or a batch
	for _, id := range b.Drop {
		if !slices.ContainsFunc(Selection{Recordings: all}.Parts(), func(p recording.Part) bool { return p.ID == id || p.Batch == id }) {
			return nil, nil, problem.Newf(problem.BadDrop, "%s: the profile has no such recording; it has %s", id, strings.Join(batchIDs(all), ", "))
		}
		reasons[id] = Asked
	}
	all, dropped := drop(all, reasons)
	if all == nil {
		return nil, nil, problem.Newf(problem.BadDrop, "%s: no recording would be left; add a new one first, or remove the file", strings.Join(b.Drop, ", "))
	}

	kept := b.choose(all, reasons)
	all, more := drop(all, reasons)

	scales := scalesOf(kept)
	for _, r := range all {
		for i, part := range r.Parts {
			r.Parts[i].Scale = scales[part.Batch]
		}
	}
	return all, append(dropped, more...), nil
}

func batchIDs(all []Recording) []string {
	var ids []string
	for _, b := range batchesOf(all) {
		ids = append(ids, b.id)
	}
	return ids
}

// drop returns the recordings without the parts that have a reason, and those parts.
func drop(all []Recording, reasons map[string]DropReason) (kept []Recording, dropped []Dropped) {
	for _, r := range all {
		parts := r.Parts
		reasonFor := func(i int) DropReason { return cmp.Or(reasons[parts[i].ID], reasons[parts[i].Batch]) }
		for i, part := range parts {
			if reasonFor(i) != "" {
				dropped = append(dropped, Dropped{part, reasonFor(i)})
			}
		}
		r.Recording = r.Only(func(i int) bool { return reasonFor(i) == "" })
		if len(r.Parts) > 0 {
			kept = append(kept, r)
		}
	}
	return kept, dropped
}

// batchesOf returns the batches, newest first. One without a time counts as being as old as the oldest.
func batchesOf(all []Recording) []*batch {
	var batches []*batch
	for _, r := range all {
		for i, part := range r.Parts {
			k := slices.IndexFunc(batches, func(b *batch) bool { return b.id == part.Batch })
			if k < 0 {
				k = len(batches)
				batches = append(batches, &batch{id: part.Batch, calls: edges.Weights{}})
			}
			b := batches[k]
			b.timeNanos = max(b.timeNanos, part.TimeNanos)
			b.samples = count.Add(b.samples, part.Samples)
			addCalls(b.calls, edges.Of(r.OnePart(i)))
		}
	}
	slices.SortStableFunc(batches, func(a, b *batch) int { return cmp.Compare(b.timeNanos, a.timeNanos) })
	for i := 1; i < len(batches); i++ {
		batches[i].timeNanos = cmp.Or(batches[i].timeNanos, batches[i-1].timeNanos)
	}
	return batches
}

func addCalls(sum, more edges.Weights) {
	for e, weight := range more {
		sum[e] = count.Add(sum[e], weight)
	}
}

// choose returns the batches to keep, with their weights, and gives the others a reason.
//
// A short recording must not displace a thorough one, which would lose most of the hot calls.
// So two things hold while the newer batches are thin (see [edges.Weights.Thin]). An older batch
// keeps at least the share of the weight that they are estimated to have missed, unless the user
// has chosen the half-life. And if it has more samples than they do and the file is crowded,
// they are dropped in its place, all but the newest.
func (b Blend) choose(all []Recording, reasons map[string]DropReason) []*batch {
	batches := batchesOf(all)
	var kept []*batch
	full := false
	for _, next := range batches {
		newer := sumOf(kept)
		thin := kept != nil && newer.calls.Thin(newer.samples)
		age := batches[0].timeNanos - next.timeNanos
		next.weight = math.Exp2(-float64(age) / float64(cmp.Or(b.HalfLife, defaultHalfLife)))
		if thin && b.HalfLife == 0 {
			unseen := min(max(newer.calls.Unseen(), edges.ThinShare), 0.5)
			next.weight = max(next.weight, min(1, newer.weight*unseen/(1-unseen)))
		}
		crowded := func() bool { return age > int64(sameDay) && isCrowded(all, append(slices.Clip(kept), next)) }

		switch {
		case next.weight < minWeight:
			reasons[next.id] = Faded
		case thin && next.samples > newer.samples:
			for len(kept) > 1 && crowded() {
				reasons[kept[len(kept)-1].id] = Crowded
				kept = kept[:len(kept)-1]
			}
			kept = append(kept, next)
		case full || crowded():
			reasons[next.id], full = Crowded, true
		default:
			kept = append(kept, next)
		}
	}
	return kept
}

// sumOf returns the samples, the calls and the weight of some batches together.
func sumOf(batches []*batch) batch {
	sum := batch{calls: edges.Weights{}}
	for _, b := range batches {
		sum.samples, sum.weight = count.Add(sum.samples, b.samples), sum.weight+b.weight
		addCalls(sum.calls, b.calls)
	}
	return sum
}

// matchUnits scales the parts that have never been blended like the least scaled of those that have.
// A sample that is added to a blend then counts as much as one of its own does.
func matchUnits(all []Recording) {
	unit := int64(0)
	for _, part := range (Selection{Recordings: all}).Parts() {
		if part.Batch != "" && (unit == 0 || part.Factor() < unit) {
			unit = part.Factor()
		}
	}
	for _, r := range all {
		for i, part := range r.Parts {
			if part.Batch == "" && unit > 1 {
				r.Parts[i].Scale = unit
			}
		}
	}
}

// scalesOf returns the smallest whole numbers that give each batch its share to within
// maxScaleError. It has no entry for a batch whose counts stay as they are.
func scalesOf(batches []*batch) map[string]int64 {
	const (
		maxScaleError = 0.02
		maxScale      = 1 << 24 // keeps the sums far from overflowing
	)
	perSample := func(b *batch) float64 { return b.weight / float64(max(1, b.samples)) }
	lightest := perSample(slices.MinFunc(batches, func(a, b *batch) int { return cmp.Compare(perSample(a), perSample(b)) }))
	for unit := 1.0; ; unit++ {
		scales, worst := map[string]int64{}, 0.0
		for _, b := range batches {
			exact := min(maxScale, unit*perSample(b)/lightest)
			worst = max(worst, math.Abs(math.Round(exact)/exact-1))
			if scale := int64(math.Round(exact)); scale > 1 {
				scales[b.id] = scale
			}
		}
		if worst <= maxScaleError {
			return scales
		}
	}
}
