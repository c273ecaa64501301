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

// matchMovedPackages finds where whole packages went, by the names that they
// took along, and pairs those names. It needs no bodies.
func (m *matcher) matchMovedPackages() {
	if off(Moved) {
		return
	}
	open := map[string][]*node{}
	for _, n := range m.all {
		if pkg := linkname.Package(n.name); n.pending() && n.parent == nil && pkg != "" && m.index.packages[pkg] == nil {
			open[pkg] = append(open[pkg], n)
		}
	}
	for _, from := range slices.Sorted(maps.Keys(open)) {
		nodes := open[from]
		kept := map[string]int{} // how many of the names each package has
		for _, n := range nodes {
			for _, f := range m.index.byLocal[linkname.Local(n.name)] {
				if m.fresh(f) {
					kept[linkname.Package(f.Name)]++
				}
			}
		}
		merit := func(pkg string) int {
			// One common name proves nothing, and a few may be chance.
			related := stem(pkg) == stem(from) && (m.isStd(pkg) == !strings.Contains(from, ".") || kept[pkg] > 1)
			if !related && (kept[pkg] < minMovedNames || 2*kept[pkg] < len(nodes)) {
				return 0
			}
			return 100*kept[pkg] + min(99, commonSuffix(pkg, from))
		}
		targets := slices.SortedFunc(maps.Keys(kept), func(a, b string) int { return cmp.Or(merit(b)-merit(a), cmp.Compare(a, b)) })
		if len(targets) == 0 || merit(targets[0]) == 0 || len(targets) > 1 && merit(targets[0]) == merit(targets[1]) {
			continue
		}
		for _, n := range nodes {
			if f := m.today.Func(linkname.Escape(targets[0]) + "." + linkname.Local(n.name)); f != nil && m.fresh(f) {
				m.accept(n, namesake(f), Moved, Adjusted)
			}
		}
	}
}

// minMovedNames is how many shared names show that a package moved to a path
// unlike its old one.
const minMovedNames = 3

func (m *matcher) isStd(pkg string) bool { return pkg != "main" && m.Module(pkg) == "" }

var majorVersion = regexp.MustCompile(`[/.]v\d+$`)

// stem returns the last element of an import path that is not a version.
func stem(pkg string) string { return path.Base(majorVersion.ReplaceAllString(pkg, "")) }

func commonSuffix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// proposeMoved finds single functions that kept their name in another package.
func proposeMoved(m *matcher, n *node) []*ssacfg.Func {
	if n.parent != nil {
		return nil
	}
	return few(slices.DeleteFunc(slices.Clone(m.index.byLocal[linkname.Local(n.name)]), func(f *ssacfg.Func) bool { return !m.fresh(f) }))
}

func admitMoved(m *matcher, n *node, c Candidate) bool {
	from, to := linkname.Package(n.name), linkname.Package(c.Func.Name)
	if stem(from) == stem(to) || m.moves.count(from, to) > 0 {
		return c.plausibleBody() || c.Graph >= strongGraph
	}
	// Read and String are everywhere, so a few calls in common are not enough.
	return c.Body >= fairBody && (c.Graph > 0 || m.substantial(n) && sameScheme(n.old, c.Func)) || c.Graph >= strongGraph && c.plausibleBody()
}

// mayMove reports whether n could now be in f's package. The standard library
// has a look-alike for much, so code does not move there without a trace in its
// package's name, unless it was there before and its package still is.
func (m *matcher) mayMove(n *node, f *ssacfg.Func) bool {
	from, to := linkname.Package(n.old.Name), linkname.Package(f.Name)
	return from == to || !m.isStd(to) || stem(from) == stem(to) || m.moves.count(from, to) > 0 || m.index.packages[from] != nil && m.isStd(from)
}

// movedPackage returns today's path for a package that is gone, from its own
// functions or from those of its neighbours in the module.
func (m *matcher) movedPackage(from string) (string, bool) {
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
		if rest, ok := strings.CutPrefix(from+"/", other+"/"); ok && !strings.HasPrefix(from+"/", to+"/") {
			return path.Join(to, rest), true
		}
	}
	return "", false
}
