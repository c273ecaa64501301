package bridge

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/oldcode"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/decide"
	"github.com/pgorefresh/pgorefresh/internal/stage/plan"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file makes the report. That is the last stage.

// summary returns the part of the report that needs no matching. The profile out is the
// result, and has the given parts.
func (req *request) summary(outcome decide.Outcome, predicted prediction, out *profile.Profile, parts []recording.Part) *Report {
	calls := recording.Calls(out)
	r := &Report{
		Version:     ReportVersion,
		Package:     req.Today.MainPath(),
		Why:         outcome.Reason,
		Changed:     out != req.first,
		Recordings:  recording.Of(parts),
		Dropped:     req.dropped,
		Target:      req.Settings.Target,
		Settings:    req.changedSettings(),
		Refreshes:   req.given.Refreshes(),
		Optimized:   predicted.Optimized,
		Stale:       predicted.stale,
		Before:      outcome.Before.Percent(),
		After:       outcome.After.Percent(),
		StaleNested: outcome.StaleKeys,
		Hot:         weights(outcome.After.Hot),
		Modules:     modules(outcome),
		Withheld:    withheldCalls(calls),
		Losses:      losses(req.Today, outcome.After.Lost, predicted.Harmless, calls),
	}
	for _, l := range r.Losses {
		if !l.Harmless {
			r.Lost += 100 * float64(l.Weight) / float64(max(1, r.Hot.Checked()))
		}
	}
	if len(r.Recordings) > 0 {
		r.Recorded = r.Recordings[0].Time
	}
	if outcome.Verdict != decide.Write {
		totals := req.given[0].State.Totals
		r.Inferred, r.Likely = Inferred{totals.Flow, totals.Nested}, totals.Likely
		r.Incomplete = req.prior.Incomplete
		r.Tuned = tunedFunctions(req.Settings.Choices, req.Tuned)
	}
	r.warn(req.notes)
	r.warn(req.Today.Mismatches())
	r.warn(req.Today.Unread())
	return r
}

// report returns the whole report.
func (req *request) report(ctx context.Context, planned plan.Plan, outcome decide.Outcome, predicted prediction, out *profile.Profile) *Report {
	d := planned.Draft
	selection, _ := req.selected() // The draft was made from it.
	r := req.summary(outcome, predicted, out, selection.Parts())
	if req.opts.Blend != nil {
		r.Record = selection.Added
	}
	if outcome.Verdict == decide.Write {
		totals := d.Totals()
		r.Inferred, r.Likely = Inferred{totals.Flow, totals.Nested}, totals.Likely
		r.Incomplete = d.Carried.Any((*oldcode.Side).Incomplete)
	}
	r.Tuned = tunedFunctions(req.Settings.Choices, d.Tuned)
	r.Sources = sources(d.Carried)
	r.Renames = renames(d.Carried)
	r.Undecoded = undecoded(d.Carried)
	// If the profile is current and is kept, the run that wrote it has given these warnings
	// already. They are repeated only if the user has now named the old code.
	if outcome.Verdict == decide.Write || !req.prior.Current || req.NamesOldCode() {
		r.warn(req.matchWarnings(d.Carried, outcome))
	}
	if req.opts.Detail {
		r.Plan = plannedCalls(req.Today, planned.Calls(ctx))
		r.Functions = describeFunctions(ctx, d.Carried, req.opts.Select)
		r.InferredCalls = inferredCalls(recording.Calls(out))
	}
	return r
}

// matchWarnings returns the doubts that arose while the recordings were carried.
func (req *request) matchWarnings(carried carry.Set, outcome decide.Outcome) []*Error {
	var warnings []*Error
	for _, c := range carried.Builds {
		own := c.Warnings
		if c.Build.Snapshot == nil || c.New {
			if unrelated := carried.Unrelated(c); unrelated != nil {
				own = []*Error{unrelated} // The old source of another program would be of no use, so its absence is not mentioned.
			}
		}
		for _, w := range own {
			warnings = append(warnings, problem.About(w, c.Inputs))
		}
	}
	loss := outcome.Before.Percent() - outcome.After.Percent()
	if req.prior.OlderMatcher && !req.prior.Overruled && req.prior.OtherInputs != decide.NewRecordings && decide.FitsLess(-loss) {
		warnings = append(warnings, problem.Newf(problem.Withdrawn,
			"%.1f%% of the hot weight is parked because this release does not confirm an earlier one's matches; "+
				"if the profiled code is not in git history, name it", loss))
	}
	return slices.Concat(warnings, carried.Warnings, plan.Warnings(req.Settings, req.Today.Release()))
}

