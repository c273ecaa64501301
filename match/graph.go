package match

import (
	"slices"
	"sync"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A matcher holds the call graph of the profiled program, the matches made so far, and the
// renames that those have taught. It compares old code with today's, and decides nothing:
// a [pairer] makes the matches, and then a [placer] places the calls.
type matcher struct {
	Options
	today *ssacfg.Program

	all    []*node // in a fixed order, each closure after its parent
	nodes  map[*Sampled]*node
	byOld  map[*ssacfg.Func]*node
	byName map[string]*node // declared functions

	claimed     map[*ssacfg.Func]*node      // the old function that holds each of today's
	renamedKeys map[ssacfg.Key][]ssacfg.Key // what callees were renamed to
	moves       votes[string, string]       // packages
	types       votes[string, string]       // receivers, by folded name
	exchanged   map[string]bool             // the functions that have taken each other's names
	linknamed   map[*ssacfg.Func]bool       // functions called through another name by //go:linkname

	index      *index
	packages   func() map[string][]*ssacfg.Func
	pairs      map[pairKey]*pair
	bodies     map[pairKey]float64 // caches textSimilarity
	callLists  map[*ssacfg.Func]*callList
	stdFolders func() map[string]bool

	allUnchanged bool // see Sampled.Unchanged; it holds for every function that is expected today
}

// A node is a function of the profiled program.
type node struct {
	Match
	old       *ssacfg.Func // if nothing is known, a line for each sampled call
	name      string       // as recorded
	key       ssacfg.Key
	newKey    ssacfg.Key // of its match
	mode      Mode
	sampled   bool
	encloses  bool // a sampled closure that is not settled lies in it
	settled   bool // see Sampled.Settled
	implicit  bool // the compiler inserts its calls, so no func value leads to it
	forbidden bool // Options.Renames forbids a match, or names a function that is missing
	presumed  bool // its old code is a later version that fits the samples; see Sampled.Presumed
	unchanged bool // see Sampled.Unchanged

	seated   bool         // it is matched on the strength of its name
	doubted  bool         // it is seated on a function that does not look like it
	namesake *ssacfg.Func // the function that has its name, if its body went to another

	parent  *node
	calls   map[int][]*node // sampled callees by offset
	callers []call
	callees []*node
}

// A call is a place in the old code from which a node is called.
type call struct {
	from   *node
	offset int
}

// recursive reports whether n calls itself.
func (n *node) recursive() bool {
	return slices.ContainsFunc(n.callers, func(c call) bool { return c.from == n })
}

// passesThrough reports whether n's frames stay as they were recorded.
func (n *node) passesThrough() bool {
	return n.mode == Foreign || (n.mode == Optional && n.Func == nil)
}

// outermost returns the declared function that n is, or lies in.
func (n *node) outermost() *node {
	for n.parent != nil {
		n = n.parent
	}
	return n
}

// pending reports whether n has no match and may still get one.
func (n *node) pending() bool { return n.Func == nil && n.mode != Foreign && !n.forbidden }

func newMatcher(today *ssacfg.Program, opts Options) *matcher {
	if opts.Existed == nil {
		opts.Existed = func(string) bool { return false }
	}
	if opts.Module == nil {
		opts.Module = func(string) string { return "" }
	}
	if opts.Imports == nil {
		opts.Imports = func(string, string) bool { return false }
	}
	if opts.Edited == nil {
		opts.Edited = func(string) *ssacfg.Func { return nil }
	}
	if opts.Model == nil {
		opts.Model = func([]*ssacfg.Func) {}
	}
	m := &matcher{
		Options: opts, today: today,
		nodes: map[*Sampled]*node{}, byOld: map[*ssacfg.Func]*node{}, byName: map[string]*node{},
		claimed: map[*ssacfg.Func]*node{}, renamedKeys: map[ssacfg.Key][]ssacfg.Key{}, linknamed: map[*ssacfg.Func]bool{},
		exchanged: map[string]bool{}, moves: votes[string, string]{}, types: votes[string, string]{},
		pairs: map[pairKey]*pair{}, bodies: map[pairKey]float64{}, callLists: map[*ssacfg.Func]*callList{},
		allUnchanged: true,
	}
	m.packages, m.stdFolders = sync.OnceValue(m.declaredByPackage), sync.OnceValue(m.topFoldersOfStd)
	for _, f := range today.Funcs {
		if f.External && f.Symbol != "" {
			m.linknamed[today.Func(f.Symbol)] = true
		}
	}
	return m
}

// add gives a sampled function its node. A settled function is matched at once.
func (m *matcher) add(s *Sampled) {
	old := s.Old
	if old == nil {
		old = &ssacfg.Func{Name: s.Name, File: s.File, Start: s.Start}
		for _, c := range s.Calls {
			if old.Line(c.Offset) == nil {
				old.Lines, old.Span = append(old.Lines, &ssacfg.Line{Offset: c.Offset}), c.Offset
			}
		}
	}
	n := m.nodeOf(old)
	if !n.sampled && old.Parent == nil {
		n.name, n.key = s.Name, ssacfg.KeyOf(s.Name)
	}
	n.sampled, n.mode, n.implicit = true, s.Mode, old.Parent == nil && s.Holder == "" && compiler.OnlyInserted(s.Name)
	n.presumed, n.unchanged = s.Presumed, s.Unchanged
	m.nodes[s] = n
	m.allUnchanged = m.allUnchanged && (s.Unchanged || s.Mode != Expected)
	if s.Settled != nil {
		n.settled = true
		m.accept(n, identical(s.Settled), SameName, Precise)
	}
}

func (m *matcher) nodeOf(f *ssacfg.Func) *node {
	if n := m.byOld[f]; n != nil {
		return n
	}
	n := &node{old: f, name: f.Name, key: ssacfg.KeyOf(f.Name)}
	if f.Parent != nil {
		n.parent = m.nodeOf(f.Parent)
	}
	m.byOld[f] = n
	m.all = append(m.all, n)
	return n
}

// link gives closures their parents, and builds the call graph from the
// samples and from the old code.
func (m *matcher) link(sampled []*Sampled) {
	for _, s := range sampled {
		if n := m.nodes[s]; s.Holder == "" && n.parent == nil && m.byName[n.name] == nil {
			m.byName[n.name] = n
		}
	}
	for _, n := range m.all {
		if !n.sampled && n.parent == nil && m.byName[n.name] == nil {
			m.byName[n.name] = n
		}
	}
	for _, s := range sampled {
		n := m.nodes[s]
		if s.Holder != "" && n.parent == nil {
			if m.byName[s.Holder] == nil {
				m.byName[s.Holder] = m.nodeOf(&ssacfg.Func{Name: s.Holder, File: s.File})
			}
			n.parent = m.byName[s.Holder]
		}
		for outer := n.parent; outer != nil && !n.settled; outer = outer.parent {
			outer.encloses = true
		}
		for _, c := range s.Calls {
			if n.calls == nil {
				n.calls = map[int][]*node{}
			}
			if callee := m.nodes[c.Callee]; !slices.Contains(n.calls[c.Offset], callee) {
				n.calls[c.Offset] = append(n.calls[c.Offset], callee)
			}
		}
	}
	for _, n := range m.all {
		seen := map[*node]bool{}
		for _, l := range n.old.Lines {
			callees := slices.Clip(n.calls[l.Offset])
			for _, site := range l.Sites {
				if c := m.byName[site.Callee]; c != nil && site.Kind == ssacfg.Static && !site.Deferred && !slices.Contains(callees, c) {
					callees = append(callees, c)
				}
			}
			for _, c := range callees {
				c.callers = append(c.callers, call{n, l.Offset})
				if !seen[c] && c != n && !compiler.MayInsert(n.name, c.name) {
					seen[c], n.callees = true, append(n.callees, c)
				}
			}
		}
	}
}

// accept records a match and learns the renames that it implies.
func (m *matcher) accept(n *node, c Candidate, why Reason, q Quality) {
	f := c.Func
	n.Candidate, n.Reason, n.Quality, n.newKey = c, why, q, ssacfg.KeyOf(f.Name)
	if other := m.claimed[f]; other == nil || other.doubted {
		m.claimed[f] = n
	}
	if f.Parent != nil || n.parent != nil || f.Name == n.name || f.Symbol == n.name || compiler.IsNumberedInit(n.name) {
		return
	}
	if n.newKey != n.key && !slices.Contains(m.renamedKeys[n.key], n.newKey) {
		m.renamedKeys[n.key] = append(m.renamedKeys[n.key], n.newKey)
	}
	if from, to := linkname.Package(n.name), linkname.Package(f.Name); from != to {
		m.moves.add(from, to)
	}
	if from, to := receiver(n.name), receiver(f.Name); from != "" && to != "" && from != to {
		m.types.add(from, to)
	}
}

// callee returns today's function that a static call reaches, or nil.
func (m *matcher) callee(s *ssacfg.Site) *ssacfg.Func {
	if s.Kind != ssacfg.Static {
		return nil
	}
	f := m.today.Func(s.Callee)
	if f != nil && f.External && f.Symbol != "" {
		return m.today.Func(f.Symbol)
	}
	return f
}

// isNew reports whether f may be new code: nothing claims it, and the
// profiled program is not known to have had it.
func (m *matcher) isNew(f *ssacfg.Func) bool {
	return m.claimed[f] == nil && (f.Parent != nil || compiler.IsNumberedInit(f.Name) || !m.Existed(f.Name))
}

// available reports whether n may have become f: that is new code, or is n's already, or
// is held only by a name that is in doubt.
func (m *matcher) available(n *node, f *ssacfg.Func) bool {
	holder := m.claimed[f]
	return m.isNew(f) || holder == n || (holder != nil && holder.doubted)
}

// newOrRenamed reports whether f is new code, or has taken over from code of another name.
func (m *matcher) newOrRenamed(f *ssacfg.Func) bool {
	n := m.claimed[f]
	return m.isNew(f) || (n != nil && n.Func == f && !n.seated && !n.settled && n.Reason != Position)
}
