package match

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// seatMovedPackages finds where the code of packages went, by the names that it
// took along, and seats those functions. It needs no bodies.
func (m *pairer) seatMovedPackages() {
	if off(Moved) {
		return
	}
	missing := map[string][]*node{}
	for _, n := range m.all {
		// Every program has a package main, so that one can stay while its code moves out.
		pkg := linkname.Package(n.name)
		if n.pending() && n.parent == nil && pkg != "" && (m.index.packages[pkg] == nil || pkg == "main") {
			missing[pkg] = append(missing[pkg], n)
		}
	}
	// All are decided before any is seated, since several packages may have become one.
	var kept []keptName
	for _, from := range slices.Sorted(maps.Keys(missing)) {
		to, ok := m.destination(from, missing[from])
		if !ok {
			continue
		}
		for _, n := range missing[from] {
			if f := m.today.Func(linkname.Escape(to) + "." + linkname.Local(n.name)); f != nil && m.isNew(f) {
				kept = append(kept, keptName{n, f})
			}
		}
	}
	for _, it := range kept {
		m.seat(it.n, it.f, Moved, Adjusted)
	}
}

// destination returns the one package that has most of the missing functions of another.
func (m *pairer) destination(from string, missing []*node) (to string, ok bool) {
	kept := map[string]int{} // how many of the names each package has
	for _, n := range missing {
		for _, f := range m.index.byLocal[linkname.Local(n.name)] {
			if m.isNew(f) {
				kept[linkname.Package(f.Name)]++
			}
		}
	}
	// A package with an unlike path must have several of the names, since any two packages may share one such as New.
	maps.DeleteFunc(kept, func(pkg string, names int) bool {
		if m.wasStd(from) && isInternal(from) != isInternal(pkg) {
			return true // The standard library does not publish what was internal, or hide what was public.
		}
		related := stem(pkg) == stem(from) && (m.isStd(pkg) == !strings.Contains(from, ".") || names > 1)
		return !related && (names < tuned.Group.PackageNames || !isShare(names, tuned.Group.Kept, len(missing)))
	})
	// Of the candidates, those that the callers import are preferred. If they import none, they may
	// reach the code through an interface, and all the candidates stay.
	callers := callersOutside(from, missing)
	imported := func(pkg string) bool {
		return slices.ContainsFunc(callers, func(caller string) bool { return m.Imports(caller, pkg) })
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(kept)), imported) {
		maps.DeleteFunc(kept, func(pkg string, _ int) bool { return !imported(pkg) })
	}
	better := func(a, b string) int { return cmp.Or(kept[b]-kept[a], commonSuffix(b, from)-commonSuffix(a, from)) }
	order := slices.SortedFunc(maps.Keys(kept), better)
	if len(order) == 0 || (len(order) > 1 && better(order[0], order[1]) == 0) {
		return "", false
	}
	return order[0], true
}

// callersOutside returns today's packages of the matched functions that called into a package.
func callersOutside(pkg string, funcs []*node) (callers []string) {
	for _, n := range funcs {
		for _, c := range n.callers {
			if c.from.Func != nil && linkname.Package(c.from.name) != pkg {
				callers = append(callers, linkname.Package(c.from.Func.Name))
			}
		}
	}
	slices.Sort(callers)
	return slices.Compact(callers)
}

func isInternal(pkg string) bool { return slices.Contains(strings.Split(pkg, "/"), "internal") }

// isShare reports whether a part is at least the given share of a whole.
func isShare(part int, share float64, whole int) bool { return float64(part) >= share*float64(whole) }

// isStd reports whether one of today's packages is in the standard library.
func (m *matcher) isStd(pkg string) bool { return pkg != "main" && m.Module(pkg) == "" }

// wasStd reports whether a package of the profiled program was in the standard library.
func (m *matcher) wasStd(pkg string) bool {
	if pkg == m.Main || !m.isStd(pkg) || linkname.HasDomain(pkg) {
		return false
	}
	// A module's path may lack a domain too. A package that is gone is known by its top folder.
	top, _, _ := strings.Cut(pkg, "/")
	return m.stdFolders()[top]
}

// topFoldersOfStd returns the first elements of the paths of today's standard packages.
func (m *matcher) topFoldersOfStd() map[string]bool {
	folders := map[string]bool{}
	for pkg := range m.packages() {
		if top, _, _ := strings.Cut(pkg, "/"); m.isStd(pkg) {
			folders[top] = true
		}
	}
	return folders
}

var majorVersion = regexp.MustCompile(`[/.]v\d+$`)

// stem returns the last element of an import path that is not a version.
func stem(pkg string) string { return path.Base(majorVersion.ReplaceAllString(pkg, "")) }

func commonSuffix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// movedPackage returns today's path for a package that is gone, from its own
// functions or from those of its neighbours in the module.
func (m *placer) movedPackage(from string) (string, bool) {
	if m.index == nil || m.index.packages[from] != nil {
		return "", false
	}
	if to, ok := m.moves.best(from); ok {
		return to, true
	}
	for _, other := range slices.Sorted(maps.Keys(m.moves)) {
		to, _ := m.moves.best(other)
		for path.Base(other) == path.Base(to) && strings.Contains(other, "/") {
			other, to = path.Dir(other), path.Dir(to)
		}
		if rest, ok := strings.CutPrefix(from+"/", other+"/"); ok && !linkname.Within(from, to) {
			return path.Join(to, rest), true
		}
	}
	return "", false
}

// packageOf returns the declared functions of a function's package.
func (m *matcher) packageOf(f *ssacfg.Func) []*ssacfg.Func {
	return m.packages()[linkname.Package(f.Name)]
}

// declaredByPackage returns today's declared functions.
func (m *matcher) declaredByPackage() map[string][]*ssacfg.Func {
	packages := map[string][]*ssacfg.Func{}
	for _, f := range m.today.Funcs {
		if pkg := linkname.Package(f.Name); f.Parent == nil {
			packages[pkg] = append(packages[pkg], f)
		}
	}
	return packages
}
