package plan

import (
	"cmp"
	"iter"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/oldcode/sampled"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file holds the questions about stacks and calls that several steps ask.

// A chain is a placed stack without the frames of calls that were inlined by hand.
type chain struct {
	recording *carry.Carried
	frames    []match.Placed // the outermost first
	firstRead int            // the index of the outermost frame that the compiler reads
	leaf      int            // the index of the outermost frame of the function that was running
	weight    int64
}

// chains yields a chain for each distinct stack that has weight. The next one
// overwrites its frames.
func chains(carried carry.Set) iter.Seq[chain] {
	return func(yield func(chain) bool) {
		for _, c := range carried.Builds {
			for stack := range c.Stacks() {
				if stack.Weight > 0 && len(stack.Recorded) > 0 && !yield(newChain(c, stack)) {
					return
				}
			}
		}
	}
}

func newChain(c *carry.Carried, stack carry.Stack) chain {
	first := len(stack.Recorded) - 1
	if read := stack.Read(); read != nil {
		first = slices.Min(read)
	}
	frames := slices.DeleteFunc(stack.Placed, func(f match.Placed) bool { return f.Folded })
	firstRead := slices.IndexFunc(frames, func(f match.Placed) bool { return f.From >= first })
	running := len(stack.Recorded) - sampled.Depth(stack.Sample.Location[0])
	leaf := slices.IndexFunc(frames, func(f match.Placed) bool { return f.From >= running })
	return chain{c, frames, firstRead, leaf, stack.Weight}
}

// isPlacedCall reports whether two frames are a call of Go code that was seen in today's.
func isPlacedCall(caller, callee match.Placed) bool {
	placed := caller.Func != nil && caller.Quality != match.Unmatched && caller.Quality != match.Unchecked
	return placed && callee.Func != nil && !callee.Func.External
}

// compareCalls orders edges by caller, line and callee.
func compareCalls(a, b edges.Edge) int {
	return cmp.Or(cmp.Compare(a.Caller, b.Caller), cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Callee, b.Callee))
}

// staticCallee returns the Go function that a call reaches by name, or nil.
func staticCallee(program *ssacfg.Program, s *ssacfg.Site) *ssacfg.Func {
	if s.Kind != ssacfg.Static || s.Deferred {
		return nil
	}
	if f := program.Func(s.Callee); f != nil && !f.External && f.Symbol == "" {
		return f
	}
	return nil
}

// hasIndirectCall reports whether a line, which may be nil, has a call that a
// profile can devirtualize. Any edge from such a line takes part in choosing its target.
func hasIndirectCall(l *ssacfg.Line) bool {
	return l != nil && slices.ContainsFunc(l.Sites, func(s *ssacfg.Site) bool {
		return !s.Deferred && (s.Kind == ssacfg.Interface || s.Kind == ssacfg.Dynamic)
	})
}
