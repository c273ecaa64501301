package workload

import (
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// This file spares a build the packages that an earlier one has compiled to the same
// code. The build cache cannot see that: any changed edge recompiles everything.

// An importGraph holds, for each package, all that it or its tests import, directly or not.
type importGraph map[string][]string

func (g importGraph) add(packages []*listedPackage) {
	// The go command lists a package that is compiled for a test as "path [other.test]",
	// and the external tests as "path_test [path.test]". They take the flags of path.
	plain := func(name string) string {
		path, _, forTest := strings.Cut(name, " [")
		if forTest {
			return strings.TrimSuffix(path, "_test")
		}
		return path
	}
	for _, p := range packages {
		if strings.HasSuffix(p.ImportPath, ".test") {
			continue // That is the generated main package of a test binary.
		}
		deps := g[plain(p.ImportPath)]
		for _, dep := range p.Deps {
			deps = append(deps, plain(dep))
		}
		g[plain(p.ImportPath)] = deps
	}
}

// nearest returns the build in b.whole that has the most packages in common with a build with the
// wanted edges, and the packages that differ. It skips a build whose runtime would differ, since
// every package imports that. It returns nil if no build is left.
func (b *Builder) nearest(wanted edges.Weights) (base *Build, differing []string) {
	for _, candidate := range b.whole {
		packages := b.imports.affected(changedFunctions(candidate.edges, wanted), b.Program.ImportPath)
		if !slices.Contains(packages, "runtime") && (base == nil || len(packages) < len(differing)) {
			base, differing = candidate, packages
		}
	}
	return base, differing
}

// changedFunctions returns the functions of which two profiles tell the compiler different
// things: the weights of their calls, which of those are hot, or whether they are hot callees.
func changedFunctions(a, b edges.Weights) map[string]bool {
	changed := map[string]bool{}
	hotA, hotB := a.Hot(), b.Hot()
	for _, w := range []edges.Weights{a, b} {
		for e := range w {
			if a[e] != b[e] || hotA[e] != hotB[e] {
				changed[e.Caller] = true
			}
		}
	}
	calleesA, calleesB := callees(hotA), callees(hotB)
	for _, names := range []map[string]bool{calleesA, calleesB} {
		for name := range names {
			if calleesA[name] != calleesB[name] {
				changed[name] = true
			}
		}
	}
	return changed
}

func callees(w edges.Weights) map[string]bool {
	names := map[string]bool{}
	for e := range w {
		names[e.Callee] = true
	}
	return names
}

// affected returns the sorted packages that may compile one of the functions: those
// that declare them, and all that import those, since they may inline or instantiate them.
func (g importGraph) affected(functions map[string]bool, mainPath string) []string {
	declaring := map[string]bool{}
	for name := range functions {
		pkg := linkname.Package(name)
		if pkg == "main" {
			pkg = mainPath
		}
		declaring[pkg] = true
	}
	var packages []string
	for pkg, deps := range g {
		if declaring[pkg] || slices.ContainsFunc(deps, func(dep string) bool { return declaring[dep] }) {
			packages = append(packages, pkg)
		}
	}
	slices.Sort(packages)
	return packages
}
