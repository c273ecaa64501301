// Package check judges whether a profile is still good enough to release with.
package check

import (
	"slices"
	"time"

	"github.com/pgorefresh/pgorefresh/bridge"
)

// Limits are what a check allows. The shares are in percent.
type Limits struct {
	Stale, Lost float64       // of the hot weight
	Decay       float64       // of the planned optimizations
	Missing     float64       // of the calls in a new sample
	Age         time.Duration // 0 for no limit
}

// DefaultLimits are those of a check without flags.
var DefaultLimits = Limits{
	Stale:   5,   // Small edits pass, since each rewritten profile makes the go command recompile everything.
	Lost:    30,  // Beyond it, close to a third of what the compiler optimizes for no longer exists.
	Decay:   100, // No limit: one added comment line can displace half of the planned inlinings, and a release build refreshes them.
	Missing: 25,  // Between two recordings of one program in benchmarks/pairs, at most half as much is missing.
}

// A Fault is a reason for a check to fail.
type Fault string

// The faults, in the order in which their remedies are to be tried.
const (
	Empty     Fault = "empty"     // the profile has no calls
	Unrelated Fault = "unrelated" // it is of another program
	Stale     Fault = "stale"     // a refresh brings back too much
	Decayed   Fault = "decayed"   // too much of the plan is missing
	Missing   Fault = "missing"   // it lacks too much of a new sample
	Old       Fault = "old"
	Lost      Fault = "lost" // too much has no place in today's code
)

// A Verdict is the result of a check.
type Verdict struct {
	OK     bool    `json:"ok"`
	Faults []Fault `json:"faults,omitempty"` // in the order of the constants

	Stale    float64 `json:"stale"`
	MaxStale float64 `json:"maxStale"`
	Lost     float64 `json:"lost"`
	MaxLost  float64 `json:"maxLost"`
	Decay    float64 `json:"decay"`
	MaxDecay float64 `json:"maxDecay"`

	// These are set only if the age is limited.
	AgeDays    float64 `json:"ageDays,omitempty"`
	MaxAgeDays float64 `json:"maxAgeDays,omitempty"`

	// These are set only if there is a new sample to compare with.
	Against    *Drift  `json:"against,omitempty"`
	MaxMissing float64 `json:"maxMissing,omitempty"`

	Now time.Time `json:"-"`
}

// Day is the unit of ages.
const Day = 24 * time.Hour

// Judge compares a report with the limits. The drift is nil if there is no new sample.
func Judge(r *bridge.Report, against *Drift, limits Limits, now time.Time) *Verdict {
	v := &Verdict{
		Stale: r.Stale, MaxStale: limits.Stale,
		Lost: r.Lost, MaxLost: limits.Lost,
		Decay: 100 * float64(r.Optimized.Gained.Total()) / float64(max(1, r.Optimized.After.Total())), MaxDecay: limits.Decay,
		Against: against, MaxAgeDays: float64(limits.Age) / float64(Day),
		Now: now,
	}
	if against != nil {
		v.MaxMissing = limits.Missing
	}
	if limits.Age > 0 && !r.Recorded.IsZero() {
		v.AgeDays = max(0, float64(now.Sub(r.Recorded))/float64(Day))
	}
	failIf := func(failed bool, f Fault) {
		if failed {
			v.Faults = append(v.Faults, f)
		}
	}
	failIf(r.Hot == bridge.Weights{}, Empty)
	failIf(slices.ContainsFunc(r.Warnings, func(p *bridge.Error) bool { return p.Kind == bridge.Unrelated }), Unrelated)
	failIf(v.Stale > v.MaxStale, Stale)
	failIf(v.Decay > v.MaxDecay, Decayed)
	failIf(against != nil && against.AtLeast > v.MaxMissing, Missing)
	// A profile without a time cannot show that it keeps to the limit.
	failIf(limits.Age > 0 && (r.Recorded.IsZero() || v.AgeDays > v.MaxAgeDays), Old)
	failIf(v.Lost > v.MaxLost, Lost)
	v.OK = v.Faults == nil
	return v
}
