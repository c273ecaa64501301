package carry

import (
	"cmp"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
)

// stdModule is the module path of the standard library in reports.
const stdModule = "std"

// Modules returns a function that names the module of a function, whose name
// may be a recorded one or today's. The functions of a package that has moved
// belong to the module that has it today.
func (s Set) Modules() func(function string) string {
	moved := map[string]string{} // from each sampled package to one of today's that has its code
	for _, c := range s.Recordings {
		for _, f := range c.Samples.Funcs {
			m, pkg := c.Matches.Match(f), linkname.Package(f.Name)
			if m.Func != nil && (m.Reason == match.Moved || moved[pkg] == "") {
				moved[pkg] = linkname.Package(m.Func.Name)
			}
		}
	}
	return func(function string) string {
		pkg := linkname.Package(function)
		if module := cmp.Or(s.Today.Module(pkg), s.Today.Module(moved[pkg])); module != "" {
			return module
		}
		if linkname.HasDomain(pkg) {
			return pkg // The package is gone, and so is its module.
		}
		return stdModule
	}
}

// foreignPercent is how much of a profile's weight outside the standard library
// must have no match for the profile to count as another program's.
const foreignPercent = 90

// Foreign reports whether a recording has next to nothing to do with today's
// program. It leaves aside what all programs have: main.main and the standard library.
func (s Set) Foreign(c *Carried) bool {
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
