package plan

import (
	"context"
	"maps"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// tune replaces the plan for each function that has a choice. All other functions must compile as they did when the choice
// was measured. So an inferred edge that a choice no longer needs is hidden, and not removed: its weight keeps the hot cut in place.
func (p *planner) tune(usual decisions, d draft.Draft) (decisions, draft.Draft) {
	ds, tuned := usual, map[string]bool{}
	ds.hosts = maps.Clone(usual.hosts)
	for _, h := range p.hosts {
		// A later release may have stored a choice that this one does not know.
		if choice := d.Carried.Choices.Today[linkname.Key(h.Name)]; slices.Contains(settings.Choices, choice) {
			ds.hosts[h], tuned[h.Name] = p.choose(usual, h, choice), true
		}
	}
	if len(tuned) == 0 {
		return usual, d
	}
	was, hot, inferred := p.plannedLines(usual), p.plannedLines(ds), slices.Clone(d.Inferred)
	d = withhold(usual.guarded, p.coldLines(ds))
	for i, e := range inferred {
		inferred[i].Hidden = tuned[e.Caller] && (d.Withheld[e.Site()] != "" || (was[e.Site()] && !hot[e.Site()]))
	}
	d.Inferred = inferred
	return ds, p.addKeys(d, ds)
}

// minResemblance is how much of its lines a tuned function must share with the
// version that was measured. It is reached when a quarter of them are replaced.
const minResemblance = 0.6

// review compares each tuned function with the version that its choice was made for.
func (p *planner) review(ctx context.Context, d draft.Draft) map[string]settings.Tuned {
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
func (p *planner) named(program *ssacfg.Program, names []string) []*ssacfg.Func {
	var funcs []*ssacfg.Func
	for _, name := range names {
		if f := program.Func(name); f != nil {
			funcs = append(funcs, f)
		}
	}
	for _, host := range p.hosts {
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
