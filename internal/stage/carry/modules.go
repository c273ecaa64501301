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
	for f, m := range s.Matches() {
		if pkg := linkname.Package(f.Name); m.Func != nil && (m.Reason == match.Moved || moved[pkg] == "") {
			moved[pkg] = linkname.Package(m.Func.Name)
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
