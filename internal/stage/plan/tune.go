package plan

import (
	"context"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// tune replaces the plan for each function that has a choice. An inferred edge that a
// choice does without is hidden and not dropped. Its weight then keeps the hot cut
// where it was, so the other functions compile to the same code.
func tune(ctx context.Context, d draft.Draft) draft.Draft {
	p := newPlanner(ctx, d)
	d.Inferred, d.Withheld = slices.Clone(d.Inferred), slices.Clone(d.Withheld)
	for _, host := range p.sortedHosts() {
		choice := d.Carried.Choices.Today[linkname.Key(host.Name)]
		if !slices.Contains(settings.Choices, choice) { // A later release may have stored one that this one does not know.
			continue
		}
		t, _ := p.plan(host, choice)
		for i, e := range d.Inferred {
			if e.Caller == host.Name && t.drops(e) {
				d.Inferred[i].Hidden = true
			}
		}
		for _, e := range d.Considered {
			if e.Caller == host.Name && !t.drops(e) {
				d.Proposed = append(d.Proposed, e)
			}
		}
		d.Withheld = slices.DeleteFunc(d.Withheld, func(w recording.Withheld) bool { return w.Caller == host.Name && w.Reason != recording.Barred })
		d = withholdCalls(d, t.withheld)
	}
	d.Tuned = p.review(ctx, d)
	return admit(ctx, d)
}

// A planner works out what a choice means for a host.
type planner struct {
	*trimmer
	limits []rule
	nested []edges.Site // the lines that only a nested key makes hot
}

// newPlanner returns a planner for a finished draft. It starts from all that was
// proposed, as if nothing had been withheld.
func newPlanner(ctx context.Context, d draft.Draft) planner {
	d.Proposed, d.Inferred, d.Withheld = d.Considered, nil, nil
	p := planner{trimmer: newSurvey(ctx, d).newTrimmer(d, anyLine)}
	p.limits = limits(d)
	for _, e := range d.Proposed {
		if e.By == recording.Nested && !p.measured[e.Site()] {
			p.nested = append(p.nested, e.Site())
		}
	}
	return p
}

// noneRule turns every line cold that makes the compiler inline something.
var noneRule = rule{
	reason: recording.Chosen,
	size:   func(*inliner.Node) int { return 1 },
	excess: anyExcess,
}

// plan trims a host as a choice says. No choice lets a buffer into its frame, since
// CPU time does not show what that costs.
func (p planner) plan(host inliner.Instance, choice settings.Choice) (*trimmer, *inliner.Node) {
	t, rules := p.restarted(), []rule{bufferRule}
	switch choice {
	case settings.Limited:
		rules = p.limits
	case settings.Flat:
		for _, key := range p.nested {
			t.cold[key] = true
		}
	case settings.None:
		rules = []rule{noneRule}
	}
	return t, t.trimHost(host, rules)
}

// minResemblance is how much of its lines a tuned function must share with the
// version that was measured. It is reached when a quarter of them are replaced.
const minResemblance = 0.6

// review compares each tuned function with the version that its choice was made for.
func (p planner) review(ctx context.Context, d draft.Draft) map[string]settings.Tuned {
	code := d.Carried.Today
	reviewed := maps.Clone(d.Tuned)
	for name, tuned := range reviewed {
		funcs := p.named(code.Program(), tuned.Today)
		now := sketch(code.Bodies(ctx, funcs))
		tuned.Gone = funcs == nil
		switch {
		case tuned.Gone:
			tuned.Changed = true
		case now == nil: // An executable does not show the text.
		case tuned.Lines == nil:
			tuned.Lines, tuned.Changed = now, false
		default:
			tuned.Changed = now.Resemblance(tuned.Lines) < minResemblance
		}
		reviewed[name] = tuned
	}
	return reviewed
}

// named returns the functions that have the given names. A closure is found only if it is a host.
func (p planner) named(program *ssacfg.Program, names []string) []*ssacfg.Func {
	var funcs []*ssacfg.Func
	for _, name := range names {
		if f := program.Func(name); f != nil {
			funcs = append(funcs, f)
		}
	}
	for _, host := range p.sortedHosts() {
		if host.Func.Parent != nil && slices.Contains(names, host.Func.Name) {
			funcs = append(funcs, host.Func)
		}
	}
	return funcs
}

func sketch(bodies map[*ssacfg.Func]*ssacfg.Func) settings.Sketch {
	var hashes []uint16
	for _, f := range bodies {
		for _, l := range f.Lines {
			if l.Text != 0 {
				hashes = append(hashes, uint16(l.Text))
			}
		}
	}
	return settings.NewSketch(hashes)
}
