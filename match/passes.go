package match

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A pass is one way to find candidates for a sought function. It only proposes
// them, and the rules decide.
type pass struct {
	reason  Reason
	propose func(m *pairer, n *node) []*ssacfg.Func
}

// passes are ordered by the strength of their clues. A match is credited to the
// first that has proposed it.
var passes = []pass{
	{Moved, proposeMoved},
	{Position, proposeByPosition},
	{StrictHash, proposeStrict},
	{LooseHash, proposeLoose},
	{CallNames, proposeCallNames},
	{CallGraph, proposeCallGraph},
	{NearName, proposeNearNames},
	{SameLines, proposeSameLines},
}

// propose returns the candidates of all the passes.
func (m *pairer) propose(n *node) []proposal {
	var all []proposal
	for _, p := range passes {
		if off(p.reason) {
			continue
		}
		for _, f := range p.propose(m, n) {
			// A name is given up only for a function that nothing else accounts for.
			wanted := !n.doubted || (f != n.Func && m.available(n, f))
			if wanted && !slices.ContainsFunc(all, func(other proposal) bool { return other.f == f }) {
				all = append(all, proposal{f, p.reason})
			}
		}
	}
	return all
}

// proposeMoved finds single functions that kept their name in another package.
func proposeMoved(m *pairer, n *node) []*ssacfg.Func {
	if n.parent != nil || compiler.IsNumberedInit(n.name) {
		return nil
	}
	return few(slices.DeleteFunc(slices.Clone(m.index.byLocal[linkname.Local(n.name)]), func(f *ssacfg.Func) bool { return !m.isNew(f) }))
}

// proposeByPosition finds the functions that are named by their order: for a closure those
// of its function's match, and for an init function the others of its package.
func proposeByPosition(m *pairer, n *node) []*ssacfg.Func {
	if n.parent != nil {
		return slices.Concat(m.nearbyClosures(n), m.closuresOfLikeInits(n))
	}
	if !compiler.IsNumberedInit(n.name) {
		return nil
	}
	var inits ranking
	for _, pkg := range m.index.successors(linkname.Package(n.name)) {
		for _, f := range m.index.packages[pkg] {
			if compiler.IsNumberedInit(f.Name) && m.available(n, f) {
				inits.add(f, m.nameSimilarity(n, f).value)
			}
		}
	}
	return inits.best()
}

// proposeStrict finds functions with the same instructions: those that have the
// same callees too, if there are any.
func proposeStrict(m *pairer, n *node) []*ssacfg.Func {
	if same := few(m.index.byStrict[hashKey{n.old.Scheme, n.old.Strict.Mix(uint32(n.old.Call))}]); same != nil {
		return same
	}
	return few(m.index.byStrict[hashKey{n.old.Scheme, n.old.Strict}])
}

// proposeLoose finds functions whose blocks have the same kinds of operations,
// whatever their operands.
func proposeLoose(m *pairer, n *node) []*ssacfg.Func {
	found := few(m.index.byLoose[hashKey{n.old.Scheme, n.old.Loose}])
	if len(found) == 0 || len(found[0].Blocks) < tuned.Body.ShapeBlocks {
		return nil
	}
	return found
}

// proposeCallNames finds the functions that have most of n's callees, after the renames known so far.
func proposeCallNames(m *pairer, n *node) []*ssacfg.Func {
	keys := m.calleeKeys(n)
	if len(keys) < tuned.Body.SubstantialCalls {
		return nil
	}
	var callers ranking
	for _, key := range keys {
		for _, today := range append([]ssacfg.Key{key}, m.renamedKeys[key]...) {
			callers.share(m.index.byCallee[today])
		}
	}
	return slices.DeleteFunc(slices.Concat(few(m.index.byCalls[n.old.Call]), callers.best()), func(f *ssacfg.Func) bool {
		return m.shareCalled(keys, f) < tuned.Body.Strong
	})
}

// calleeKeys returns the distinct callees that n is known to name.
func (m *pairer) calleeKeys(n *node) []ssacfg.Key {
	if n.old.Scheme != "" {
		return m.callsOf(n.old)
	}
	var keys []ssacfg.Key
	for _, c := range n.callees {
		if c.parent == nil && c != n {
			keys = append(keys, c.key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// proposeCallGraph finds what n's callers call in its place, and the new
// functions that call what n called.
func proposeCallGraph(m *pairer, n *node) []*ssacfg.Func {
	var called, callers ranking
	for f, votes := range m.pollCallers(n).votes {
		called.add(f, votes+m.nameSimilarity(n, f).value)
	}
	for _, c := range first(n.callees, maxCallees) {
		if c.Func != nil {
			callers.share(slices.DeleteFunc(slices.Clone(few(m.index.byCallee[c.newKey])), func(f *ssacfg.Func) bool { return !m.isNew(f) }))
		}
	}
	return slices.Concat(called.best(), callers.best())
}

// proposeNearNames finds new functions nearby whose names are few edits away.
func proposeNearNames(m *pairer, n *node) []*ssacfg.Func {
	if n.parent != nil || m.NameDistance <= 0 {
		return nil
	}
	var near ranking
	for _, f := range m.index.sharingWords(n) {
		edits, similarity := m.nameDistance(n.name, f.Name)
		if edits <= m.NameDistance && (similarity > 0 || m.NameDistance > DefaultNameDistance) {
			near.add(f, similarity)
		}
	}
	return near.best()
}

// proposeSameLines finds the new functions that have the most of n's rare lines.
func proposeSameLines(m *pairer, n *node) []*ssacfg.Func {
	if n.old.Scheme == "" || n.old.Partial || len(n.old.Lines) < tuned.Body.SubstantialLines {
		return nil
	}
	var holders ranking
	for _, l := range n.old.Lines {
		holders.share(m.index.byLine[l.Text])
	}
	// A function needs more than one point, since even a line that no other has can agree by chance.
	maps.DeleteFunc(holders, func(_ *ssacfg.Func, lines float64) bool { return lines <= 1 })
	return holders.best()
}

// A ranking adds up points for functions.
type ranking map[*ssacfg.Func]float64

func (r *ranking) add(f *ssacfg.Func, points float64) {
	if *r == nil {
		*r = ranking{}
	}
	(*r)[f] += points
}

// share divides one point among the functions that have some clue, unless they are too many to matter.
func (r *ranking) share(funcs []*ssacfg.Func) {
	if len(funcs) <= maxScanned {
		for _, f := range funcs {
			r.add(f, 1/float64(len(funcs)))
		}
	}
}

// best returns the functions with the most points.
func (r ranking) best() []*ssacfg.Func {
	return first(slices.SortedFunc(maps.Keys(r), func(a, b *ssacfg.Func) int { return cmp.Or(cmp.Compare(r[b], r[a]), byName(a, b)) }), maxCandidates)
}

// few returns funcs unless they are too many to mean anything.
func few(funcs []*ssacfg.Func) []*ssacfg.Func {
	if len(funcs) > maxAlike {
		return nil
	}
	return funcs
}

func first[T any](list []T, n int) []T { return list[:min(n, len(list))] }

func byName(a, b *ssacfg.Func) int { return cmp.Compare(a.Name, b.Name) }
