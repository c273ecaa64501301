package match

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// align maps the old lines. With comparable hashes it first ties down what is
// certain, in any order, as Heckel's diff does ("A technique for isolating
// differences between files", CACM 1978), and then fills the gaps. Without
// them, the order and spacing of the calls is all there is.
func (p *pair) align() {
	olds := p.n.old.Lines
	if p.same {
		return
	}
	p.to, p.from, p.sure = slices.Repeat([]int{-1}, len(olds)), slices.Repeat([]int{-1}, len(p.lines)), make([]bool, len(olds))
	if len(olds) == 0 || len(p.lines) == 0 {
		return
	}
	if !sameScheme(p.n.old, p.f) {
		p.chain(span{0, len(olds)}, span{0, len(p.lines)}, p.whole, 0)
		p.chain(span{0, len(olds)}, span{0, len(p.lines)}, false, tuned.Line.Sure) // what was moved
		return
	}
	if p.whole && olds[0].Offset == 0 && p.lines[0].Offset == 0 {
		p.tie(0, 0, true)
	}
	// Deferred calls may run at the closing brace.
	if i, j := len(olds)-1, len(p.lines)-1; p.whole && i > 0 && j > 0 && olds[i].Offset == p.n.old.Span && p.lines[j].Offset == p.f.Span {
		p.tie(i, j, true)
	}
	if len(p.m.exchanged) > 0 {
		p.tieExchangedCalls()
	}
	p.tieUniqueLines()
	p.tieClosures()
	p.extend()
	if p.whole {
		p.blocks = matchBlocks(p.n.old, p.f)
		p.tieBlocks()
		p.extend()
	}
	p.fillClosedGaps()
	p.fillBackbone()
	p.chain(span{0, len(olds)}, span{0, len(p.lines)}, false, tuned.Line.Moved)
}

// tie maps the old line with index i to today's with index j.
func (p *pair) tie(i, j int, sure bool) { p.to[i], p.from[j], p.sure[i] = j, i, sure }

// sameText reports whether an old line and one of today's say the same.
func (p *pair) sameText(old, l *ssacfg.Line) bool { return (old.Text^l.Text)&hashMask(p.n.old) == 0 }

func (p *pair) equal(i, j int) bool {
	return p.sameText(p.n.old.Lines[i], p.lines[j])
}

// tieUniqueLines ties the lines whose text occurs once on each side. A line
// that says little, such as "continue", needs a neighbour to agree.
func (p *pair) tieUniqueLines() {
	olds, mask := p.n.old.Lines, hashMask(p.n.old)
	for i, j := range unique(len(olds), len(p.lines),
		func(i int) (ssacfg.Hash, bool) { return olds[i].Text & mask, p.to[i] < 0 },
		func(j int) (ssacfg.Hash, bool) { return p.lines[j].Text & mask, p.from[j] < 0 }) {
		distinctive := bits.OnesCount32(p.lines[j].Words) >= tuned.Line.DistinctWords || len(p.lines[j].Sites) > 0
		standsAlone := distinctive && !p.n.old.Partial
		previousAgrees := i > 0 && j > 0 && p.equal(i-1, j-1)
		nextAgrees := i+1 < len(olds) && j+1 < len(p.lines) && p.equal(i+1, j+1)
		if standsAlone || previousAgrees || nextAgrees {
			p.tie(i, j, true)
		}
	}
}

// tieClosures ties the lines on which closures with the same instructions start.
// Many such lines have the same text, so tieUniqueLines misses them.
func (p *pair) tieClosures() {
	olds, news := p.n.old.Closures, p.f.Closures
	instructions := func(f *ssacfg.Func) (ssacfg.Hash, bool) { return f.Strict.Mix(uint32(f.Call)), f.Strict != 0 }
	for a, b := range unique(len(olds), len(news),
		func(a int) (ssacfg.Hash, bool) { return instructions(olds[a]) },
		func(b int) (ssacfg.Hash, bool) { return instructions(news[b]) }) {
		i, hasOld := find(p.n.old.Lines, olds[a].Start-p.n.old.Start)
		j, hasNew := find(p.lines, news[b].Start-p.f.Start)
		if hasOld && hasNew && p.to[i] < 0 && p.from[j] < 0 && p.equal(i, j) {
			p.tie(i, j, true)
		}
	}
}

// extend ties equal lines that follow or precede tied ones.
func (p *pair) extend() {
	olds := p.n.old.Lines
	grow := func(i, step int) {
		j := p.to[i-step] + step
		if p.to[i-step] < 0 || p.to[i] >= 0 || j < 0 || j >= len(p.lines) || p.from[j] >= 0 || !p.equal(i, j) {
			return
		}
		// In an excerpt, the next line may be far away.
		if !p.n.old.Partial || abs(olds[i].Offset-olds[i-step].Offset) <= abs(p.lines[j].Offset-p.lines[j-step].Offset)+tuned.Line.ExcerptSlack {
			p.tie(i, j, true)
		}
	}
	for i := 1; i < len(olds); i++ {
		grow(i, 1)
	}
	for i := len(olds) - 2; i >= 0; i-- {
		grow(i, -1)
	}
}

