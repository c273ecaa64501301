// Package decide is the stage that says whether a draft replaces the given
// profile, and how stale that profile is.
//
// A changed edge makes the go command recompile everything, so rewriting a
// profile takes a reason. [Survey] and [Judge] collect the [Facts], and the
// [Verdict] is a pure function of them. Every command and every report takes its
// answer from that one verdict, so they cannot disagree.
package decide

// Limits on how much less of the hot weight a draft may fit than the given
// profile, in percentage points.
const (
	// noise is the difference up to which the two are as good as each other. Their
	// hot sets differ a little.
	noise = 0.5

	// maxExcerptLoss is the most that is put down to matching from the snapshot's
	// excerpts, when the given profile was matched from the old source.
	maxExcerptLoss = 5
)

// MaxStaleKeys is the percentage of its nested keys that a profile may lack before
// that alone is a reason to rewrite it. They move with most edits of a hot file,
// and a rewrite recompiles everything.
const MaxStaleKeys = 25

// Facts are all that a verdict depends on.
type Facts struct {
	Prior

	// Gain is the percentage of the hot weight that fits in the draft, less that
	// which fits in the given profiles.
	Gain float64

	// SameCalls says that the draft has the given profile's edges, parked ones and
	// nested keys aside. SameKeys says that it has the same nested keys.
	SameCalls, SameKeys bool

	// StaleKeys is the percentage of the draft's nested keys that the given profile
	// lacks because code has changed.
	StaleKeys float64

	// Unmoved says that no function with a call in the given profile has been
	// edited since it was written, so its edges still fit as well as they did.
	Unmoved bool

	// Replanned says that the draft withholds other calls than the given profile, or
	// that it is exact and plans other edges. An edit to a type or a constant does
	// that without touching any function.
	Replanned bool

	// Blind says that the draft would move calls in code that cannot be read. It has
	// them as they were recorded, and so would undo what the last refresh did.
	Blind bool

	// Learned says that more is known of the profiled code than the snapshot holds.
	Learned bool

	// WholeCode says that the user named the old code, and that it left nothing to
	// the snapshot's excerpts.
	WholeCode bool
}

// Prior holds the facts that are known before anything is matched.
type Prior struct {
	// SameTarget says that a given profile has been refreshed before, and for the same platform and tags.
	SameTarget bool

	// Refreshed says that one has been refreshed at all. OtherSettings says that it has other
	// settings than are wanted, and OtherRecordings that recordings are added, dropped or reweighed.
	Refreshed, OtherSettings, OtherRecordings bool

	// Reusable says that the given profile could stay: it is the only one, and has
	// the wanted settings and intact snapshots.
	Reusable bool

	// Current says that it was refreshed for this very code, by this matcher.
	Current bool

	// OlderMatcher says that an earlier revision of the matcher wrote a given profile.
	OlderMatcher bool

	// Incomplete says that the only given profile was matched without some of the profiled source.
	Incomplete bool

	// WorthLooking says that old code may be at hand that the last refresh did not
	// have. Whether there is any shows in [Facts.Learned] and [Facts.WholeCode].
	WorthLooking bool

	// Exact says that the result goes straight into a build, so that keeping the file saves nothing.
	Exact bool

	// Overruled says that the user has just told the matcher what to accept or refuse, or has changed the recordings.
	Overruled bool
}

// UpToDate reports whether the verdict is [Keep], whatever the other facts are.
// Nothing needs to be matched then.
func (p Prior) UpToDate() bool { return p.Reusable && p.Current && !p.WorthLooking }

// Reweighed returns the facts if the recordings have other shares than in the given
// profile. That profile then cannot be kept, and its fit is no measure for the draft's.
func (p Prior) Reweighed() Prior {
	p.Reusable, p.Current = false, false
	p.Overruled, p.OtherRecordings = true, true
	return p
}

// A Verdict says what becomes of the given profile.
type Verdict uint8

// The verdicts.
const (
	Write  Verdict = iota // the draft replaces it
	Keep                  // it stays, because the draft is no better
	Refuse                // the draft fits much less, and nothing explains that
)

// verdictFor returns the verdict of the first rule that applies.
func verdictFor(f Facts) Verdict {
	// A draft that rests on better evidence or a better matcher is right even where
	// it fits less, because it may have withdrawn a wrong match.
	better := f.Learned || f.WholeCode || f.OlderMatcher
	keysWillDo := f.StaleKeys == 0 || (!f.Exact && f.StaleKeys <= MaxStaleKeys)
	switch {
	case f.UpToDate():
		return Keep
	case f.Reusable && f.Blind:
		return Keep
	case f.SameTarget && f.Learned:
		return Write // Even with the same edges, the snapshot is worth improving.
	case f.Reusable && f.SameCalls && f.SameKeys:
		return Keep
	case f.SameTarget && better:
		return Write
	case f.Reusable && f.Current:
		return Keep // Matching again has had no more to go by than the last refresh.
	case f.Replanned && !FitsLess(f.Gain):
		return Write
	case f.Reusable && f.SameCalls && keysWillDo:
		return Keep // Only a few nested keys have moved.
	case f.Reusable && f.Unmoved && keysWillDo && f.Gain <= noise:
		return Keep // The edits are elsewhere, so any difference comes from matching again.
	case !FitsLess(f.Gain) || f.Overruled:
		return Write
	case f.Reusable && keysWillDo && f.Gain >= -maxExcerptLoss:
		return Keep
	case f.SameTarget && f.Gain >= -maxExcerptLoss:
		return Write // The settings or the nested keys must change, or profiles are merged.
	}
	return Refuse
}

// FitsLess reports whether a gain, as in [Facts], is a loss beyond noise.
func FitsLess(gain float64) bool { return gain < -noise }

// A Reason says why a draft replaces the given profile. Package bridge exports the reasons, and describes each.
type Reason string

// The reasons.
const (
	FirstRefresh  Reason = "first"
	NewRecordings Reason = "recordings"
	NewSettings   Reason = "settings"
	NewMatcher    Reason = "matcher"
	MoreEvidence  Reason = "evidence"
	CallsMoved    Reason = "calls"
	KeysMoved     Reason = "nested"
	NewPlan       Reason = "plan"
)

// reasonToWrite returns the weightiest of the reasons for the verdict [Write].
func reasonToWrite(f Facts) Reason {
	// Where the code is as it was, other calls can only come from matching anew.
	sameCode := f.Current || f.Unmoved
	// The snapshot has been damaged, or it grows although no call had to follow an edit.
	newSnapshot := !f.Reusable || (f.Learned && (f.Current || f.SameCalls))
	switch {
	case f.OtherRecordings:
		return NewRecordings
	case !f.Refreshed:
		return FirstRefresh
	case f.OtherSettings:
		return NewSettings
	case f.OlderMatcher:
		return NewMatcher
	case newSnapshot:
		return MoreEvidence
	case f.SameCalls:
		return KeysMoved
	case !sameCode:
		return CallsMoved
	case f.WholeCode:
		return MoreEvidence
	}
	return NewPlan
}
