package recording

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
)

// A Recording is the samples of one run, or of several that were merged by
// another tool.
type Recording struct {
	Profile *profile.Profile

	// Funcs are the functions that the samples name, sorted by name and start
	// line. One without a start line has its calls at absolute lines.
	Funcs []*match.Sampled

	// Weight is the weight of the edges that each function makes or takes.
	Weight map[*match.Sampled]int64

	// Lines holds the sorted lines at which each function was sampled.
	Lines map[*match.Sampled][]int

	value  int
	twins  []int32                             // for each sample, the first with its stack if there are several, and else -1
	frames map[*profile.Location][]match.Frame // outermost first
}

// New indexes a recorded CPU profile, which it does not change.
func New(p *profile.Profile) *Recording {
	r := &Recording{
		Profile: p, Weight: map[*match.Sampled]int64{}, Lines: map[*match.Sampled][]int{},
		frames: make(map[*profile.Location][]match.Frame, len(p.Location)),
	}
	r.value, _ = edges.ValueIndex(p)
	type identity struct {
		key   string
		start int64
	}
	funcs := map[identity]*match.Sampled{}
	named := map[*profile.Function]match.Frame{}
	frameOf := func(l profile.Line) match.Frame {
		frame, ok := named[l.Function]
		if !ok {
			fn := cmp.Or(l.Function, &profile.Function{})
			name := linkname.Parse(undamaged(fn))
			id := identity{name.Key(), fn.StartLine}
			if funcs[id] == nil {
				funcs[id] = &match.Sampled{Name: id.key, File: strings.ReplaceAll(fn.Filename, `\`, "/"), Start: int(id.start)}
				r.Funcs = append(r.Funcs, funcs[id])
			}
			frame = match.Frame{Func: funcs[id], Name: name.String(), TypeArgs: name.TypeArgs()}
			named[l.Function] = frame
		}
		frame.Line = int(l.Line)
		return frame
	}

	type adjacent struct{ caller, callee *profile.Location }
	seen := make(map[adjacent]bool, len(p.Location))
	call := func(caller, callee match.Frame) {
		if caller.Line != 0 {
			caller.Func.Calls = append(caller.Func.Calls, match.Call{Offset: caller.Line - caller.Func.Start, Callee: callee.Func})
		}
	}
	r.twins = twins(p.Sample)
	for _, s := range p.Sample {
		for i, loc := range s.Location {
			frames := r.frames[loc]
			if frames == nil {
				for _, l := range slices.Backward(loc.Line) {
					frames = append(frames, frameOf(l))
				}
				if frames == nil {
					frames = []match.Frame{frameOf(profile.Line{})}
				}
				for k, f := range frames {
					if r.Lines[f.Func] = append(r.Lines[f.Func], f.Line); k > 0 {
						call(frames[k-1], f)
					}
				}
				r.frames[loc] = frames
			}
			if i > 0 && !seen[adjacent{loc, s.Location[i-1]}] {
				seen[adjacent{loc, s.Location[i-1]}] = true
				call(frames[len(frames)-1], r.frames[s.Location[i-1]][0])
			}
		}
		edges.Walk(s, func(caller, callee edges.Frame) {
			r.Weight[r.frame(s, caller).Func] += s.Value[r.value]
			r.Weight[r.frame(s, callee).Func] += s.Value[r.value]
		})
	}

	slices.SortFunc(r.Funcs, compareFuncs)
	for _, f := range r.Funcs {
		slices.SortFunc(f.Calls, func(a, b match.Call) int { return cmp.Or(a.Offset-b.Offset, compareFuncs(a.Callee, b.Callee)) })
		f.Calls = slices.Compact(f.Calls)
		slices.Sort(r.Lines[f])
		r.Lines[f] = slices.Compact(r.Lines[f])
	}
	return r
}

// twins finds the samples that differ only in their labels. A profile with a
// label for each request has hundreds for each stack.
func twins(samples []*profile.Sample) []int32 {
	found, first := slices.Repeat([]int32{-1}, len(samples)), make(map[string]int32, len(samples))
	var key []byte
	for i, s := range samples {
		key = key[:0]
		for _, loc := range s.Location {
			key = binary.AppendUvarint(key, loc.ID)
		}
		if k, ok := first[string(key)]; ok {
			found[i], found[k] = k, k
		} else {
			first[string(key)] = int32(i)
		}
	}
	return found
}

func compareFuncs(a, b *match.Sampled) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Start, b.Start))
}

// undamaged returns a function's link name. "go tool pprof -proto" takes some
// generic names for C++ and strips their parentheses, but keeps the original.
func undamaged(fn *profile.Function) string {
	head, _, generic := strings.Cut(fn.SystemName, "[go.shape.")
	if generic && !strings.HasPrefix(fn.Name, barredPrefix) && linkname.Package(head) != "" && linkname.Package(head) == linkname.Package(fn.Name) {
		return fn.SystemName
	}
	return fn.Name
}

func (r *Recording) frame(s *profile.Sample, at edges.Frame) match.Frame {
	frames := r.frames[s.Location[at.Location]]
	return frames[len(frames)-1-max(at.Line, 0)]
}

// A Stack is a sample with its frames, outermost first.
type Stack struct {
	Sample *profile.Sample
	Weight int64
	Frames []match.Frame
	Repeat bool // an earlier sample has the same frames

	twin int32
}

// Stacks yields every sample. Frames is reused from one to the next.
func (r *Recording) Stacks() iter.Seq[Stack] {
	return func(yield func(Stack) bool) {
		var frames []match.Frame
		for i, s := range r.Profile.Sample {
			frames = frames[:0]
			for _, loc := range slices.Backward(s.Location) {
				frames = append(frames, r.frames[loc]...)
			}
			if !yield(Stack{s, s.Value[r.value], frames, r.twins[i] >= 0 && int(r.twins[i]) != i, r.twins[i]}) {
				return
			}
		}
	}
}

// Carried yields every sample with its frames in today's code, which the
// caller must not change. It carries each distinct stack once.
func (r *Recording) Carried(carry func([]match.Frame) []match.Placed) iter.Seq2[Stack, []match.Placed] {
	return func(yield func(Stack, []match.Placed) bool) {
		known := map[int32][]match.Placed{}
		for stack := range r.Stacks() {
			placed, ok := known[stack.twin]
			if !ok {
				if placed = carry(stack.Frames); stack.twin >= 0 {
					known[stack.twin] = placed
				}
			}
			if !yield(stack, placed) {
				return
			}
		}
	}
}

// barredPrefix is what datadog-pgo puts before the names of functions whose
// inlining is known to do harm, so that the compiler does not find them.
const barredPrefix = "DO NOT INLINE: "

// Barred returns the keys of the functions that a tool has hidden from the compiler.
func (r *Recording) Barred() map[string]bool {
	barred := map[string]bool{}
	for _, f := range r.Funcs {
		if name, ok := strings.CutPrefix(f.Name, barredPrefix); ok {
			barred[linkname.Key(name)] = true
		}
	}
	return barred
}
