package bridge

import (
	"cmp"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A tally counts the samples of one recording in which each function, line, call
// and instruction is on the stack. A sample counts once however deep a recursion is.
type tally struct {
	samples   map[*match.Sampled]int64
	oldLines  lineCounts[*match.Sampled]
	newLines  lineCounts[*ssacfg.Func]
	calls     map[*match.Sampled][]*Call      // a call that went to several places is listed once for each
	addresses map[uint64]int64                // in the profiled executable
	placedIn  map[*match.Sampled]*ssacfg.Func // where the first of its frames went that has a function today
}

func newTally(c *carry.Carried) tally {
	t := tally{
		samples:   map[*match.Sampled]int64{},
		oldLines:  lineCounts[*match.Sampled]{},
		newLines:  lineCounts[*ssacfg.Func]{},
		calls:     map[*match.Sampled][]*Call{},
		addresses: map[uint64]int64{},
		placedIn:  map[*match.Sampled]*ssacfg.Func{},
	}
	funcs, calls, addresses := once[*match.Sampled]{}, once[*Call]{}, once[uint64]{}
	oldLines, newLines := once[line[*match.Sampled]]{}, once[line[*ssacfg.Func]]{}
	for stack := range c.Stacks() {
		for _, f := range stack.Recorded {
			if funcs.first(f.Func, stack) {
				t.samples[f.Func] = count.Add(t.samples[f.Func], stack.Weight)
			}
			if l := (line[*match.Sampled]{f.Func, f.Line - f.Func.Start}); f.Line != 0 && oldLines.first(l, stack) {
				t.oldLines.add(l, stack.Weight)
			}
		}
		for _, p := range stack.Placed {
			if f := stack.Recorded[p.From].Func; !p.Added && t.placedIn[f] == nil {
				t.placedIn[f] = p.Func
			}
			if l := (line[*ssacfg.Func]{p.Func, p.Offset}); p.Func != nil && p.Quality != match.Unmatched && newLines.first(l, stack) {
				t.newLines.add(l, stack.Weight)
			}
		}
		t.addCalls(stack, calls)
		if c.OldBinary != nil {
			t.addAddresses(stack, c.OldBinary, addresses)
		}
	}
	return t
}

// once remembers the last stack for which each thing was counted.
type once[T comparable] map[T]int

// first reports whether a thing has not been counted for this stack yet.
func (o once[T]) first(thing T, stack carry.Stack) bool {
	last, counted := o[thing]
	o[thing] = stack.Index
	return !counted || last != stack.Index
}

// A line is an offset in a function, old or new.
type line[F comparable] struct {
	f      F
	offset int
}

type lineCounts[F comparable] map[F]map[int]int64

func (c lineCounts[F]) add(l line[F], weight int64) {
	if c[l.f] == nil {
		c[l.f] = map[int]int64{}
	}
	c[l.f][l.offset] = count.Add(c[l.f][l.offset], weight)
}

func (t tally) addAddresses(stack carry.Stack, b *machine.Binary, counted once[uint64]) {
	for _, loc := range stack.Sample.Location {
		if at, ok := b.Locate(loc.Mapping, loc.Address); ok && counted.first(at.Addr, stack) {
			t.addresses[at.Addr] += stack.Weight
		}
	}
}

func (t tally) addCalls(stack carry.Stack, counted once[*Call]) {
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
		if counted.first(call, stack) {
			call.Samples += stack.Weight
		}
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

func (t tally) callsOf(f *match.Sampled) []Call {
	var calls []Call
	for _, c := range t.calls[f] {
		calls = append(calls, *c)
	}
	return calls
}
