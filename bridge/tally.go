package bridge

import (
	"cmp"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A tally counts the samples of one build in which each function, line, call and instruction is on the stack.
type tally struct {
	functions counter[*match.Sampled]
	oldLines  lineCounter[*match.Sampled]
	newLines  lineCounter[*ssacfg.Func]
	addresses counter[uint64] // in the profiled executable
	onStack   counter[*Call]

	calls    map[*match.Sampled][]*Call      // a call that went to several places is listed once for each
	placedIn map[*match.Sampled]*ssacfg.Func // the first of today's functions that one of its frames went to
}

func newTally(c *carry.Carried) tally {
	t := tally{
		functions: counter[*match.Sampled]{}, oldLines: lineCounter[*match.Sampled]{}, newLines: lineCounter[*ssacfg.Func]{},
		addresses: counter[uint64]{}, onStack: counter[*Call]{},
		calls: map[*match.Sampled][]*Call{}, placedIn: map[*match.Sampled]*ssacfg.Func{},
	}
	for stack := range c.Stacks() {
		for _, f := range stack.Recorded {
			if t.functions.add(f.Func, stack); f.Line != 0 {
				t.oldLines.add(f.Func, f.Line-f.Func.Start, stack)
			}
		}
		for _, p := range stack.Placed {
			if f := stack.Recorded[p.From].Func; !p.Added && t.placedIn[f] == nil {
				t.placedIn[f] = p.Func
			}
			if p.Func != nil && p.Quality != match.Unmatched {
				t.newLines.add(p.Func, p.Offset, stack)
			}
		}
		t.addCalls(stack)
		if c.OldBinary == nil {
			continue
		}
		for _, loc := range stack.Sample.Location {
			if at, ok := c.OldBinary.Locate(loc.Mapping, loc.Address); ok {
				t.addresses.add(at.Addr, stack)
			}
		}
	}
	return t
}

// A counter adds up the samples that have each key on the stack. A stack counts once for a key, however deep a recursion is.
type counter[K comparable] map[K]counted

type counted struct {
	samples   int64
	lastStack int
}

func (c counter[K]) add(key K, stack carry.Stack) {
	if was, known := c[key]; !known || was.lastStack != stack.Index {
		c[key] = counted{count.Add(was.samples, stack.Weight), stack.Index}
	}
}

// A lineCounter has a counter of offsets for each function, old or new.
type lineCounter[F comparable] map[F]counter[int]

func (c lineCounter[F]) add(f F, offset int, stack carry.Stack) {
	if c[f] == nil {
		c[f] = counter[int]{}
	}
	c[f].add(offset, stack)
}

func (t tally) addCalls(stack carry.Stack) {
	read := stack.Read()
	var path []Site
	for placed := stack.Placed; len(placed) > 1; {
		// A recorded frame is followed by the frames that were added below it.
		first, end := placed[0], 1
		for placed[end].Added {
			end++
		}
		quality := first.Quality
		path = path[:0]
		var lost Site
		for k, p := range placed[:end] {
			if p.Quality == match.Unmatched && !p.Folded && lost == (Site{}) {
				lost = Site{Caller: recordedName(stack, p), Callee: recordedName(stack, placed[k+1])}
			}
			quality = min(quality, p.Quality)
			if !p.Folded && quality != match.Unmatched {
				path = append(path, Site{p.Name, p.Offset, placed[k+1].Name})
			}
		}
		if first.Folded {
			quality = match.Adjusted
		}
		placed = placed[end:]

		caller := stack.Recorded[first.From]
		call := t.call(caller.Func, Call{
			Offset:  caller.Line - caller.Func.Start,
			Callee:  stack.Recorded[first.From+1].Name,
			Quality: quality,
			Path:    path,
			Inlined: first.Folded,
			Lost:    lost,
		})
		t.onStack.add(call, stack)
		call.Samples = t.onStack[call].samples
		if slices.Contains(read, first.From) {
			call.Weight += stack.Weight
		}
	}
}

// recordedName returns the name that a frame was recorded with, or today's for one that was added.
func recordedName(stack carry.Stack, p match.Placed) string {
	if p.Added {
		return p.Name
	}
	return stack.Recorded[p.From].Name
}

// call returns the caller's entry for a call, and adds it if it is not there yet.
// The entries are sorted by offset and callee, and then in the order of their first use.
func (t tally) call(caller *match.Sampled, c Call) *Call {
	list := t.calls[caller]
	i, _ := slices.BinarySearchFunc(list, c, func(a *Call, b Call) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Callee, b.Callee))
	})
	for ; i < len(list) && list[i].Offset == c.Offset && list[i].Callee == c.Callee; i++ {
		if list[i].Quality == c.Quality && list[i].Lost == c.Lost && slices.Equal(list[i].Path, c.Path) {
			return list[i]
		}
	}
	entry := c
	entry.Path = slices.Clone(c.Path)
	t.calls[caller] = slices.Insert(list, i, &entry)
	return &entry
}
