package match

import (
	"math"
	"slices"
)

// shiftCost is the price of a change in how far lines have moved. It stays
// below the score of one matching call, and makes a run of calls that kept
// their spacing win over the same calls elsewhere.
func shiftCost(change int) float64 {
	if change == 0 {
		return 0
	}
	return tuned.Line.Shift + tuned.Line.ShiftDoubling*math.Log2(float64(1+abs(change)))
}

// A link is a candidate tie, at the end of the best chain that leads to it.
type link struct {
	i, j, shift int     // the indexes of the old line and of today's, and how far it has moved
	score       float64 // of these two lines
	total       float64 // of the chain, less the costs of its shifts
	previous    *link
}

// chain ties the open lines of a gap by the best order-preserving chain of
// likely pairs. If anchored is set, the lines before the gap are tied, or are
// the functions' starts. Only pairs that score at least floor count.
func (p *pair) chain(olds, news span, anchored bool, floor float64) {
	var rows, columns []int
	for i := olds.lo; i < olds.hi; i++ {
		if p.to[i] < 0 {
			rows = append(rows, i)
		}
	}
	for j := news.lo; j < news.hi && rows != nil; j++ {
		if p.from[j] < 0 {
			columns = append(columns, j)
		}
	}
	if columns == nil {
		return
	}
	shift := func(i, j int) int { return p.lines[j].Offset - p.n.old.Lines[i].Offset }
	shiftBefore := 0 // how far the line before the gap has moved
	if olds.lo > 0 && news.lo > 0 {
		shiftBefore = shift(olds.lo-1, news.lo-1)
	}
	// Lines that were only rewritten keep their place between tied neighbours.
	closed := anchored && olds.hi < len(p.to) && p.to[olds.hi] == news.hi && shift(olds.hi, news.hi) == shiftBefore && sameScheme(p.n.old, p.f)

	var ends []*link // the best chain that ends in each column so far, by column
	var best *link
	bestTotal := 0.0
	band := max(maxScanned, maxCells/len(rows))
	for r, i := range rows {
		var row []*link
		mid := r * len(columns) / len(rows)
		if old := p.n.old; old.Scheme == "" || old.Partial { // Its lines are few and far apart, so only their offsets say where they are.
			mid, _ = slices.BinarySearchFunc(columns, old.Lines[i].Offset+shiftBefore, func(j, offset int) int { return p.lines[j].Offset - offset })
		}
		for _, j := range columns[max(0, mid-band):min(len(columns), mid+band)] {
			score := p.lineScore(p.n.old.Lines[i], p.lines[j])
			if closed && shift(i, j) == shiftBefore {
				score = max(score, tuned.Line.Least)
			}
			if score < max(floor, tuned.Line.Least) {
				continue
			}
			l := &link{i: i, j: j, shift: shift(i, j), score: score, total: score}
			if anchored {
				l.total -= shiftCost(l.shift - shiftBefore)
			} else {
				l.total -= shiftCost(l.shift-shiftBefore) * tuned.Line.ShiftFromFree
			}
			at, _ := slices.BinarySearchFunc(ends, j, func(e *link, j int) int { return e.j - j })
			for _, e := range ends[max(0, at-2*maxScanned):at] {
				if e.total+score > l.total {
					if total := e.total + score - shiftCost(l.shift-e.shift); total > l.total {
						l.total, l.previous = total, e
					}
				}
			}
			row = append(row, l)
		}
		for _, l := range row {
			total := l.total
			if olds.hi < len(p.to) && p.to[olds.hi] == news.hi {
				total -= shiftCost(shift(olds.hi, news.hi)-l.shift) * tuned.Line.ShiftToNext
			}
			if total > bestTotal {
				best, bestTotal = l, total
			}
			if at, ok := slices.BinarySearchFunc(ends, l.j, func(e *link, j int) int { return e.j - j }); !ok {
				ends = slices.Insert(ends, at, l)
			} else if l.total > ends[at].total {
				ends[at] = l
			}
		}
	}
	for l, next := best, (*link)(nil); l != nil; l, next = l.previous, l {
		movedWithPrevious := l.previous != nil && l.previous.shift == l.shift
		movedWithNext := next != nil && next.shift == l.shift
		movedWithAnchor := anchored && l.shift == shiftBefore
		p.tie(l.i, l.j, movedWithPrevious || movedWithNext || movedWithAnchor || p.distinctive(l))
	}
}

// distinctive reports whether a tie holds without help from its neighbours.
func (p *pair) distinctive(l *link) bool {
	if sameScheme(p.n.old, p.f) {
		return l.score >= tuned.Line.Sure
	}
	rivals := 0
	for _, other := range p.around(p.lines[l.j].Offset, maxListed) {
		if p.lineScore(p.n.old.Lines[l.i], other) >= l.score {
			rivals++
		}
	}
	return rivals == 1
}
