package bridge

import (
	"time"

	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

// A Blend gives each recording the weight 2^(-age / half-life) × min(1, its samples in the
// program / 3000). Age is measured from the newest recording, which always stays. Another
// is dropped if it has under 1/64 of the heaviest one's weight, or is the lightest of more than eight.
type Blend struct {
	// HalfLife is at least an hour. The profile remembers it, and it is 90 days if it has never been set.
	HalfLife time.Duration

	// Drop holds the IDs of recordings to leave out.
	Drop []string
}

// A Recording is one profiling run. It has an ID, a Time, its length in Seconds, its number of Samples,
// and its Share of the profile's weight in percent. In [Report.Dropped], Dropped holds the reason.
type Recording = recording.Recording

// A DropReason says why a profile no longer holds a recording. Later releases may add reasons.
type DropReason = recording.DropReason

// The reasons.
const (
	DroppedAsked    = recording.Asked    // by Blend.Drop
	DroppedFaded    = recording.Faded    // it has under 1/64 of the heaviest one's weight
	DroppedCrowded  = recording.Crowded  // it is the lightest of more than eight
	DroppedReplaced = recording.Replaced // only an input whose role is Replaced has it
	DroppedMerged   = recording.Merged   // one side of a merge has dropped it since their Ancestor
	DroppedEdited   = recording.Edited   // another tool has edited the file, whose samples are now one recording
)

// A Sufficiency says how many Samples a blend has gained, the percentage of
// the call weight that they are estimated to leave Unseen, and whether they are TooFew to stand alone.
type Sufficiency = recording.Sufficiency
