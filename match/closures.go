package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A closure's name is only its number, which changes whenever another comes or
// goes before it. So a closure is known by its position in its function.

// matchUnchangedClosures pairs the closures of each unchanged function by their
// order, if they are unchanged too.
func (m *pairer) matchUnchangedClosures() {
	for _, outer := range m.all {
		was, is := outer.old, outer.Func
		if is == nil || !unchanged(was, is) || len(was.Closures) != len(is.Closures) {
			continue
		}
		for i, old := range was.Closures {
			n, f := m.byOld[old], is.Closures[i]
			if n == nil || !n.pending() || !unchanged(old, f) {
				continue
			}
			quality := outer.Quality
			if f.Name != n.name {
				quality = min(quality, Adjusted)
			}
			m.accept(n, identical(f), Position, quality)
		}
	}
}

// unchanged reports whether two functions have the same lines at the same offsets.
func unchanged(old, f *ssacfg.Func) bool {
	return old == f || (old.Scheme == f.Scheme && old.Text != 0 && old.Text == f.Text)
}

// identical returns f as a candidate that has not changed at all.
func identical(f *ssacfg.Func) Candidate {
	return evidence{f: f, score: 1, body: known(1), name: known(1)}.candidate()
}

// A closureList holds all the closures within a declared function.
type closureList struct {
	byStart  []*ssacfg.Func
	byNumber map[string][]*ssacfg.Func
}

func (m *pairer) closuresOf(declared *ssacfg.Func) *closureList {
	list := m.closures[declared]
	if list == nil {
		list = &closureList{byStart: slices.Collect(m.body(declared).All())[1:], byNumber: map[string][]*ssacfg.Func{}}
		slices.SortStableFunc(list.byStart, func(a, b *ssacfg.Func) int { return a.Start - b.Start })
		for _, f := range list.byStart {
			number := compiler.ClosureNumbers(f.Name)
			list.byNumber[number] = append(list.byNumber[number], f)
		}
		m.closures[declared] = list
	}
	return list
}

// around returns the closures that start nearest to a line.
func (list *closureList) around(line, n int) []*ssacfg.Func {
	i, _ := slices.BinarySearchFunc(list.byStart, line, func(f *ssacfg.Func, line int) int { return f.Start - line })
	return list.byStart[max(0, i-n):min(len(list.byStart), i+n)]
}

// nearbyClosures returns the likeliest closures of the function that n's function became.
func (m *pairer) nearbyClosures(n *node) []*ssacfg.Func {
	outer := n.outermost().Func
	if outer == nil {
		return nil
	}
	list := m.closuresOf(outer.Outermost())
	nearby := list.byStart
	if len(nearby) > maxListed {
		line, _ := m.expectedStart(n)
		nearby = slices.Concat(list.around(line, maxCandidates), list.byNumber[compiler.ClosureNumbers(n.name)])
	}
	likely := ranking{}
	for _, f := range nearby {
		// Without old code, several copies of one closure count as functions of their own.
		if m.claimed[f] == nil || n.old.Scheme == "" {
			likely[f] = m.position(n, f) + m.bodySimilarity(n, f).value
		}
	}
	return likely.best()
}

// expectedStart returns the line at which a closure should start today. If the function
// around it cannot tell, it returns the old line and false.
func (m *matcher) expectedStart(n *node) (line int, expected bool) {
	parent := n.parent
	if parent.Func == nil || parent.old.Start == 0 || parent.Func.Start == 0 { // not sampled, or a package's variables
		return n.old.Start, false
	}
	_, _, want := m.pair(parent, parent.Func).window(n.old.Start - parent.old.Start)
	return parent.Func.Start + want, true
}

// position says how well f's place among today's closures agrees with n's.
func (m *matcher) position(n *node, f *ssacfg.Func) float64 {
	w := &tuned.Name
	if n.parent.Func == nil || f.Outermost() != n.parent.Func.Outermost() {
		if inLikeInit(n, f) {
			return w.SameParent
		}
		return 0
	}
	score := 0.0
	if compiler.ClosureNumbers(n.name) == compiler.ClosureNumbers(f.Name) && !m.copied(n.name, n) {
		score = w.Number
		if n.old.Scheme != "" {
			score = w.NumberBesides
		}
	}
	line, expected := m.expectedStart(n)
	if expected {
		return min(1, max(w.SameParent, score+w.Place*fade(abs(line-f.Start), w.PlaceHalved)))
	}

	score = max(score, w.SameParent)
	samePlace := f.Start == line
	if was := n.old.Parent; was != nil && len(was.Closures) == len(f.Parent.Closures) {
		// No closure has come or gone, so their order says more than their lines.
		samePlace = compiler.ClosureNumbers(n.old.Name) == compiler.ClosureNumbers(f.Name)
	}
	if samePlace {
		score += w.Order
	} else if len(f.Outermost().Closures) == 1 && f.Parent.Parent == nil {
		score += w.Only
	}
	return min(1, score)
}

// fade returns 1 for no distance, and less for a longer one. It is 0.5 where distance equals halved.
func fade(distance int, halved float64) float64 { return 1 / (1 + float64(distance)/halved) }

func abs(n int) int { return max(n, -n) }
