package carry

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/oldcode/sampled"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/match"
)

// This file finds the faults of a build's profile that the user is warned of.

// Unrelated returns a warning if a build is of another program than today's, and otherwise nil.
func (s Set) Unrelated(c *Carried) *problem.Error {
	if other := c.Old.OtherCommand(); other != "" {
		return problem.Newf(problem.Unrelated, "this is a profile of the command in %s, and not of %s; name that package, or record this one", other, s.Today.MainPath())
	}
	// A small program may have renamed all that it had. The user vouches for that by naming source that fits.
	if s.mostlyUnmatched(c) && !c.Old.FitsNamedSource() {
		return problem.Newf(problem.Unrelated,
			"this looks like a profile of another program: %s has next to none of its code outside the standard library; record this one, or name its old source", s.Today.MainPath())
	}
	return nil
}

// unrelatedPercent is how much of a profile's weight outside the standard library
// must have no match for the profile to count as another program's.
const unrelatedPercent = 90

// mostlyUnmatched reports whether a build has next to nothing to do with today's
// program. It leaves aside what all programs have: main.main and the standard library.
func (s Set) mostlyUnmatched(c *Carried) bool {
	moduleOf := s.Modules()
	var own, lost float64
	for _, f := range c.Samples.Funcs {
		now, name := c.Matches.Match(f).Func, f.Name
		if now != nil {
			name = now.Name
		}
		if f.Mode == match.Foreign || f.Name == "main.main" || moduleOf(name) == stdModule {
			continue
		}
		own += float64(c.Samples.Weight[f])
		if now == nil {
			lost += float64(c.Samples.Weight[f])
		}
	}
	return own > 0 && 100*lost >= unrelatedPercent*own
}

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
