package recording

import (
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Tally counts the samples in which each function, and each of its offsets,
// is on the stack. A sample counts once however deep a recursion is.
type Tally struct {
	Samples map[*match.Sampled]int64
	Old     map[*match.Sampled]map[int]int64
	New     map[*ssacfg.Func]map[int]int64
}

// Tally counts the samples as recorded and as carried.
func (r *Recording) Tally(carry func([]match.Frame) []match.Placed) *Tally {
	t := &Tally{map[*match.Sampled]int64{}, map[*match.Sampled]map[int]int64{}, map[*ssacfg.Func]map[int]int64{}}
	funcs, olds, news := map[*match.Sampled]bool{}, map[place[*match.Sampled]]bool{}, map[place[*ssacfg.Func]]bool{}
	for stack, placed := range r.Carried(carry) {
		clear(funcs)
		clear(olds)
		clear(news)
		for _, f := range stack.Frames {
			if !funcs[f.Func] {
				funcs[f.Func], t.Samples[f.Func] = true, count.Add(t.Samples[f.Func], stack.Weight)
			}
			if f.Line != 0 {
				addOnce(t.Old, olds, place[*match.Sampled]{f.Func, f.Line - f.Func.Start}, stack.Weight)
			}
		}
		for _, p := range placed {
			if p.Func != nil && p.Quality != match.Unmatched {
				addOnce(t.New, news, place[*ssacfg.Func]{p.Func, p.Offset}, stack.Weight)
			}
		}
	}
	return t
}

type place[F comparable] struct {
	f      F
	offset int
}

func addOnce[F comparable](counts map[F]map[int]int64, seen map[place[F]]bool, at place[F], weight int64) {
	if seen[at] {
		return
	}
	if seen[at] = true; counts[at.f] == nil {
		counts[at.f] = map[int]int64{}
	}
	counts[at.f][at.offset] = count.Add(counts[at.f][at.offset], weight)
}

// Read returns the indexes of the frames whose calls the compiler reads.
func (r *Recording) Read(stack Stack) (frames []int) {
	edges.Walk(stack.Sample, func(caller, _ edges.Frame) {
		at := len(stack.Frames) - 1 - max(caller.Line, 0)
		for _, loc := range stack.Sample.Location[:caller.Location] {
			at -= len(r.frames[loc])
		}
		frames = append(frames, at)
	})
	return frames
}
