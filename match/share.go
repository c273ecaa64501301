package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file finds the calls whose weight belongs to several lines.

// A sharing is one reason for another line to share a call's weight.
type sharing struct {
	name    string
	quality Quality // the best that the call can then have
	find    func(r request, placed *ssacfg.Line) []*ssacfg.Line
}

var sharings = []sharing{
	{"duplicated", Adjusted, linesInNewBranches},
	{"same-text", Guessed, linesWithSameText},
	{"same-callee", Guessed, linesWithSameCallee},
}

// share adds the other lines of its function that make a placed call.
func (r request) share(s *step) {
	if s.via != nil || s.site == nil || r.callee.Func == nil || s.callee != r.callee.Func {
		return
	}
	for _, sh := range sharings {
		if off(sh.name) {
			continue
		}
		for _, l := range sh.find(r, r.f.Line(s.offset)) {
			if !slices.Contains(s.also, l.Offset) {
				s.also = append(s.also, l.Offset)
				s.quality = min(s.quality, sh.quality)
			}
		}
	}
}

// namesOnHotPath reports whether a line calls the callee by name, and not only when something has failed.
func (r request) namesOnHotPath(l *ssacfg.Line) bool {
	s, fit := r.m.bestSite(l, r.callee)
	return fit >= tuned.Fit.Method && s.TypeArgs == nil && !s.Deferred && (l.Block == nil || !l.Block.Cold)
}

// linesInNewBranches returns the new lines that repeat a call in other branches of a
// condition that has been added around it.
func linesInNewBranches(r request, placed *ssacfg.Line) (lines []*ssacfg.Line) {
	if r.same || !sameScheme(r.n.old, r.f) || placed != r.line {
		return nil
	}
	lo, hi, _ := r.window(r.offset)
	for _, l := range r.around(placed.Offset, maxAside) {
		if l == placed || l.Offset < lo || l.Offset > hi || r.oldLine(l) != nil || l.Block == placed.Block {
			continue
		}
		// The first of them must follow a new line, which is the branch.
		if j, _ := find(r.lines, min(placed.Offset, l.Offset)); j == 0 || r.from[j-1] >= 0 {
			continue
		}
		if r.namesOnHotPath(l) && (l.Text == placed.Text || wordSimilarity(l, placed) >= tuned.Line.CopyWords) {
			lines = append(lines, l)
		}
	}
	return lines
}

// linesWithSameText returns the new lines that say the same as a call's line and are no
// less likely to run, unless the lines beside the call show which is meant.
func linesWithSameText(r request, placed *ssacfg.Line) (lines []*ssacfg.Line) {
	if r.same || !sameScheme(r.n.old, r.f) || r.old == nil {
		return nil
	}
	i, _ := find(r.n.old.Lines, r.offset)
	j, _ := find(r.lines, placed.Offset)
	if (i > 0 && j > 0 && r.to[i-1] == j-1) || (i+1 < len(r.to) && r.to[i+1] == j+1) {
		return nil
	}
	for _, l := range r.around(placed.Offset, maxScanned) {
		if l != placed && l.Text == placed.Text && r.oldLine(l) == nil && r.namesOnHotPath(l) && r.asLikely(l, placed) {
			lines = append(lines, l)
		}
	}
	return first(lines, maxSharing)
}

// asLikely reports whether l is at least as likely to run as another line.
func (r request) asLikely(l, other *ssacfg.Line) bool {
	return r.m.odds(r.f, l.Offset) >= r.m.odds(r.f, other.Offset)
}

// linesWithSameCallee returns the lines that may just as well be meant, where no old text
// tells the calls of one function apart: those that no other sampled call has taken, that
// keep the order of the calls, and that are no less likely to run.
func linesWithSameCallee(r request, placed *ssacfg.Line) (lines []*ssacfg.Line) {
	if sameScheme(r.n.old, r.f) && !r.n.presumed && (!r.n.old.Partial || r.sure) {
		return nil
	}
	before, after := r.sampledNeighbours()
	shift := placed.Offset - r.offset
	if (before.old > 0 && before.shift() == shift) || (after.old >= 0 && after.shift() == shift) {
		// The call has moved exactly as far as a sampled call beside it. That would hardly
		// happen by chance, so the line that it was placed on is the right one.
		return nil
	}
	for _, l := range r.around(placed.Offset, maxScanned) {
		if l == placed || l.Offset <= before.new || l.Offset >= after.new || !r.namesOnHotPath(l) {
			continue
		}
		if r.asLikely(l, placed) {
			lines = append(lines, l)
		}
	}
	return first(lines, maxSharing)
}

// sampledNeighbours returns the nearest calls by name before and after a call that were sampled
// and have lines today. The function's ends stand in where there are none, and after.old is then negative.
func (r request) sampledNeighbours() (before, after anchor) {
	after = anchor{-1, r.f.Span + 1}
	at, _ := find(r.n.old.Lines, r.offset)
	for _, old := range r.n.old.Lines[max(0, at-maxListed):min(len(r.n.old.Lines), at+maxListed)] {
		l, _ := r.pair.line(old.Offset)
		spelled := slices.ContainsFunc(r.n.calls[old.Offset], func(c *node) bool { return !r.pair.unspelled(old.Offset, c) })
		switch {
		case l == nil || !spelled:
		case old.Offset < r.offset:
			before = anchor{old.Offset, l.Offset}
		case old.Offset > r.offset:
			return before, anchor{old.Offset, l.Offset}
		}
	}
	return before, after
}
