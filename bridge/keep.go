package bridge

import (
	"fmt"
	"maps"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
)

// Limits on how much worse than the given profile a result can be, in
// percentage points of the hot weight.
const (
	// Within noise, the two are as good as each other: the hot sets differ a little.
	noise = 0.5

	// Up to thinner, the likely cause is that the given profile was refreshed
	// with better evidence than is at hand now, and keeping it is no failure.
	thinner = 5
)

// keeps reports whether the given profile should stay instead of out, and
// fails if neither will do. A changed edge makes the go command recompile
// everything, so it takes a reason. The given profile is current if it was
// refreshed for this very code, and the run is routine if it was also asked
// for nothing new.
func (r *refresh) keeps(out *recording.Output, current, routine bool) (bool, error) {
	if current = current || r.unmoved(out.Profile); current {
		hot := weights(r.state.Totals.Hot)
		r.report.Before = percent(hot.Fitting(), hot.Checked())
	}
	// What fits no more weight can still put it in better places.
	completed := slices.ContainsFunc(r.parts, func(p *part) bool { return p.side.Completed() })
	if routine && !completed {
		return true, nil
	}
	sameSettings := r.state != nil && settingsText(r.state.Settings) == settingsText(r.settings)
	overruled := !sameSettings && (r.settings.Renames != nil || len(r.opts.Renames) > 0 || r.settings.MinQuality > 0 || r.opts.NameDistance != nil)
	serves := len(r.inputs) == 1 && sameSettings && !slices.ContainsFunc(r.parts, func(p *part) bool { return p.stored == nil && !p.newer })

	switch gain := r.report.After - r.report.Before; {
	case gain < -noise && serves && (current || gain >= -thinner):
		return true, nil
	case gain < -noise && !overruled:
		return false, fmt.Errorf("refused: only %.1f%% of the hot weight would fit today's code, and %.1f%% does now; "+
			"check -old, -tags and -goos, or record a new profile", r.report.After, r.report.Before)
	case !serves:
		return false, nil
	case current && !completed && gain <= noise:
		return true, nil
	}
	return maps.Equal(live(r.inputs[0].Profile), live(out.Profile)), nil
}

// live returns a profile's edges that are not parked.
func live(p *profile.Profile) edges.Weights {
	all := edges.Of(p)
	for e := range recording.Parked(p) {
		delete(all, e)
	}
	return all
}
