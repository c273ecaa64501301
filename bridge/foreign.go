package bridge

import (
	"fmt"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
)

// foreignShare is the percentage of a profile's own code, outside the standard
// library, that must be lost before the profile is thought to be another program's.
const foreignShare = 90

// warnForeign warns of a profile that has next to nothing to do with the program.
func (r *refresh) warnForeign() {
	var own, lost int64
	for _, part := range r.parts {
		for _, s := range part.Funcs {
			m := part.result.Match(s)
			if s.Mode == match.Foreign || s.Name == "main.main" || m.Func != nil && r.today.Module(linkname.Package(m.Func.Name)) == "" ||
				m.Func == nil && r.moduleOf(s.Name, nil) == "std" {
				continue
			}
			if own += part.Weight[s]; m.Func == nil {
				lost += part.Weight[s]
			}
		}
	}
	if r.state == nil && own > 0 && percent(lost, own) >= foreignShare {
		// Its old source would be of no use.
		r.report.Warnings = slices.DeleteFunc(r.report.Warnings, func(w string) bool {
			return slices.ContainsFunc(r.parts, func(p *part) bool { return slices.Contains(p.side.Warnings, w) })
		})
		r.warn(fmt.Sprintf("this looks like a profile of another program: %s has next to none of its code outside the standard library; "+
			"only what fits is used, so record a profile of this one", r.report.Package))
	}
}
