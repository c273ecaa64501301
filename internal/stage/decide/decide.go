// Package decide is the stage that says whether a draft replaces the given
// profile, and how stale that profile is.
//
// A changed edge makes the go command recompile everything, so rewriting a
// profile takes a reason. [Survey] and [Judge] collect the [Facts], and the
// [Verdict] follows from them by four rules. Every command and every report takes its
// answer from that one verdict, so they cannot disagree.
package decide

// Limits on how much less of the hot weight a draft may fit than the given
// profile, in percentage points.
const (
	// noise is the difference up to which the two are as good as each other. Their
	// hot sets differ a little.
	noise = 0.5

	// maxLoss is the largest loss that is accepted without a reason. The given profile may have been
	// matched from the old source and the draft only from the snapshot's excerpts, which costs up to this much.
	maxLoss = 5
)

// maxStaleKeys is the percentage of its nested keys (the edges that -nested adds) that a profile may lack before
// that alone is a reason to rewrite it. They move with most edits of a hot file,
// and a rewrite recompiles everything.
const maxStaleKeys = 25

// Facts are all that a verdict depends on.
type Facts struct {
	// Gain is the percentage of the hot weight that fits in the draft, less that which fits in the given profiles.
	Gain float64

	// LossExplained says that the draft is right even if it fits less: it has other recordings,
	// better evidence or a better matcher, or the user has told the matcher what to accept.
	LossExplained bool

	// OtherInputs says which of the recordings, the settings and the evidence have changed. It is empty if none has.
	OtherInputs Reason

	// OtherCode says what edits have done to the profile. It is empty if the profile still serves.
	OtherCode Reason
}

// A Verdict says what becomes of the given profile.
type Verdict uint8

// The verdicts.
const (
	Write  Verdict = iota // the draft replaces it
	Keep                  // it stays, because the draft is no better
	Refuse                // the draft fits much less, and nothing explains that
)

// verdict applies the four rules. The reason is empty unless the verdict is [Write].
func (f Facts) verdict() (Verdict, Reason) {
	switch {
	case f.Gain < -maxLoss && !f.LossExplained:
		return Refuse, ""
	case f.OtherInputs != "":
		return Write, f.OtherInputs
	case f.OtherCode != "":
		return Write, f.OtherCode
	}
	return Keep, ""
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
