package match

import (
	"math"
	"math/bits"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// sameScheme reports whether the hashes of two functions can be compared.
func sameScheme(old, f *ssacfg.Func) bool {
	return old.Scheme != "" && old.Scheme == f.Scheme && len(old.Lines) > 0
}

// sameCode reports whether two functions have the same instructions and the very same callees.
func sameCode(old, f *ssacfg.Func) bool {
	return sameScheme(old, f) && old.Strict == f.Strict && old.Call == f.Call
}

// bodySimilarity says how much of n's code f has, and the other way round.
func (m *matcher) bodySimilarity(n *node, f *ssacfg.Func) measure {
	m.withOldBody(n)
	switch m.body(f); {
	case f.Lines == nil && (f.External || f.Closures != nil):
		return unknown
	case f.Lines == nil:
		return known(0)
	case !sameScheme(n.old, f):
		return m.callSimilarity(n, f)
	case n.old.Strict == f.Strict && m.callsAgree(n, f):
		return known(1)
	}
	w := &tuned.Body
	key := pairKey{n: n, f: f}
	similarity, ok := m.bodies[key]
	if !ok {
		similarity = textSimilarity(n.old, f)
		m.bodies[key] = similarity
	}
	// The calls count too, since an edit such as a new way to handle errors changes most lines and keeps the calls.
	if keys := m.callsOf(n.old); len(keys) > 0 {
		kept := m.shareCalled(keys, f)
		shared := kept * float64(len(keys))
		overlap := shared / (float64(len(keys)+len(m.callsOf(f))) - shared)
		if n.old.Partial {
			overlap = max(overlap, w.ExcerptCalls*kept)
		}
		calls := min(1-w.TextBesideCalls, w.Calls+w.PerCall*shared) * min(1, overlap)
		similarity = max(similarity, w.TextBesideCalls*similarity+calls)
	}
	// Renaming every variable changes all lines, and renaming every callee too
	// leaves only the shape of the graph.
	if n.old.Loose == f.Loose && len(f.Blocks) >= w.ShapeBlocks {
		similarity += (1 - similarity) * min(w.Shape, w.ShapePerBlock*float64(len(f.Blocks)))
	}
	return known(min(similarity, w.Edited))
}

// callsAgree reports whether f calls what n did, allowing for the callees that
// are known to be renamed and for those that are still sought.
func (m *matcher) callsAgree(n *node, f *ssacfg.Func) bool {
	if n.old.Call == f.Call {
		return true
	}
	excused := map[ssacfg.Key]bool{n.key: true}
	for _, c := range n.callees {
		excused[c.key] = excused[c.key] || (c.pending() && m.sizeOf(n, f) >= substantial)
	}
	keys := slices.DeleteFunc(slices.Clone(m.callsOf(n.old)), func(key ssacfg.Key) bool { return excused[key] })
	return len(keys) == 0 || m.shareCalled(keys, f) == 1
}

// textSimilarity compares by lines or by blocks, whichever agree more. Of an
// excerpt, it asks how much is kept and whether the lengths agree.
func textSimilarity(old, f *ssacfg.Func) float64 {
	mask := hashMask(old)
	kept := coverage(old.Lines, f.Lines, mask)
	if old.Partial {
		return kept * math.Sqrt(float64(min(old.Span, f.Span)+1)/float64(max(old.Span, f.Span)+1))
	}
	lines := math.Sqrt(kept * coverage(f.Lines, old.Lines, mask))
	return max(lines, sharedBlocks(old, f))
}

// sharedBlocks is the share of both functions' blocks that the other has too.
func sharedBlocks(old, f *ssacfg.Func) float64 {
	if len(old.Blocks) < tuned.Body.ShapeBlocks {
		return 0
	}
	left := make(map[ssacfg.Hash]int, len(old.Blocks))
	for _, b := range old.Blocks {
		left[content(b)]++
	}
	shared := 0
	for _, b := range f.Blocks {
		if left[content(b)] > 0 {
			left[content(b)]--
			shared++
		}
	}
	common := tuned.Body.CommonBlocks
	return float64(max(0, shared-common)) / float64(max(len(old.Blocks), len(f.Blocks))-common)
}

// coverage returns the share of lines that is found in others. A line counts by its
// words, and only in part if others has just an edited form of it.
func coverage(lines, others []*ssacfg.Line, mask ssacfg.Hash) float64 {
	texts := make(map[ssacfg.Hash]bool, len(others))
	for _, l := range others {
		texts[l.Text&mask] = true
	}
	var covered mean
	for i, l := range lines {
		credit := 1.0
		if !texts[l.Text&mask] {
			mid := i * len(others) / len(lines)
			credit = creditForLikeLine(l, others[max(0, mid-maxScanned):min(len(others), mid+maxScanned)])
		}
		covered.add(known(credit), lineWeight(lines, i))
	}
	return covered.measure().value
}

// lineWeight returns how much the line with index i counts in its function.
func lineWeight(lines []*ssacfg.Line, i int) float64 {
	l := lines[i]
	words := min(float64(bits.OnesCount32(l.Words)), tuned.Body.LineWords)
	switch {
	case i == 0 && l.Offset == 0 && len(lines) > 1: // the parameters
		return min(words, 1)
	case l.Words == 0 && i > 0 && i < len(lines)-1:
		return tuned.Body.ExcerptWords
	}
	return words
}

// creditForLikeLine returns how much of an edited line is found in the nearest of others.
func creditForLikeLine(l *ssacfg.Line, others []*ssacfg.Line) float64 {
	best := 0.0
	for _, other := range others {
		best = max(best, wordSimilarity(l, other))
	}
	if best < tuned.Body.LikeLine {
		return 0
	}
	return best * tuned.Body.LikeLineCredit
}

// wordSimilarity is the share of the words on two lines that both have.
func wordSimilarity(a, b *ssacfg.Line) float64 {
	if a.Words == 0 || b.Words == 0 {
		return 0
	}
	return float64(bits.OnesCount32(a.Words&b.Words)) / float64(bits.OnesCount32(a.Words|b.Words))
}

// hashMask selects the bits of a line's hash that the old function has.
func hashMask(old *ssacfg.Func) ssacfg.Hash {
	if old.Partial {
		return math.MaxUint16
	}
	return math.MaxUint32
}

// callSimilarity compares by the calls alone: whether f can make those that n
// is known to make, and whether at the same offsets.
func (m *matcher) callSimilarity(n *node, f *ssacfg.Func) measure {
	fit := func(sites []*ssacfg.Site, c *node) (best float64) {
		for _, s := range sites {
			if c == n && m.callee(s) == f {
				return tuned.Fit.Exact
			}
			best = max(best, m.fit(s, c))
		}
		return best
	}
	var made mean
	anywhere := map[*node]float64{}
	for _, old := range n.old.Lines {
		for _, c := range n.calls[old.Offset] {
			weight := 1.0
			if compiler.MayInsert(n.name, c.name) {
				if !compiler.IsOperation(c.name) {
					continue
				}
				weight = tuned.Body.InsertedCall
			}
			if _, ok := anywhere[c]; !ok {
				anywhere[c] = fit(m.sitesFor(f, c), c)
			}
			best := tuned.Body.ShiftedCall * anywhere[c]
			if l := f.Line(old.Offset); l != nil {
				best = max(best, fit(l.Sites, c))
			}
			made.add(known(best), weight)
		}
	}
	if keys := m.callsOf(n.old); len(keys) > 0 {
		made.add(known(m.shareCalled(keys, f)), float64(len(keys)))
	}
	return made.measure()
}
