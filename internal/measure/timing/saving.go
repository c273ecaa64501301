package timing

import (
	"math"
)

// A Series holds the nanoseconds of CPU time that a build took for a unit of work, by round.
type Series []float64

// A Saving says how much less CPU time a build takes than a baseline, as a share of the baseline's.
type Saving struct {
	Percent float64 `json:"saved"`  // negative if the build is slower
	Margin  float64 `json:"margin"` // half the width of the 95% confidence interval, in percentage points
}

// Resolved reports whether the two builds are known to differ.
func (s Saving) Resolved() bool { return math.Abs(s.Percent) > s.Margin }

// Saved compares a build's time in each round with the baseline's in the same
// round. It averages the logarithms of their ratios, in which the speed of the
// machine during a round cancels out.
func Saved(baseline, times Series) Saving {
	rounds := float64(len(times))
	logs := make([]float64, len(times))
	mean := 0.0
	for i := range times {
		logs[i] = math.Log(times[i] / baseline[i])
		mean += logs[i] / rounds
	}
	variance := 0.0
	for _, x := range logs {
		variance += (x - mean) * (x - mean) / (rounds - 1)
	}
	margin := studentT(len(times)-1) * math.Sqrt(variance/rounds)
	ratio := math.Exp(mean)
	// In percent the interval is not quite symmetric. The margin is its half towards zero, which decides whether it includes zero.
	if mean > 0 {
		margin = -margin
	}
	return Saving{Percent: 100 * (1 - ratio), Margin: 100 * ratio * math.Abs(math.Expm1(margin))}
}

// studentT returns the 97.5th percentile of Student's t distribution. It is the
// Cornish-Fisher expansion, which is right to 0.001 from four degrees of freedom up.
func studentT(degreesOfFreedom int) float64 {
	n := float64(degreesOfFreedom)
	return 1.95996 + 2.37227/n + 2.82250/(n*n) + 2.55585/(n*n*n) + 1.58953/(n*n*n*n)
}
