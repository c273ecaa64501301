package report

import (
	"fmt"
	"math"
	"slices"
)

// These are shown for a part that would round to nothing, or to the whole.
const (
	almostNothing = "<0.1%"
	almostAll     = 99.9
)

// pct formats a percentage, and never rounds a part to nothing or to the whole.
func pct(p float64) string {
	switch text := fmt.Sprintf("%.1f%%", p); {
	case text == "0.0%" && p > 0:
		return almostNothing
	case text == "100.0%" && p < 100:
		return pct(almostAll)
	default:
		return text
	}
}

// partsOfWhole formats percentages that add up to 100, so that the figures do too.
// It rounds the running sums as [pct] does, and takes their differences: three thirds give 33.3%, 33.4% and 33.3%.
func partsOfWhole(parts ...float64) []string {
	figures := make([]string, len(parts))
	sum, shown := 0.0, 0.0
	for i, part := range parts {
		sum += part
		upTo := math.Round(10*sum) / 10
		if slices.ContainsFunc(parts[i+1:], func(later float64) bool { return later > 0 }) {
			upTo = min(upTo, almostAll)
		}
		figures[i] = fmt.Sprintf("%.1f%%", upTo-shown)
		if upTo == shown && part > 0 {
			figures[i] = almostNothing
		}
		shown = upTo
	}
	return figures
}
