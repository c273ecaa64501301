package recording

import (
	"slices"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
)

// A Recording is one profiling run, of one process or of several at once.
type Recording struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time,omitzero"`
	Seconds float64   `json:"seconds,omitempty"` // summed over the processes
	Samples int64     `json:"samples"`
	Share   float64   `json:"share"` // the percentage of the profile's weight

	Dropped DropReason `json:"dropped,omitempty"` // empty while the profile holds it
}

// A DropReason says why a profile no longer holds a recording. Package bridge exports the reasons, and describes each.
type DropReason string

// The reasons.
const (
	Asked    DropReason = "asked"
	Faded    DropReason = "faded"
	Crowded  DropReason = "crowded"
	Replaced DropReason = "replaced"
	Merged   DropReason = "merged"
	Edited   DropReason = "edited"
)

// Of returns the recordings that some parts make up, newest first.
func Of(parts []Part) []Recording {
	var list []Recording
	total := 0.0
	for _, part := range parts {
		i := slices.IndexFunc(list, func(r Recording) bool { return r.ID == part.RecordingID() })
		if i < 0 {
			i = len(list)
			list = append(list, Recording{ID: part.RecordingID()})
		}
		r := &list[i]
		if at := time.Unix(0, part.TimeNanos).UTC(); part.TimeNanos != 0 && at.After(r.Time) {
			r.Time = at
		}
		r.Seconds += time.Duration(max(0, part.DurationNanos)).Seconds()
		r.Samples += part.Samples
		weight := float64(part.Samples) * float64(part.Factor())
		r.Share += weight
		total += weight
	}
	for i := range list {
		list[i].Share *= 100 / max(1, total)
	}
	slices.SortStableFunc(list, func(a, b Recording) int { return b.Time.Compare(a.Time) })
	return list
}

// A Sufficiency says whether some samples are enough to show the hot calls.
type Sufficiency struct {
	Samples int64   `json:"samples"`
	Unseen  float64 `json:"unseen"` // an estimate of the percentage of the weight on calls that they missed
	TooFew  bool    `json:"tooFew"`
}

const (
	// maxUnseen is the percentage of unseen weight from which samples are too few to stand alone. The
	// recordings in benchmarks/pairs leave 4% to 11% unseen, and one 15%. Cut to 200 samples, they leave 15% to 47%.
	maxUnseen = 12.5

	// minSamples is the fewest that can be enough. With fewer, a call that has a
	// hundredth of the time is missed one time in twenty.
	minSamples = 300
)

// Suffice judges a number of samples by their edges, whose weights must not be scaled. The
// share of the weight that they have missed is about that of the edges that were seen once (Good, 1953).
func Suffice(samples int64, calls edges.Weights) Sufficiency {
	once := 0
	for _, weight := range calls {
		if weight == 1 {
			once++
		}
	}
	unseen := 100 * float64(once) / float64(max(1, calls.Total()))
	return Sufficiency{Samples: samples, Unseen: unseen, TooFew: samples < minSamples || unseen >= maxUnseen}
}
