package decide

import (
	"context"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/oldcode"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
	"github.com/pgorefresh/pgorefresh/internal/stage/plan"
	"github.com/pgorefresh/pgorefresh/match"
)

// Prior holds what is known before anything is matched.
type Prior struct {
	// OtherInputs is as in [Facts], as far as that shows without matching.
	OtherInputs Reason

	// Overruled says that the user has just told the matcher what to accept or refuse.
	Overruled bool

	// Current says that the given profile was refreshed for this very code, by this matcher.
	Current bool

	// OlderMatcher says that an earlier revision of the matcher wrote a given profile.
	OlderMatcher bool

	// Incomplete says that the given profile was matched without some of the profiled source.
	Incomplete bool

	// WorthLooking says that old code may be at hand that the last refresh did not have.
	WorthLooking bool
}

// UpToDate reports whether the verdict is [Keep], whatever a draft would show.
func (p Prior) UpToDate() bool { return p.OtherInputs == "" && p.Current && !p.WorthLooking }

// Survey returns what is known about the given files before anything is matched. If
// reweighed is set, the recordings or their shares are not those of the first file.
func Survey(ctx context.Context, given input.Files, reweighed bool, cfg carry.Config) Prior {
	state, now, was := given.State(), cfg.Settings, settings.Default()
	if state != nil {
		was = state.Settings
	}
	byOlderMatcher := func(f input.File) bool { return f.State != nil && f.State.Matcher < carry.Revision }
	p := Prior{
		Overruled: !maps.Equal(was.Renames, now.Renames) || was.MinQuality != now.MinQuality || was.NameDistance != now.NameDistance,
		// If the user has ruled out the snapshot, a lower fit is not the new matcher's doing.
		OlderMatcher: cfg.Old != oldcode.None && slices.ContainsFunc(given, byOlderMatcher),
	}
	missing, intact := given[0].Snapshots()
	tunedAnew := len(now.Choices) > 0 && cfg.Tuned == nil
	switch {
	case len(given) > 1 || reweighed || (state == nil && given[0].Memory != nil):
		p.OtherInputs = NewRecordings
	case state == nil:
		p.OtherInputs = FirstRefresh
	case was.String() != now.String() || tunedAnew:
		p.OtherInputs = NewSettings
	case !intact:
		p.OtherInputs = MoreEvidence
	default:
		p.Incomplete = missing != 0
		p.Current = state.Code == codeDigest(cfg.Today, now)
		p.WorthLooking = cfg.NamesOldCode() || cfg.CanFind(ctx, missing)
	}
	return p
}

// An Outcome is a verdict with the fits that it rests on.
type Outcome struct {
	Verdict Verdict
	Reason  Reason // empty unless the verdict is Write

	// Before is how the given profiles fit. After is how the result does, which is
	// the same unless the draft is written or refused.
	Before, After draft.Fit

	// StaleKeys is the percentage of the draft's nested keys that the given profile lacks
	// because code has changed. It is 0 unless the draft replaces that profile.
	StaleKeys float64
}

// UpToDate returns the outcome for a profile of which [Prior.UpToDate] holds.
func UpToDate(given input.File) Outcome {
	fit := draft.RememberedFit(given.Profile, given.State.Totals)
	return Outcome{Verdict: Keep, Before: fit, After: fit}
}

// Judge gathers the facts about a plan for the given files, and decides. If exact
// is set, the result goes straight into a build, so that keeping the file saves nothing.
func Judge(ctx context.Context, prior Prior, given input.Files, planned plan.Plan, cfg carry.Config, exact bool) Outcome {
	d := planned.Draft
	learned := d.Carried.Any((*oldcode.Side).Learned)
	wholeCode := cfg.NamesOldCode() && d.Carried.Any((*oldcode.Side).UsesOldCode) && !d.Carried.Any((*oldcode.Side).UsesExcerpts)
	sameTarget := given.State() != nil && given.State().Settings.Target == cfg.Settings.Target
	f := Facts{
		OtherInputs:   prior.OtherInputs,
		LossExplained: prior.Overruled || prior.OtherInputs == NewRecordings || (sameTarget && (learned || wholeCode || prior.OlderMatcher)),
	}
	var c comparison
	if prior.OtherInputs == "" {
		c = compare(given[0], d, prior.Current)
		c.unsafe = !prior.Current && planned.Forbids(edges.Of(given[0].Profile))
	}
	out := Outcome{After: d.Fit()}
	if c.unedited {
		out.Before = UpToDate(given[0]).Before
	} else {
		out.Before = d.FitOf(ctx, given.Profiles())
	}
	f.Gain = out.After.Percent() - out.Before.Percent()

	if prior.OtherInputs == "" {
		f.OtherCode = c.effectOfEdits(f.Gain, exact)
		switch differs := !c.samePlan; {
		case c.blind:
			f = Facts{}
		case prior.OlderMatcher && differs:
			f.OtherInputs = NewMatcher
		case f.OtherCode == "" && (learned || (wholeCode && differs)):
			f.OtherInputs = MoreEvidence
		case f.OtherCode == "" && c.unedited:
			f.Gain = 0 // No caller was edited, so a worse fit comes only from matching again. The file is kept, and not refused.
		}
	}
	if out.Verdict, out.Reason = f.verdict(); out.Verdict == Keep {
		out.After = out.Before
	} else {
		out.StaleKeys = c.staleKeys
	}
	return out
}

// A comparison says how a draft differs from a profile that has the same recordings and settings.
type comparison struct {
	// current says that the code is the same. unedited says only that no function with a call
	// in the profile has changed, so its edges still fit as well as they did.
	current, unedited bool

	// sameCalls says that the edges are the same, parked ones and the plan aside. samePlan
	// says that the same of them are withheld, and that the nested keys are the same too.
	sameCalls, samePlan bool
	staleKeys           float64 // see [Outcome]

	// unsafe says that the profile makes the compiler inline a call that has become unsafe.
	unsafe bool

	// blind says that some of today's code does not parse, and the last refresh has moved calls in it.
	// The draft has those calls at their recorded lines again, so writing it would undo that refresh.
	blind bool
}

func compare(given input.File, d draft.Draft, current bool) comparison {
	was, now := recording.ToldBy(given.Profile), d.Told()
	c := comparison{
		current:   current,
		unedited:  current || unmoved(given.State, edges.Of(given.Profile), d),
		sameCalls: maps.Equal(revealed(was.Calls), revealed(now.Calls)),
		samePlan:  maps.Equal(was.Calls, now.Calls) && maps.Equal(was.Nested, now.Nested),
		blind:     d.Carried.Today.Unread() != nil && movesUnchecked(d, recording.Measured(given.Profile)),
	}
	if !current {
		c.staleKeys = percentMissing(now.Nested, was.Nested)
	}
	return c
}

// revealed returns edges as they are before any is withheld.
func revealed(written edges.Weights) edges.Weights {
	all := make(edges.Weights, len(written))
	for e, weight := range written {
		all[recording.Revealed(e)] = weight
	}
	return all
}

// effectOfEdits returns [Facts.OtherCode].
func (c comparison) effectOfEdits(gain float64, exact bool) Reason {
	switch {
	case c.current:
		return ""
	case !c.sameCalls && (gain > noise || (!c.unedited && !FitsLess(gain))):
		return CallsMoved
	case c.staleKeys > maxStaleKeys || (exact && c.staleKeys > 0):
		return KeysMoved
	case c.unsafe || (exact && !c.samePlan && !FitsLess(gain)):
		return NewPlan // An edit to a type or a constant can change the plan without touching any function.
	}
	return ""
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
