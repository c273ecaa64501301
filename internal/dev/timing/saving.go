package timing

import (
	"math"
	"time"
)

// A Saving is a share of the CPU time that a job takes without PGO.
type Saving struct {
	Percent float64 // negative if the job became slower
	Margin  float64 // half the width of the 95% confidence interval, in percentage points
}

// saved compares a build's time in each round with the baseline's in the same
// round. It averages the logarithms of their ratios, in which the speed of the
// machine during a round cancels out.
func saved(baseline, times []time.Duration) Saving {
	rounds := float64(len(times))
	logs := make([]float64, len(times))
	mean := 0.0
	for i := range times {
		logs[i] = math.Log(float64(times[i]) / float64(baseline[i]))
		mean += logs[i] / rounds
	}
	variance := 0.0
	for _, x := range logs {
		variance += (x - mean) * (x - mean) / (rounds - 1)
	}
	margin := studentT(len(times)-1) * math.Sqrt(variance/rounds)
	ratio := math.Exp(mean)
	// A small step in the logarithm moves the ratio by the step times the ratio.
	return Saving{Percent: 100 * (1 - ratio), Margin: 100 * ratio * margin}
}

// studentT returns the 97.5th percentile of Student's t distribution. It is the
// Cornish-Fisher expansion, which is right to 0.001 from nine degrees of freedom up.
func studentT(degreesOfFreedom int) float64 {
	n := float64(degreesOfFreedom)
	return 1.95996 + 2.37227/n + 2.82250/(n*n) + 2.55585/(n*n*n)
}

// Mean averages savings that were measured apart from each other. Its margin
// covers the errors of those measurements. It does not say what other programs
// would save. The mean of no savings is zero.
func Mean(savings []Saving) Saving {
	n := float64(len(savings))
	var mean Saving
	for _, s := range savings {
		mean.Percent += s.Percent / n
		mean.Margin = math.Hypot(mean.Margin, s.Margin/n)
	}
	return mean
}

// Ratio returns s as a multiple of other. It reports false if other is no
// larger than its margin, since the divisor may then be zero.
func (s Saving) Ratio(other Saving) (float64, bool) {
	if other.Percent <= other.Margin {
		return 0, false
	}
	return s.Percent / other.Percent, true
}