// warn adds warnings. If the report already has one with the same text, the inputs
// that the new one is about are added to it.
func (r *Report) warn(warnings []*Error) {
	for _, w := range warnings {
		i := slices.IndexFunc(r.Warnings, func(known *Error) bool { return known.Error() == w.Error() })
		if i < 0 {
			r.Warnings = append(r.Warnings, w)
			continue
		}
		inputs := slices.Concat(r.Warnings[i].Inputs(), w.Inputs())
		slices.Sort(inputs)
		r.Warnings[i] = problem.About(r.Warnings[i], slices.Compact(inputs))
	}
}

func weights(q recording.ByQuality) Weights {
	return Weights{
		Precise:   q[match.Precise],
		Adjusted:  q[match.Adjusted],
		Guessed:   q[match.Guessed],
		Unmatched: q[match.Unmatched],
		Unchecked: q[match.Unchecked],
	}
}

func modules(outcome decide.Outcome) []Module {
	var list []Module
	for path, hot := range outcome.After.Modules {
		if hot.Checked() > 0 {
			list = append(list, Module{Path: path, Before: outcome.Before.Modules[path].PercentFitting(), After: hot.PercentFitting(), Hot: weights(hot)})
		}
	}
	slices.SortFunc(list, func(a, b Module) int {
		return cmp.Or(cmp.Compare(b.Hot.Checked(), a.Hot.Checked()), cmp.Compare(a.Path, b.Path))
	})
	return list
}

func sources(carried carry.Set) []Source {
	counts := map[Source]int{}
	for _, c := range carried.Builds {
		for _, from := range c.Old.Sources {
			counts[Source{Kind: SourceKind(from.Kind), Name: from.Name}]++
		}
	}
	var list []Source
	for source, n := range counts {
		source.Functions = n
		list = append(list, source)
	}
	slices.SortFunc(list, func(a, b Source) int {
		return cmp.Or(cmp.Compare(b.Functions, a.Functions), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return list
}

func renames(carried carry.Set) []Rename {
	weight := map[Rename]int64{}
	for _, c := range carried.Builds {
		for _, f := range c.Samples.Funcs {
			if m := c.Matches.Match(f); m.Func != nil && !keptName(f, m.Func) {
				weight[Rename{Old: f.Name, New: m.Func.Name, Reason: m.Reason, Quality: m.Quality}] += c.Samples.Weight[f]
			}
		}
	}
	var list []Rename
	for rename, w := range weight {
		rename.Weight = w
		list = append(list, rename)
	}
	slices.SortFunc(list, func(a, b Rename) int {
		return cmp.Or(
			cmp.Compare(b.Weight, a.Weight),
			cmp.Compare(a.Old, b.Old),
			cmp.Compare(a.New, b.New),
			cmp.Compare(a.Reason, b.Reason),
			cmp.Compare(a.Quality, b.Quality),
		)
	})
	return list
}

// keptName reports whether a sampled function has its name today. It may have
// been recorded under a linked name, or as a copy of a closure.
func keptName(f *match.Sampled, now *ssacfg.Func) bool {
	return now.Name == f.Name || now.Symbol == f.Name || (f.Old != nil && f.Old.Name == now.Name)
}

// undecoded counts the instructions of both executables that did not decode.
func undecoded(carried carry.Set) int {
	n := 0
	// The recordings share one profiled executable.
	if i := slices.IndexFunc(carried.Builds, func(c *carry.Carried) bool { return c.OldBinary != nil }); i >= 0 {
		n += carried.Builds[i].OldBinary.Undecoded()
	}
	if b := carried.Today.Binary; b != nil {
		n += b.Undecoded()
	}
	return n
}
