package draft

import (
	"context"
	"maps"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/oldcode"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Fit says how the hot measured edges of a profile fit today's code.
type Fit struct {
	Hot     recording.ByQuality
	Modules map[string]recording.ByQuality // Hot, by the module of the caller

	// Fitting and Lost are the fitting and the unmatched part of Hot, by edge.
	Fitting, Lost edges.Weights
}

// Percent returns the percentage of the checked weight that fits.
func (f Fit) Percent() float64 { return f.Hot.PercentFitting() }

func newFit() Fit {
	return Fit{Modules: map[string]recording.ByQuality{}, Fitting: edges.Weights{}, Lost: edges.Weights{}}
}

func (f *Fit) add(e edges.Edge, module string, weight recording.ByQuality) {
	f.Hot = f.Hot.Plus(weight)
	f.Modules[module] = f.Modules[module].Plus(weight)
	f.Fitting[e] = count.Add(f.Fitting[e], weight.Fitting())
	if lost := weight[match.Unmatched]; lost > 0 {
		f.Lost[e] = count.Add(f.Lost[e], lost)
	}
}

// Fit returns how the draft fits.
func (d Draft) Fit() Fit {
	fit, moduleOf := newFit(), d.Carried.Modules()
	for e := range d.Measured().Weights().Hot() {
		fit.add(e, moduleOf(e.Caller), d.Measured()[e])
	}
	return fit
}

// FitOf returns how the profiles that the draft was made from fit as they are.
// An edge of theirs fits if the draft has it too, or if today's code is seen to
// make that call.
func (d Draft) FitOf(ctx context.Context, given []*profile.Profile) Fit {
	hot := edges.Weights{}
	for _, p := range given {
		if recording.ReadState(p) == nil {
			// Calls in the kernel and in C are no sign that a new recording is stale.
			p = oldcode.WithoutNativeLeaves(p, d.Carried.Today)
		}
		for e, weight := range recording.Measured(p).Hot() {
			hot[e] = count.Add(hot[e], weight)
		}
	}
	d.modelCallers(ctx, hot)
	fit, moduleOf, unseen := newFit(), d.Carried.Modules(), d.unseenCallers()
	for e, weight := range hot {
		var by recording.ByQuality
		by[d.qualityOf(e, unseen[e.Caller])] = weight
		fit.add(e, moduleOf(e.Caller), by)
	}
	return fit
}

// unseenCallers returns the functions whose calls are all passed through unchecked.
func (d Draft) unseenCallers() map[string]bool {
	unseen := map[string]bool{}
	for e, by := range d.Measured() {
		unseenSoFar, hasEntry := unseen[e.Caller]
		unseen[e.Caller] = (unseenSoFar || !hasEntry) && by.Checked() == 0
	}
	return unseen
}

// modelCallers models the callers of the edges that the draft lacks, since only
// their bodies can show whether they make those calls.
func (d Draft) modelCallers(ctx context.Context, calls edges.Weights) {
	code := d.Carried.Today
	var callers []*ssacfg.Func
	for e := range calls {
		_, drafted := d.Measured()[e]
		if f := code.Program().Func(linkname.Key(e.Caller)); f != nil && !drafted {
			callers = append(callers, f)
		}
	}
	code.Model(ctx, callers)
}

// qualityOf judges an edge of a given profile. If unseen is set, its caller's code cannot be checked.
func (d Draft) qualityOf(e edges.Edge, unseen bool) match.Quality {
	switch by, drafted := d.Measured()[e]; {
	case by[match.Unchecked] > 0 || (unseen && !drafted):
		return match.Unchecked
	case by.Fitting() > 0:
		by[match.Unmatched] = 0
		return match.Quality(slices.Index(by[:], slices.Max(by[:])))
	case d.lands(e):
		// Today's code makes this call, but the matcher has put the edge's samples on another.
		// So the edge may land here only by chance, and gets the lowest grade that fits.
		return match.Guessed
	}
	return match.Unmatched
}

// lands reports whether today's code is seen to make a call. If today's executable
// lacks the caller or the callee, the call does not count, just as it does not in the draft.
func (d Draft) lands(e edges.Edge) bool {
	if b := d.Carried.Today.Binary; b != nil && (!b.Has(e.Caller) || !b.Has(e.Callee)) {
		return false
	}
	// The answer depends on today's code alone, so any build's matcher can give it.
	return d.Carried.Builds[0].Matches.Lands(e.Caller, e.Offset, e.Callee)
}

// RememberedFit returns how a refreshed profile fitted when it was written.
func RememberedFit(p *profile.Profile, totals recording.Totals) Fit {
	hot, lost := recording.Measured(p).Hot(), recording.Parked(p)
	maps.DeleteFunc(lost, func(e edges.Edge, _ int64) bool { return hot[e] == 0 })
	for e, weight := range lost {
		hot[e] -= weight
	}
	return Fit{Hot: totals.Hot, Modules: totals.Modules, Fitting: hot, Lost: lost}
}
