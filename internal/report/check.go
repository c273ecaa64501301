package report

import (
	"time"

	"github.com/pgorefresh/pgorefresh/internal/check"
	"github.com/pgorefresh/pgorefresh/internal/stage/decide"
)

// This file gives the verdict of the check command, and limits.go shows it.

// Check is the verdict of the check command, in percent of the hot weight.
type Check struct {
	OK       bool      `json:"ok"`
	Stale    float64   `json:"stale"`
	MaxStale float64   `json:"maxStale"`
	Lost     float64   `json:"lost"`
	MaxLost  float64   `json:"maxLost"`
	Now      time.Time `json:"-"`

	// These are set only if the age is limited.
	AgeDays    float64 `json:"ageDays,omitempty"`
	MaxAgeDays float64 `json:"maxAgeDays,omitempty"`

	// These are set only if there is a new sample to compare with.
	Against    *check.Drift `json:"against,omitempty"`
	MaxMissing float64      `json:"maxMissing,omitempty"`
}

// DefaultMaxLost is the percentage of the hot weight that may be lost before a
// new recording is advised. Beyond it, close to a third of what the compiler
// optimizes for is code that no longer exists.
const DefaultMaxLost = 30

// Judge completes a check, which has its limits and its time, and sets r.Check to it.
func (r *Result) Judge(c Check) {
	c.Stale, c.Lost = r.Stale(), r.Lost()
	r.Check = &c
	if c.MaxAgeDays > 0 && !r.Recorded.IsZero() {
		c.AgeDays = max(0, c.Now.Sub(r.Recorded).Hours()/hoursPerDay)
	}
	c.OK = c.Stale <= c.MaxStale && c.Lost <= c.MaxLost && !r.keysTooStale() && !r.tooOld() && !c.hasDrifted()
}

const hoursPerDay = 24

// Days converts a duration for [Check.MaxAgeDays].
func Days(d time.Duration) float64 { return d.Hours() / hoursPerDay }

// tooOld reports whether a check fails by its limit on age. A profile without a time cannot show that it keeps to it.
func (r Result) tooOld() bool {
	c := r.Check
	return c.MaxAgeDays > 0 && (r.Recorded.IsZero() || c.AgeDays > c.MaxAgeDays)
}

func (c *Check) hasDrifted() bool { return c.Against != nil && c.Against.AtLeast > c.MaxMissing }

// keysTooStale reports whether a check fails because so many nested keys have moved.
func (r Result) keysTooStale() bool { return r.StaleNested > r.Check.maxStaleKeys() }

// maxStaleKeys returns the percentage of the nested keys that may have moved. It
// rises with MaxStale, so that a check which allows any staleness allows this too.
func (c *Check) maxStaleKeys() float64 { return max(decide.MaxStaleKeys, c.MaxStale) }
