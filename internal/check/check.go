// Package check judges whether a profile is still good enough to release with.
package check

import (
	"time"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/stage/decide"
)

// Limits are what a check allows. The shares are in percent of the hot weight.
type Limits struct {
	Stale, Lost float64
	Missing     float64       // of the calls in a new sample
	Age         time.Duration // 0 for no limit
}

// DefaultLimits are those of a check without flags.
var DefaultLimits = Limits{
	Stale:   5,  // Small edits pass, since each rewritten profile makes the go command recompile everything.
	Lost:    30, // Beyond it, close to a third of what the compiler optimizes for no longer exists.
	Missing: 25, // It is twice what a second recording of any version pair lacks of the first.
}

// A Verdict is the result of a check.
type Verdict struct {
	OK       bool    `json:"ok"`
	Stale    float64 `json:"stale"`
	MaxStale float64 `json:"maxStale"`
	Lost     float64 `json:"lost"`
	MaxLost  float64 `json:"maxLost"`

	// These are set only if the age is limited.
	AgeDays    float64 `json:"ageDays,omitempty"`
	MaxAgeDays float64 `json:"maxAgeDays,omitempty"`

	// These are set only if there is a new sample to compare with.
	Against    *Drift  `json:"against,omitempty"`
	MaxMissing float64 `json:"maxMissing,omitempty"`

	// MaxStaleKeys is the percentage of the nested keys that may have moved.
	MaxStaleKeys float64 `json:"-"`

	// Over says which limits are exceeded.
	Over struct{ Stale, StaleKeys, Lost, Missing, Age bool } `json:"-"`

	Now time.Time `json:"-"`
}

// Day is the unit of ages.
const Day = 24 * time.Hour

// Judge compares a report with the limits. The drift is nil if there is no new sample.
func Judge(r *bridge.Report, against *Drift, limits Limits, now time.Time) *Verdict {
	v := &Verdict{
		Stale: r.Stale(), MaxStale: limits.Stale,
		Lost: r.Lost(), MaxLost: limits.Lost,
		MaxStaleKeys: max(decide.MaxStaleKeys, limits.Stale), // A check that allows any staleness allows this too.
		Against:      against,
		Now:          now,
	}
	v.Over.Stale, v.Over.Lost, v.Over.StaleKeys = v.Stale > v.MaxStale, v.Lost > v.MaxLost, r.StaleNested > v.MaxStaleKeys
	if against != nil {
		v.MaxMissing = limits.Missing
		v.Over.Missing = against.AtLeast > limits.Missing
	}
	if limits.Age > 0 {
		v.MaxAgeDays = float64(limits.Age) / float64(Day)
		if !r.Recorded.IsZero() {
			v.AgeDays = max(0, float64(now.Sub(r.Recorded))/float64(Day))
		}
		// A profile without a time cannot show that it keeps to the limit.
		v.Over.Age = r.Recorded.IsZero() || v.AgeDays > v.MaxAgeDays
	}
	v.OK = v.Over == Verdict{}.Over
	return v
}