// tieBlocks ties the lines of blocks that have the same instructions, which
// holds when variables are renamed and when like cases change places.
func (p *pair) tieBlocks() {
	olds := p.n.old.Lines
	oldLines, newLines := linesByBlock(olds), linesByBlock(p.lines)
	for _, a := range p.n.old.Blocks {
		b := p.blocks[a]
		is, js := oldLines[a], newLines[b]
		if b == nil || content(a) != content(b) || len(is) != len(js) || len(b.Sites) == 0 {
			continue
		}
		for k, i := range is {
			if j := js[k]; p.to[i] < 0 && p.from[j] < 0 && (p.equal(i, j) || p.sharedCalls(olds[i], p.lines[j]) == 1) {
				p.tie(i, j, true)
			}
		}
	}
}

func linesByBlock(lines []*ssacfg.Line) map[*ssacfg.Block][]int {
	by := map[*ssacfg.Block][]int{}
	for i, l := range lines {
		by[l.Block] = append(by[l.Block], i)
	}
	return by
}

// A span is a half-open range of line indexes.
type span struct{ lo, hi int }

// fillClosedGaps aligns each run of open old lines whose tied neighbours
// enclose only open lines today.
func (p *pair) fillClosedGaps() {
	last := -1
	for i, j := range p.to {
		if j < 0 {
			continue
		}
		if last >= 0 && i > last+1 && j > p.to[last]+1 && !slices.ContainsFunc(p.from[p.to[last]+1:j], func(i int) bool { return i >= 0 }) {
			p.chain(span{last + 1, i}, span{p.to[last] + 1, j}, true, 0)
		}
		last = i
	}
}

// fillBackbone aligns what is open between the ties that kept their order:
// their longest increasing subsequence.
func (p *pair) fillBackbone() {
	var tails []int                  // tails[k] is the old line that ends the best subsequence of length k+1
	before := make([]int, len(p.to)) // the old line before each in its subsequence, or -1
	for i, j := range p.to {
		if j < 0 {
			continue
		}
		k := sort.Search(len(tails), func(k int) bool { return p.to[tails[k]] > j })
		before[i] = -1
		if k > 0 {
			before[i] = tails[k-1]
		}
		if k == len(tails) {
			tails = append(tails, i)
		}
		tails[k] = i
	}
	hiOld, hiNew, i := len(p.to), len(p.lines), -1
	if len(tails) > 0 {
		i = tails[len(tails)-1]
	}
	for ; i >= 0; hiOld, hiNew, i = i, p.to[i], before[i] {
		p.chain(span{i + 1, hiOld}, span{p.to[i] + 1, hiNew}, true, 0)
	}
	p.chain(span{0, hiOld}, span{0, hiNew}, p.whole, 0)
}

// lineScore says how much speaks for an old line having become l: 0 for
// nothing, about 1 for one good reason.
func (p *pair) lineScore(old, l *ssacfg.Line) float64 {
	if !sameScheme(p.n.old, p.f) {
		sampled := 0.0
		for _, c := range p.n.calls[old.Offset] {
			best := 0.0
			for _, s := range l.Sites {
				best = max(best, p.m.fit(s, c))
			}
			sampled += best
		}
		return max(min(sampled, tuned.Line.MostForCalls), tuned.Fit.Namesake*p.sharedCalls(old, l))
	}
	score := 0.0
	if p.sameText(old, l) {
		score = min(1, tuned.Line.SameText+tuned.Line.PerWord*float64(bits.OnesCount32(l.Words)))
	} else if words := wordSimilarity(old, l); words >= tuned.Line.LeastWords {
		score = tuned.Line.Words * words
	}
	score += tuned.Line.Calls * p.sharedCalls(old, l)
	if old.Block != nil && p.blocks[old.Block] == l.Block && l.Block != nil {
		score += tuned.Line.SameBlock
	}
	return score
}

// sharedCalls is the share of the calls on two lines that both make.
func (p *pair) sharedCalls(old, l *ssacfg.Line) float64 {
	if len(old.Sites) == 0 || len(l.Sites) == 0 {
		return 0
	}
	weight := func(s *ssacfg.Site) float64 {
		if s.Kind == ssacfg.Inserted || s.Deferred {
			return tuned.Line.HiddenCall
		}
		return 1
	}
	var shared, olds, news float64
	for _, o := range old.Sites {
		olds += weight(o)
		if slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool { return p.m.sameCall(o, s) && (o.Defers || !s.Defers) }) {
			shared += weight(o)
		}
	}
	for _, s := range l.Sites {
		news += weight(s)
	}
	return min(1, 2*shared/max(2, olds+news))
}
