// Package sampled indexes a recorded profile in the matcher's terms: as
// functions with their sampled calls, and as distinct stacks of frames.
package sampled

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/match"
)

// An Index describes the samples of one build.
type Index struct {
	Profile *profile.Profile

	// Funcs are the functions that the samples name, sorted by name and start
	// line. One without a start line has its calls at absolute lines.
	Funcs []*match.Sampled

	// Weight is the weight of the edges that each function makes or takes.
	Weight map[*match.Sampled]int64

	// Lines holds the sorted lines at which each function was sampled.
	Lines map[*match.Sampled][]int

	// Barred holds the names of the functions that were recorded with [linkname.BarredPrefix].
	// They are indexed without it.
	Barred map[string]bool

	// LacksInlineFrames says that the profiler gave each address the name of the function
	// that was compiled, but the line of whatever was inlined there.
	LacksInlineFrames bool

	// Stacks are the distinct stacks, in the order of their first samples.
	Stacks []Stack

	stackOf []int32                             // the index in Stacks for each sample
	frames  map[*profile.Location][]match.Frame // outermost first
}

// New indexes a recorded CPU profile, which it does not change.
func New(p *profile.Profile) *Index {
	x := &Index{
		Profile: p,
		Barred:  map[string]bool{},
		Weight:  map[*match.Sampled]int64{},
		Lines:   map[*match.Sampled][]int{},
		frames:  make(map[*profile.Location][]match.Frame, len(p.Location)),
	}
	x.LacksInlineFrames = lacksInlineFrames(p)
	x.Stacks, x.stackOf = distinctStacks(p)
	b := &indexer{
		Index:    x,
		funcs:    map[identity]*match.Sampled{},
		named:    map[*profile.Function]match.Frame{},
		adjacent: make(map[[2]*profile.Location]bool, len(p.Location)),
	}
	for _, stack := range x.Stacks {
		b.add(stack)
	}

	slices.SortFunc(x.Funcs, compareFuncs)
	for _, f := range x.Funcs {
		slices.SortFunc(f.Calls, func(a, b match.Call) int {
			return cmp.Or(cmp.Compare(a.Offset, b.Offset), compareFuncs(a.Callee, b.Callee))
		})
		f.Calls = slices.Compact(f.Calls)
		slices.Sort(x.Lines[f])
		x.Lines[f] = slices.Compact(x.Lines[f])
	}
	return x
}

func compareFuncs(a, b *match.Sampled) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Start, b.Start))
}

// An indexer fills in an Index.
type indexer struct {
	*Index
	funcs    map[identity]*match.Sampled
	named    map[*profile.Function]match.Frame // each function's frame, without a line
	adjacent map[[2]*profile.Location]bool     // the callers and callees that were seen
}

// An identity tells sampled functions apart. A profile that was merged from
// several builds can have one name at several start lines.
type identity struct {
	name  string // without type arguments
	start int64
}

func (b *indexer) add(stack Stack) {
	locations := stack.Sample.Location
	for i, loc := range locations {
		frames := b.framesOf(loc)
		if i == 0 || b.adjacent[[2]*profile.Location{loc, locations[i-1]}] {
			continue
		}
		b.adjacent[[2]*profile.Location{loc, locations[i-1]}] = true
		addCall(frames[len(frames)-1], b.frames[locations[i-1]][0])
	}
	edges.Walk(stack.Sample, func(caller, callee edges.Frame) {
		for _, end := range [...]edges.Frame{caller, callee} {
			frames := b.frames[locations[end.Location]]
			f := frames[len(frames)-1-max(end.Line, 0)].Func
			b.Weight[f] = count.Add(b.Weight[f], stack.Weight)
		}
	})
}

// framesOf returns the frames of a location, and indexes them on first use. A
// location without lines has one frame, of a function without a name.
func (b *indexer) framesOf(loc *profile.Location) []match.Frame {
	frames := b.frames[loc]
	if frames != nil {
		return frames
	}
	for _, l := range slices.Backward(loc.Line) {
		frames = append(frames, b.frame(l))
	}
	if frames == nil {
		frames = []match.Frame{b.frame(profile.Line{})}
	}
	for i, f := range frames {
		b.Lines[f.Func] = append(b.Lines[f.Func], f.Line)
		if i > 0 {
			addCall(frames[i-1], f)
		}
	}
	b.frames[loc] = frames
	return frames
}

func (b *indexer) frame(l profile.Line) match.Frame {
	frame, ok := b.named[l.Function]
	if !ok {
		fn := cmp.Or(l.Function, &profile.Function{})
		plain, barred := strings.CutPrefix(recording.LinkName(fn), linkname.BarredPrefix)
		name := linkname.Parse(plain)
		id := identity{name.Key(), fn.StartLine}
		if b.funcs[id] == nil {
			b.funcs[id] = &match.Sampled{Name: id.name, File: strings.ReplaceAll(fn.Filename, `\`, "/"), Start: int(id.start)}
			b.Funcs = append(b.Funcs, b.funcs[id])
		}
		if barred {
			b.Barred[id.name] = true
		}
		frame = match.Frame{Func: b.funcs[id], Name: name.String(), TypeArgs: name.TypeArgs()}
		b.named[l.Function] = frame
	}
	frame.Line = int(l.Line)
	return frame
}

func addCall(caller, callee match.Frame) {
	if caller.Line != 0 {
		caller.Func.Calls = append(caller.Func.Calls, match.Call{Offset: caller.Line - caller.Func.Start, Callee: callee.Func})
	}
}
