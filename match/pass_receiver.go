package match

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// minTypeMethods is how many method names show that a type was renamed.
const minTypeMethods = 2

// typeOf returns a method's package and receiver, whether a pointer or not, or "".
func typeOf(name string) string {
	if typ, _, ok := strings.Cut(linkname.Local(name), "."); ok && typ != "init" {
		return linkname.Package(name) + " " + strings.Trim(typ, "(*)")
	}
	return ""
}

// matchRenamedTypes pairs the methods that kept their names on a type that
// did not, or that changed between a value and a pointer receiver. Settling
// these first keeps one method from being taken for another that it wraps.
func (m *matcher) matchRenamedTypes() {
	if off(Receiver) {
		return
	}
	type method struct {
		n *node
		f *ssacfg.Func
	}
	open, kept := map[string]int{}, map[string]map[string][]method{}
	var funcs []*ssacfg.Func
	for _, n := range m.all {
		from := typeOf(n.name)
		if !m.sought(n) || n.parent != nil || from == "" {
			continue
		}
		if open[from]++; kept[from] == nil {
			kept[from] = map[string][]method{}
		}
		homes := m.index.successors(linkname.Package(n.name))
		all := m.index.byBare[linkname.Fold(linkname.Bare(n.name))]
		for _, f := range all[:min(len(all), 4*maxScanned)] {
			if to := typeOf(f.Name); to != "" && linkname.Bare(f.Name) == linkname.Bare(n.name) && m.fresh(f) && slices.Contains(homes, linkname.Package(f.Name)) {
				kept[from][to] = append(kept[from][to], method{n, f})
			}
		}
	}
	chosen := map[string][]method{}
	suitors := map[string]int{}
	for from, types := range kept {
		order := slices.SortedFunc(maps.Keys(types), func(a, b string) int { return cmp.Or(len(types[b])-len(types[a]), cmp.Compare(a, b)) })
		switch {
		case types[from] != nil:
			chosen[from] = types[from]
		case order == nil || len(types[order[0]]) < minTypeMethods || 2*len(types[order[0]]) < open[from]:
		case len(order) == 1 || len(types[order[0]]) > len(types[order[1]]):
			chosen[from] = types[order[0]]
			suitors[order[0]]++
			for _, it := range chosen[from] {
				funcs = append(funcs, it.f)
			}
		}
	}
	m.Model(funcs)
	for _, from := range slices.Sorted(maps.Keys(chosen)) {
		methods := chosen[from]
		if to := typeOf(methods[0].f.Name); to != from {
			// Types that implement one interface share names too, but not bodies.
			alike := 0
			for _, it := range methods {
				if m.bodySimilarity(it.n, it.f) >= fairBody && (m.substantial(it.n) || sameScheme(it.n.old, it.f) && it.n.old.Strict == it.f.Strict) {
					alike++
				}
			}
			if suitors[to] > 1 || 3*alike < len(methods) {
				continue
			}
		}
		for _, it := range methods {
			if it.n.pending() && m.fresh(it.f) {
				m.accept(it.n, namesake(it.f), Receiver, Adjusted)
			}
		}
	}
}
