package main

import (
	"math"

	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
)

// meanSaving averages savings that were measured apart from each other. Its margin
// covers the errors of those measurements. It does not say what other programs
// would save. The mean of no savings is zero.
func meanSaving(savings []timing.Saving) timing.Saving {
	n := float64(len(savings))
	var mean timing.Saving
	for _, s := range savings {
		mean.Percent += s.Percent / n
		mean.Margin = math.Hypot(mean.Margin, s.Margin/n)
	}
	return mean
}

// ratio returns s as a multiple of other. It reports false if other is no
// larger than its margin, since the divisor may then be zero.
func ratio(s, other timing.Saving) (float64, bool) {
	if other.Percent <= other.Margin {
		return 0, false
	}
	return s.Percent / other.Percent, true
}
