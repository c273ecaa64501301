package match

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// An index finds candidates among today's functions.
type index struct {
	m        *matcher
	packages map[string][]*ssacfg.Func // declared functions
	modules  map[string][]string       // packages
	byLocal  map[string][]*ssacfg.Func
	byBare   map[string][]*ssacfg.Func // folded

	asked  map[*ssacfg.Func]bool // read only because they may be renamed functions; see maxPoolLines
	pooled int                   // their lines

	// These hold the functions near those that are sought.
	near     map[string]bool // packages
	byWord   map[string][]*ssacfg.Func
	hashed   map[*ssacfg.Func]bool
	byStrict map[hashKey][]*ssacfg.Func
	byLoose  map[hashKey][]*ssacfg.Func
	byCalls  map[ssacfg.Hash][]*ssacfg.Func
	byCallee map[ssacfg.Key][]*ssacfg.Func
	byLine   map[ssacfg.Hash][]*ssacfg.Func // the new functions, by the text of their lines
}

type hashKey struct {
	scheme ssacfg.Scheme
	hash   ssacfg.Hash
}

func newIndex(m *matcher) *index {
	x := &index{
		m: m, packages: m.packages(), modules: map[string][]string{},
		byLocal: map[string][]*ssacfg.Func{}, byBare: map[string][]*ssacfg.Func{},
		asked: map[*ssacfg.Func]bool{}, near: map[string]bool{},
		byWord: map[string][]*ssacfg.Func{}, hashed: map[*ssacfg.Func]bool{},
		byStrict: map[hashKey][]*ssacfg.Func{}, byLoose: map[hashKey][]*ssacfg.Func{},
		byCalls: map[ssacfg.Hash][]*ssacfg.Func{}, byCallee: map[ssacfg.Key][]*ssacfg.Func{}, byLine: map[ssacfg.Hash][]*ssacfg.Func{},
	}
	for _, f := range m.today.Funcs {
		if f.Parent != nil {
			continue
		}
		pkg, local := linkname.Package(f.Name), linkname.Local(f.Name)
		if x.packages[pkg][0] == f {
			x.modules[m.Module(pkg)] = append(x.modules[m.Module(pkg)], pkg)
		}
		x.byLocal[local] = append(x.byLocal[local], f)
		bare := linkname.Fold(linkname.Bare(local))
		x.byBare[bare] = append(x.byBare[bare], f)
	}
	return x
}

// widen indexes the bodies in the packages and modules where the sought functions
// may now be: those of the new functions, and of the sampled ones that may have been edited.
func (x *index) widen() {
	homes, limit := map[string]int{}, maxPoolLines-x.pooled
	var pool []*ssacfg.Func
	for _, n := range x.m.all {
		if x.m.sought(n) {
			homes[linkname.Package(n.old.Name)]++
			limit += poolPerLine * (n.old.Span + 1)
			pool = append(pool, n.old) // It is no candidate, but its body is read in the same batch.
		}
	}
	for _, from := range slices.SortedFunc(maps.Keys(homes), func(a, b string) int { return cmp.Or(homes[b]-homes[a], cmp.Compare(a, b)) }) {
		for _, pkg := range x.successors(from) {
			if module := x.m.Module(pkg); module != "" {
				funcs, lines := x.admit(x.modules[module], pkg, limit)
				pool, limit, x.pooled = append(pool, funcs...), limit-lines, x.pooled+lines
			} else {
				x.admit([]string{pkg}, "", 0) // the standard library's packages are too large to search
			}
		}
	}
	x.m.prefetch(pool)
	for _, pkg := range slices.Sorted(maps.Keys(x.near)) {
		for _, declared := range x.packages[pkg] {
			holder := x.m.claimed[declared]
			if mayBeEdited := holder != nil && !holder.settled && (holder.sampled || holder.encloses); !mayBeEdited && !x.asked[declared] {
				continue
			}
			for f := range x.m.body(declared).All() {
				x.hash(f)
			}
		}
	}
}

// include adds functions that some clue has pointed to. From the next round on, they are also found by their bodies.
func (x *index) include(funcs []*ssacfg.Func) {
	x.m.prefetch(funcs)
	for _, f := range funcs {
		x.asked[f] = true
	}
}

