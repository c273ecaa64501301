package carry

import (
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/match"
)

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

// foreignPercent is how much of a profile's weight outside the standard library
// must have no match for the profile to count as another program's.
const foreignPercent = 90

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
	return own > 0 && 100*lost >= foreignPercent*own
}
