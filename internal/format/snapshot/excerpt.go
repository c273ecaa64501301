package snapshot

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// An Item is a sampled function that is to go into a snapshot.
type Item struct {
	ID           ID
	Name         string // as recorded
	Sum, Context ssacfg.Hash
	Func         *ssacfg.Func
	Calls        []int // the sorted offsets of its sampled calls
	Weight       int64
	Standard     bool // it changes only with the toolchain
}

// reaches are the levels of detail: how many lines are kept on each side of a
// sampled call. One line is enough to tell two calls of the same callee apart. The last level
// keeps most functions whole, with the words of every line, which is what finds
// them when they are both renamed and edited.
var reaches = []int{1, 3, 12, wholeReach}

const wholeReach = 60

// Add enters items, with as much detail as fits in about budget bytes. The
// heaviest functions outside the standard library get it first.
func (s *Snapshot) Add(items []Item, budget int) {
	slices.SortFunc(items, func(a, b Item) int { return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.ID, b.ID)) })
	if s.Entries == nil {
		s.Entries = map[ID]*Entry{}
	}
	for _, it := range items {
		s.Entries[it.ID] = &Entry{Sum: it.Sum, Context: it.Context, Func: it.excerpt(-1)}
	}
	budget -= len(s.payload())
	for _, reach := range reaches {
		for _, it := range items {
			if it.Standard {
				continue
			}
			e, more := s.Entries[it.ID], it.excerpt(reach)
			if cost := funcSize(more) - funcSize(e.Func); cost <= budget {
				e.Func, budget = more, budget-cost
			}
		}
	}
}

// excerpt cuts the function down; with a negative reach, to no lines at all.
func (it Item) excerpt(reach int) *ssacfg.Func {
	f := cut(it.Func, it.Calls, reach)
	if f.Name == it.Name {
		f.Name = ""
	}
	// The matcher finds a closure by the lines around it, so the enclosing functions keep those.
	for inner, from := f, it.Func; from.Parent != nil; inner, from = inner.Parent, from.Parent {
		inner.Parent = cut(from.Parent, []int{from.Start - from.Parent.Start}, min(reach, 1))
	}
	return f
}

// cut returns f with only the lines within reach of its first line and of the given sorted offsets.
func cut(f *ssacfg.Func, calls []int, reach int) *ssacfg.Func {
	out := &ssacfg.Func{Name: f.Name, Start: f.Start, Span: f.Span, Scheme: f.Scheme, Partial: true}
	if reach < 0 || len(f.Lines) == 0 {
		return out
	}
	out.Hashes = f.Hashes
	keep := make([]bool, len(f.Lines))
	mark := func(at int) {
		for i := max(0, at-reach); i <= min(len(keep)-1, at+reach); i++ {
			keep[i] = true
		}
	}
	mark(0)
	for _, offset := range calls {
		at, _ := slices.BinarySearchFunc(f.Lines, offset, func(l *ssacfg.Line, offset int) int { return l.Offset - offset })
		mark(at)
	}
	for i, l := range f.Lines {
		if !keep[i] {
			continue
		}
		kept := &ssacfg.Line{Offset: l.Offset, Text: l.Text & math.MaxUint16}
		_, sampled := slices.BinarySearch(calls, l.Offset)
		if sampled || len(f.Lines) <= reach || reach == wholeReach {
			kept.Words = l.Words
		}
		for _, s := range l.Sites {
			spelledOut := s.Kind != ssacfg.Inserted && !s.Deferred
			if len(kept.Sites) < maxSites && (sampled || spelledOut) {
				kept.Sites = append(kept.Sites, &ssacfg.Site{Offset: l.Offset, Kind: s.Kind, Key: s.Key})
			}
		}
		out.Lines = append(out.Lines, kept)
	}
	return out
}