// successors returns today's packages that may hold the code of an old one.
func (x *index) successors(from string) []string {
	var found []string
	if x.packages[from] != nil {
		found = append(found, from)
	}
	for _, t := range x.m.moves[from] {
		found = append(found, t.value)
	}
	if found != nil {
		return found
	}
	// Nothing shows yet where the package went. So try the module that held it and any
	// module of the same name, and failing those the main module.
	for module, packages := range x.modules {
		if module != "" && (linkname.Within(from, module) || stem(module) == stem(from)) {
			found = append(found, packages[0])
		}
	}
	slices.Sort(found)
	if found == nil && x.packages["main"] != nil && strings.Contains(from, ".") {
		found = append(found, "main")
	}
	return found
}

// admit indexes the names in the packages. It returns the new functions to model
// and the lines that they add to the pool: all if those are at most limit, else
// the home package's if those are, else none.
func (x *index) admit(packages []string, home string, limit int) ([]*ssacfg.Func, int) {
	var all, atHome []*ssacfg.Func
	for _, pkg := range packages {
		if x.near[pkg] && pkg != home {
			continue
		}
		for _, f := range x.packages[pkg] {
			if !x.m.isNew(f) {
				continue
			}
			all = append(all, f)
			if pkg == home {
				atHome = append(atHome, f)
			}
			if !x.near[pkg] {
				for _, word := range nameWords(f.Name) {
					x.byWord[word] = append(x.byWord[word], f)
				}
			}
		}
		x.near[pkg] = true
	}
	for _, funcs := range [][]*ssacfg.Func{all, atHome} {
		lines := 0
		for _, f := range funcs {
			if !x.asked[f] {
				lines += f.Span + 1
			}
		}
		if lines <= limit {
			for _, f := range funcs {
				x.asked[f] = true
			}
			return funcs, lines
		}
	}
	return nil, 0
}

// hash indexes a modelled function by its hashes and callees. In byStrict it
// is entered twice: with its callees mixed in, and without.
func (x *index) hash(f *ssacfg.Func) {
	if f.Lines == nil || x.hashed[f] {
		return
	}
	x.hashed[f] = true
	strict, loose := hashKey{f.Scheme, f.Strict}, hashKey{f.Scheme, f.Loose}
	x.byStrict[strict] = append(x.byStrict[strict], f)
	strict.hash = f.Strict.Mix(uint32(f.Call))
	x.byStrict[strict] = append(x.byStrict[strict], f)
	x.byLoose[loose] = append(x.byLoose[loose], f)
	if f.Call != 0 {
		x.byCalls[f.Call] = append(x.byCalls[f.Call], f)
	}
	for _, key := range x.m.callsOf(f) {
		x.byCallee[key] = append(x.byCallee[key], f)
	}
	if !x.m.isNew(f.Outermost()) {
		return
	}
	for _, l := range f.Lines {
		if holders := x.byLine[l.Text]; l.Text != 0 && (holders == nil || holders[len(holders)-1] != f) {
			x.byLine[l.Text] = append(holders, f)
		}
	}
}

// nameWords returns the terms under which a name is indexed: its words, the
// whole bare name, and that name's two ends, one of which survives a typo.
func nameWords(name string) []string {
	bare := linkname.Fold(linkname.Bare(name))
	words := []string{"=" + bare, "<" + bare[:min(nameEnd, len(bare))], ">" + bare[max(0, len(bare)-nameEnd):]}
	for word := range linkname.Words(linkname.Local(name)) {
		words = append(words, strings.ToLower(word))
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// sharingWords returns new functions that have n's rarest terms in their names.
func (x *index) sharingWords(n *node) []*ssacfg.Func {
	words := nameWords(n.name)
	slices.SortStableFunc(words, func(a, b string) int { return len(x.byWord[a]) - len(x.byWord[b]) })
	var found []*ssacfg.Func
	for _, word := range words {
		if len(found)+len(x.byWord[word]) > 2*maxScanned {
			break
		}
		for _, f := range x.byWord[word] {
			if x.m.isNew(f) && !slices.Contains(found, f) {
				found = append(found, f)
			}
		}
	}
	return found
}
