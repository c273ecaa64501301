package oldcode

import (
	"context"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// modelSettled gives bodies to the settled functions that the matcher may look
// into. The calls of a settled function stay where they are, so it needs no body
// for its own sake, and leaving it out saves most of the work of a refresh.
func modelSettled(ctx context.Context, q *inquiry) {
	wanted := settledEvidence(q)
	stubs := make([]*ssacfg.Func, len(wanted))
	for i, f := range wanted {
		stubs[i] = f.Settled
	}
	bodies := q.Today.Bodies(ctx, stubs)
	for _, f := range wanted {
		if body := bodies[f.Settled]; body != nil {
			f.Old, f.Settled = body, body
		}
	}
}

// settledEvidence returns the settled functions whose bodies can decide what
// becomes of another function or of its calls.
func settledEvidence(q *inquiry) []*match.Sampled {
	evidence := map[*match.Sampled]bool{}
	anyGone := false
	for _, f := range q.Samples.Funcs {
		anyGone = anyGone || mayBeGone(q, f)
		// A callee shows which of the new calls of an edited function can reach it.
		for _, c := range callsToSearch(q, f) {
			evidence[c.Callee] = true
		}
		for _, c := range f.Calls {
			// A caller shows what is called in place of a function that is gone.
			if mayBeGone(q, c.Callee) {
				evidence[f] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(q.Samples.Funcs), func(f *match.Sampled) bool {
		// Outside the toolchain, any function may have taken over from one that is gone.
		rival := anyGone && !inToolchain(q.Today, f)
		placedByName := q.Samples.LacksInlineFrames || q.Samples.LacksLine(f)
		wanted := evidence[f] || rival || placedByName || f.Presumed || q.NoShortcuts
		return f.Settled == nil || !wanted
	})
}

// isEdited reports whether a function is expected today, and may differ from what was profiled.
func isEdited(q *inquiry, f *match.Sampled) bool {
	switch {
	case f.Settled != nil || f.Mode == match.Foreign || isAssembly(f):
		return false
	case f.Old == nil || f.Old.Partial || !q.hasSource:
		return true
	}
	return !q.Today.HasText(f.Old)
}

// callsToSearch returns the sampled calls of f that the matcher may have to search for.
func callsToSearch(q *inquiry, f *match.Sampled) []match.Call {
	if !isEdited(q, f) {
		return nil
	}
	kept, named := keptLines(q, f), stillNamed(q, f)
	return slices.DeleteFunc(slices.Clone(f.Calls), func(c match.Call) bool {
		return compiler.MayInsert(f.Name, c.Callee.Name) || kept[c.Offset] || named[c.Callee.Name]
	})
}

// keptLines returns the offsets of f's old lines that are still in today's function of that name.
func keptLines(q *inquiry, f *match.Sampled) map[int]bool {
	if f.Old == nil || f.Old.Partial {
		return nil
	}
	now := q.Today.Program().Func(f.Old.Name)
	if now == nil || now.Scheme != f.Old.Scheme {
		return nil
	}
	gained := map[ssacfg.Hash]int{}
	for _, l := range now.Lines {
		gained[l.Text]++
	}
	for _, l := range f.Old.Lines {
		gained[l.Text]--
	}
	kept := map[int]bool{}
	for _, l := range f.Old.Lines {
		// With fewer such lines than before, this one may be among those that are gone.
		kept[l.Offset] = gained[l.Text] >= 0
	}
	return kept
}

// stillNamed returns what today's function of f's name calls by name. It returns nothing
// if that also calls a func value, which could be taken for any of those.
func stillNamed(q *inquiry, f *match.Sampled) map[string]bool {
	now := q.Today.Program().Func(f.Name)
	if now == nil {
		return nil
	}
	named := map[string]bool{}
	for _, l := range now.Lines {
		for _, s := range l.Sites {
			if s.Kind == ssacfg.Dynamic {
				return nil
			}
			named[s.Callee] = true
		}
	}
	return named
}

// mayBeGone reports whether the matcher will have to search for a function.
func mayBeGone(q *inquiry, f *match.Sampled) bool {
	return isEdited(q, f) && (linkname.Parse(f.Name).IsClosure() || q.Today.Program().Func(f.Name) == nil)
}
