package oldside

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
		edited := isEdited(q, f)
		for _, c := range f.Calls {
			// A callee shows which of the new calls of an edited function can reach it.
			if edited && !compiler.MayInsert(f.Name, c.Callee.Name) && !lineKept(q, f, c) && !stillNamed(q, f, c) {
				evidence[c.Callee] = true
			}
			// A caller shows what is called in place of a function that is gone.
			if mayBeGone(q, c.Callee) {
				evidence[f] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(q.Samples.Funcs), func(f *match.Sampled) bool {
		// Outside the toolchain, any function may have taken over from one that is gone.
		rival := anyGone && !inToolchain(q.Today, f)
		wanted := evidence[f] || rival || q.NoShortcuts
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

// lineKept reports whether the old line of a sampled call is still in today's
// function of that name, so that the call need not be searched for.
func lineKept(q *inquiry, f *match.Sampled, c match.Call) bool {
	if f.Old == nil || f.Old.Partial {
		return false
	}
	line, now := f.Old.Line(c.Offset), q.Today.Program().Func(f.Old.Name)
	if line == nil || now == nil || now.Scheme != f.Old.Scheme {
		return false
	}
	// With fewer such lines than before, this one may be among those that are gone.
	copies := func(fn *ssacfg.Func) int {
		return len(slices.DeleteFunc(slices.Clone(fn.Lines), func(l *ssacfg.Line) bool { return l.Text != line.Text }))
	}
	return copies(now) >= copies(f.Old)
}

// stillNamed reports whether today's function of f's name calls the callee by name,
// and makes no call through a func value that could be taken for it.
func stillNamed(q *inquiry, f *match.Sampled, c match.Call) bool {
	now := q.Today.Program().Func(f.Name)
	if now == nil {
		return false
	}
	named := false
	for _, l := range now.Lines {
		for _, s := range l.Sites {
			if s.Kind == ssacfg.Dynamic {
				return false
			}
			named = named || s.Callee == c.Callee.Name
		}
	}
	return named
}

// mayBeGone reports whether the matcher will have to search for a function.
func mayBeGone(q *inquiry, f *match.Sampled) bool {
	return isEdited(q, f) && (linkname.Parse(f.Name).IsClosure() || q.Today.Program().Func(f.Name) == nil)
}
