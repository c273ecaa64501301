package carry

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/oldcode/sampled"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// minGap is the share of the samples from which a gap in a profile is worth a warning.
const minGap = 0.02

// gapWarnings says what a profile lacks that the profiled executable could restore.
func gapWarnings(samples *sampled.Index) []*problem.Error {
	var warnings []*problem.Error
	noLine, noName := samples.Gaps()
	if noLine >= minGap {
		cause := "have no line numbers"
		if samples.LacksInlineFrames {
			cause = "lack their inline frames"
		} else if slices.ContainsFunc(samples.Funcs, samples.HasLine) {
			cause += " for a caller (if they are from Pyroscope, turn callee aggregation off)"
		}
		warnings = append(warnings, problem.Newf(problem.Imprecise,
			"%.0f%% of the samples %s, so their calls are placed by name or passed through; for exact places, give the profiled executable", 100*noLine, cause))
	}
	if noName >= minGap {
		warnings = append(warnings, problem.Newf(problem.Imprecise,
			"%.0f%% of the samples have addresses without names, and are passed through; to use them, give the profiled executable", 100*noName))
	}
	return warnings
}
