package match

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// typeOf returns a method's package and receiver, whether a pointer or not, or "".
func typeOf(name string) string {
	if typ, _, ok := strings.Cut(linkname.Local(name), "."); ok && typ != "init" {
		return linkname.Package(name) + " " + strings.Trim(typ, "(*)")
	}
	return ""
}

// receiver returns the folded name of a method's type, or "".
func receiver(name string) string {
	typ, _, ok := strings.Cut(linkname.Local(name), ".")
	if !ok {
		return ""
	}
	return linkname.Fold(strings.Trim(typ, "(*)"))
}

// sameType reports whether two receivers are the same, or the first was seen to become the second.
func (m *matcher) sameType(from, to string) bool { return from == to || m.types.count(from, to) > 0 }

// A keptName pairs a missing function with one of today's that has the same bare name.
type keptName struct {
	n *node
	f *ssacfg.Func
}

// seatRenamedTypes seats the methods that kept their names on a type that did
// not, or that changed between a value and a pointer receiver. Settling these
// first keeps one method from being taken for another that it wraps.
func (m *pairer) seatRenamedTypes() {
	if off(Receiver) {
		return
	}
	missing := map[string][]*node{}
	for _, n := range m.all {
		if from := typeOf(n.name); n.pending() && m.sought(n) && n.parent == nil && from != "" {
			missing[from] = append(missing[from], n)
		}
	}
	chosen, claimants := map[string][]keptName{}, map[string]int{}
	var funcs []*ssacfg.Func
	for from, methods := range missing {
		to, kept := m.successorType(from, methods)
		chosen[from] = kept
		if to != from {
			claimants[to]++
			for _, it := range kept {
				funcs = append(funcs, it.f)
			}
		}
	}
	m.index.include(funcs)
	for _, from := range slices.Sorted(maps.Keys(chosen)) {
		kept := chosen[from]
		if len(kept) == 0 {
			continue
		}
		if to := typeOf(kept[0].f.Name); to != from && (claimants[to] > 1 || !m.bodiesAgree(kept)) {
			continue
		}
		for _, it := range kept {
			if it.n.pending() && m.isNew(it.f) {
				m.seat(it.n, it.f, Receiver, Adjusted)
			}
		}
	}
}

// successorType returns the one type that has most of the missing methods of
// another, and those methods. It returns none if there is no such type.
func (m *pairer) successorType(from string, missing []*node) (to string, methods []keptName) {
	homes := m.index.successors(linkname.Package(missing[0].name))
	// A package that was split may have left the type in a folder below it.
	atHome := func(pkg string) bool {
		return slices.ContainsFunc(homes, func(home string) bool { return pkg == home || (path.Dir(pkg) == home && !m.isStd(pkg)) })
	}
	kept := map[string][]keptName{}
	for _, n := range missing {
		bare := linkname.Bare(n.name)
		for _, f := range first(m.index.byBare[linkname.Fold(bare)], maxListed) {
			if typ := typeOf(f.Name); typ != "" && linkname.Bare(f.Name) == bare && m.isNew(f) && atHome(linkname.Package(f.Name)) {
				kept[typ] = append(kept[typ], keptName{n, f})
			}
		}
	}
	if kept[from] != nil {
		return from, kept[from]
	}
	order := slices.SortedFunc(maps.Keys(kept), func(a, b string) int { return len(kept[b]) - len(kept[a]) })
	if order == nil {
		return "", nil
	}
	most := len(kept[order[0]])
	tied := len(order) > 1 && len(kept[order[1]]) == most
	if tied || most < tuned.Group.TypeMethods || !isShare(most, tuned.Group.Kept, len(missing)) {
		return "", nil
	}
	return order[0], kept[order[0]]
}

// bodiesAgree reports whether enough methods have kept their bodies too. Types that
// implement one interface share their methods' names, but not their bodies.
func (m *pairer) bodiesAgree(methods []keptName) bool {
	alike := 0
	for _, it := range methods {
		same := sameScheme(it.n.old, it.f) && it.n.old.Strict == m.body(it.f).Strict
		if m.bodySimilarity(it.n, it.f).atLeast(tuned.Body.Fair) && (same || m.sizeOf(it.n, it.f) >= substantial) {
			alike++
		}
	}
	return isShare(alike, tuned.Group.AlikeMethods, len(methods))
}
