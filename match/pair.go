package match

import (
	"cmp"
	"slices"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A pair maps the lines of an old function onto lines of one of today's. An
// old function has several when its code went to several places.
type pair struct {
	m     *matcher
	n     *node
	f     *ssacfg.Func
	lines []*ssacfg.Line // those of f that are on offer
	whole bool           // f is n's counterpart, so their starts correspond
	same  bool           // nothing changed

	exchangesTied bool // see tieExchangedCalls

	to     []int  // for each old line, its index in lines, or -1
	from   []int  // the inverse
	sure   []bool // for each old line, whether more than its position speaks for it
	blocks map[*ssacfg.Block]*ssacfg.Block
}

type pairKey struct {
	n        *node
	f        *ssacfg.Func
	within   *pair // the caller that n was inlined into by hand, and where
	offset   int
	anywhere bool // in place of an offset
	helper   bool // some of n's lines were extracted into f
}

// pair aligns n with the function that it became.
func (m *matcher) pair(n *node, f *ssacfg.Func) *pair {
	if n.settled && f == n.Func {
		return m.aligned(pairKey{n: n, f: f}, func() []*ssacfg.Line { return f.Lines }) // Nothing has moved, so it need not be read.
	}
	return m.aligned(pairKey{n: m.withOldBody(n), f: f}, func() []*ssacfg.Line { return m.body(f).Lines })
}

// aligned returns the pair for a key. Only the first call aligns it, with the result of lines.
func (m *matcher) aligned(key pairKey, lines func() []*ssacfg.Line) *pair {
	p := m.pairs[key]
	if p == nil {
		p = &pair{m: m, n: key.n, f: key.f, lines: lines(), whole: key.within == nil && !key.helper}
		settledHere := p.n.settled && p.f == p.n.Func
		p.same = p.whole && (unchanged(p.n.old, p.f) || settledHere)
		p.align()
		m.pairs[key] = p
	}
	return p
}

// find returns the index of the first line at or after an offset, and whether it is at that offset.
func find(lines []*ssacfg.Line, offset int) (int, bool) {
	return slices.BinarySearchFunc(lines, offset, func(l *ssacfg.Line, offset int) int { return cmp.Compare(l.Offset, offset) })
}

// line returns today's line for an old offset, or nil, and whether it is sure.
func (p *pair) line(offset int) (*ssacfg.Line, bool) {
	if p.same {
		return p.f.Line(offset), true
	}
	if i, ok := find(p.n.old.Lines, offset); ok && p.to[i] >= 0 {
		return p.lines[p.to[i]], p.sure[i]
	}
	return nil, false
}

// An anchor is an old offset and today's for it.
type anchor struct{ old, new int }

func (a anchor) shift() int { return a.new - a.old }

// anchors returns the nearest mapped lines before and after an old offset. The
// function's ends stand in where there are none, and after.old is then
// negative if the old end is unknown.
func (p *pair) anchors(offset int) (before, after anchor) {
	olds := p.n.old.Lines
	before, after = anchor{}, anchor{-1, p.f.Span}
	if len(p.lines) > 0 && !p.whole {
		before.new, after.new = p.lines[0].Offset, p.lines[len(p.lines)-1].Offset
	}
	if p.whole && p.n.old.Scheme != "" {
		after.old = p.n.old.Span
	}
	at, found := find(olds, offset)
	for i := at - 1; i >= 0; i-- {
		if p.to[i] >= 0 {
			before = anchor{olds[i].Offset, p.lines[p.to[i]].Offset}
			break
		}
	}
	if found {
		at++
	}
	for i := at; i < len(olds); i++ {
		if p.to[i] >= 0 {
			after = anchor{olds[i].Offset, p.lines[p.to[i]].Offset}
			break
		}
	}
	return before, after
}

// window returns the offsets between which an old line's code is expected, and
// the likeliest one.
func (p *pair) window(offset int) (lo, hi, want int) {
	if p.same {
		return offset, offset, offset
	}
	before, after := p.anchors(offset)
	lo, hi, want = before.new, after.new, offset+before.shift()
	if after.old >= 0 && after.old-offset < offset-before.old {
		want = offset + after.shift()
	}
	if l, _ := p.line(offset); l != nil {
		want = l.Offset
	} else if lo <= hi {
		want = min(max(want, lo), hi)
	}
	if want < lo || want > hi { // code was moved across it
		lo, hi = want-(offset-before.old), want+max(0, after.old-offset)
		for j, _ := find(p.lines, want+1); j < len(p.lines) && p.from[j] < 0 && p.lines[j].Offset <= want+maxAside; j++ {
			hi = max(hi, p.lines[j].Offset)
		}
	}
	return lo, hi, want
}

// steady reports whether the lines on both sides of an old offset moved alike.
func (p *pair) steady(offset int) bool {
	if p.same {
		return true
	}
	before, after := p.anchors(offset)
	if after.old < 0 { // Nothing is known after it, so it must be close to the line before.
		return p.whole && offset-before.old <= tuned.Line.Drift
	}
	return before.shift() == after.shift()
}

// around returns up to n of today's lines on each side of an offset.
func (p *pair) around(offset, n int) []*ssacfg.Line {
	i, _ := find(p.lines, offset)
	return p.lines[max(0, i-n):min(len(p.lines), i+n)]
}

// oldLine returns the old line that was mapped to l, or nil.
func (p *pair) oldLine(l *ssacfg.Line) *ssacfg.Line {
	if p.same {
		return p.n.old.Line(l.Offset)
	}
	if j, ok := find(p.lines, l.Offset); ok && p.from[j] >= 0 {
		return p.n.old.Lines[p.from[j]]
	}
	return nil
}

// novel reports whether s, on l, is a call that the old line is not known to have made.
func (p *pair) novel(l *ssacfg.Line, s *ssacfg.Site) bool {
	old := p.oldLine(l)
	return old == nil || !p.accounts(old, s, nil)
}

// replaces reports whether s may stand where the old line called c.
func (p *pair) replaces(offset int, c *node, s *ssacfg.Site) bool {
	old := p.n.old.Line(offset)
	return s.Key == c.key || old == nil || !p.accounts(old, s, c)
}

// accounts reports whether the old line made the call s, other than as a call of except, which may be
// nil. The methods that one call through an interface reaches are the same call.
func (p *pair) accounts(old *ssacfg.Line, s *ssacfg.Site, except *node) bool {
	counts := func(key ssacfg.Key) bool { return except == nil || key != except.key }
	return slices.ContainsFunc(old.Sites, func(o *ssacfg.Site) bool { return counts(o.Key) && p.m.sameCall(o, s) }) ||
		slices.ContainsFunc(p.n.calls[old.Offset], func(c *node) bool { return counts(c.key) && p.m.callFit(s, c) >= tuned.Fit.Method })
}

// blockPairs returns the matched blocks: by their hashes, and then by their lines.
func (p *pair) blockPairs() map[*ssacfg.Block]*ssacfg.Block {
	pairs := map[*ssacfg.Block]*ssacfg.Block{}
	if sameScheme(p.n.old, p.f) {
		pairs = matchBlocks(p.n.old, p.f)
	}
	for _, old := range p.n.old.Lines {
		if l, _ := p.line(old.Offset); l != nil && old.Block != nil && l.Block != nil && (pairs[old.Block] == nil || p.same) {
			pairs[old.Block] = l.Block
		}
	}
	return pairs
}
