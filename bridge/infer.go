package bridge

import (
	"fmt"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/infer"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
)

// inference returns a part as package infer takes it.
func (r *refresh) inference(p *part) *infer.Program {
	return &infer.Program{
		Recording: p.Recording, Carry: p.carry, Today: r.today.Program(), IsNew: p.result.IsNew,
		Model: r.model,
	}
}

// infer adds the edges that the settings ask for.
func (r *refresh) infer(out *recording.Output, totals *recording.Totals) {
	guess, nest := r.settings.Guess, r.settings.Nested
	if nest && !infer.CanNest(r.today.GoVersion()) {
		nest = false
		r.warn(fmt.Sprintf("-nested adds nothing: how %s looks up inlined calls has not been verified; upgrade pgorefresh, or use -nested=false", r.today.GoVersion()))
	}
	if !guess && !nest {
		return
	}
	r.opts.progress("inferring")
	measured := edges.Of(out.Profile)
	var candidates []recording.Inferred
	for _, part := range r.parts {
		program := r.inference(part)
		if guess {
			candidates = append(candidates, program.Guess(measured)...)
		}
		if nest {
			candidates = append(candidates, program.Nest(measured)...)
		}
	}
	if b := r.today.Binary; b != nil {
		candidates = slices.DeleteFunc(candidates, func(e recording.Inferred) bool { return !b.Has(e.Caller) || !b.Has(e.Callee) })
	}
	for _, e := range infer.Admit(measured, candidates) {
		out.Infer(e)
		if e.Kind == infer.Flow {
			totals.Flow += e.Weight
		} else {
			totals.Nested += e.Weight
		}
	}
	r.report.Inferred = Inferred{Flow: totals.Flow, Nested: totals.Nested}
}
