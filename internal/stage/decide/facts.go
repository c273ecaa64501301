package decide

import (
	"context"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/oldcode"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
	"github.com/pgorefresh/pgorefresh/match"
)

// Survey returns what is known about the given files before anything is matched.
// If exact is set, the result must have no stale nested key.
func Survey(ctx context.Context, given input.Files, cfg carry.Config, exact bool) Prior {
	settings, state := cfg.Settings, given.State()
	overruled := settings.Renames != nil || settings.MinQuality > match.Unmatched || settings.NameDistance != match.DefaultNameDistance
	if state == nil {
		return Prior{Overruled: overruled, OtherRecordings: len(given) > 1}
	}
	was := state.Settings
	p := Prior{
		Exact:           exact,
		Refreshed:       true,
		OtherRecordings: len(given) > 1,
		SameTarget:      was.Target == settings.Target,
		OlderMatcher:    slices.ContainsFunc(given, func(f input.File) bool { return f.State != nil && f.State.Matcher < carry.Revision }),
		Overruled:       !maps.Equal(was.Renames, settings.Renames) || was.MinQuality != settings.MinQuality || was.NameDistance != settings.NameDistance,
	}
	if cfg.Old == oldcode.None {
		// The user has ruled out the snapshot, so a lower fit is not the new matcher's doing.
		p.OlderMatcher = false
	}
	if len(given) > 1 {
		return p
	}
	missing, intact := given[0].Snapshots()
	tunedAnew := len(settings.Choices) > 0 && cfg.Tuned == nil
	p.OtherSettings = was.String() != settings.String() || tunedAnew
	p.Reusable = intact && !p.OtherSettings
	p.Incomplete = missing != 0
	p.Current = state.Code == codeDigest(cfg.Today, settings)
	p.WorthLooking = cfg.NamesOldCode() || cfg.CanFind(ctx, missing)
	return p
}

// An Outcome is a verdict with the fits that it rests on.
type Outcome struct {
	Verdict Verdict
	Reason  Reason // empty unless the verdict is Write

	// Before is how the given profiles fit. After is how the result does, which is
	// the same unless the draft is written or refused.
	Before, After draft.Fit

	// StaleKeys is as in [Facts], and 0 unless the draft replaces the given profile.
	StaleKeys float64
}

// UpToDate returns the outcome for a profile of which [Prior.UpToDate] holds.
func UpToDate(given input.File) Outcome {
	fit := draft.RememberedFit(given.Profile, given.State.Totals)
	return Outcome{Verdict: Keep, Before: fit, After: fit}
}

// Judge gathers the facts about a draft of the given files, and decides.
func Judge(ctx context.Context, prior Prior, given input.Files, d draft.Draft, cfg carry.Config) Outcome {
	f := Facts{
		Prior:     prior,
		Learned:   d.Carried.Any((*oldcode.Side).Learned),
		WholeCode: cfg.NamesOldCode() && d.Carried.Any((*oldcode.Side).UsesOldCode) && !d.Carried.Any((*oldcode.Side).UsesExcerpts),
	}
	var out Outcome
	if prior.Reusable {
		was, now := recording.ToldBy(given[0].Profile), d.Told()
		f.SameCalls = maps.Equal(was.Calls, now.Calls)
		f.SameKeys = maps.Equal(was.Nested, now.Nested)
		calls := edges.Of(given[0].Profile)
		f.Blind = d.Carried.Today.Unread() != nil && movesUnchecked(d, recording.Measured(given[0].Profile))
		f.Unmoved = unmoved(given[0].State, calls, d)
		exactPlanDiffers := prior.Exact && cfg.Settings.Plans() && (!f.SameCalls || !f.SameKeys)
		f.Replanned = exactPlanDiffers || !maps.Equal(callSet(given[0].State.Totals.Withheld), callSet(d.Withheld))
		keysUnmoved := f.Unmoved && given[0].State.Starts == startsDigest(cfg.Today, calls)
		if !f.Current && !keysUnmoved {
			f.StaleKeys = percentMissing(now.Nested, was.Nested)
		}
	}
	if prior.Reusable && (f.Current || f.Unmoved) {
		out = UpToDate(given[0])
	} else {
		out.Before = d.FitOf(ctx, given.Profiles())
	}
	out.After = d.Fit()
	f.Gain = out.After.Percent() - out.Before.Percent()

	out.Verdict = verdictFor(f)
	if out.Verdict == Write {
		out.Reason = reasonToWrite(f)
	}
	if out.Verdict == Keep {
		out.After = out.Before
	} else {
		out.StaleKeys = f.StaleKeys
	}
	return out
}

// movesUnchecked reports whether a draft has an unchecked edge that the given profile lacks.
// Such a call is back where it was recorded, and no longer where the last refresh put it.
func movesUnchecked(d draft.Draft, given edges.Weights) bool {
	for e, by := range d.Measured() {
		if by[match.Unchecked] > 0 && given[e] == 0 {
			return true
		}
	}
	return false
}

func callSet(withheld []recording.Withheld) map[edges.Edge]bool {
	set := map[edges.Edge]bool{}
	for _, w := range withheld {
		set[w.Edge()] = true
	}
	return set
}

// percentMissing returns the percentage of the wanted edges that are not among those at hand.
func percentMissing(wanted, atHand edges.Weights) float64 {
	missing := 0
	for e := range wanted {
		if atHand[e] == 0 {
			missing++
		}
	}
	return 100 * float64(missing) / float64(max(1, len(wanted)))
}

// unmoved reports whether every call of a refreshed profile is known to be where
// the last refresh put it.
func unmoved(state *recording.State, calls edges.Weights, d draft.Draft) bool {
	if state.Calls == "" || state.Matcher < carry.Revision {
		return false
	}
	return state.Calls == callsDigest(d.Carried.Today, calls, state.Settings) && !reshaped(calls, d.Edges())
}

// reshaped reports whether a generic function has type arguments in the drafted
// edges that it lacks in the given ones. An edit to a type does that, without
// touching any function.
func reshaped(given, drafted edges.Weights) bool {
	names, keys := map[string]bool{}, map[string]bool{}
	for e := range given {
		for _, name := range [...]string{e.Caller, e.Callee} {
			names[name], keys[linkname.Key(name)] = true, true
		}
	}
	for e := range drafted {
		for _, name := range [...]string{e.Caller, e.Callee} {
			if !names[name] && keys[linkname.Key(name)] {
				return true
			}
		}
	}
	return false
}
