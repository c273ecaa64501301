package bridge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
	"github.com/pgorefresh/pgorefresh/match"
)

func weights(q recording.ByQuality) Weights {
	return Weights{Precise: q[match.Precise], Adjusted: q[match.Adjusted], Guessed: q[match.Guessed], Unmatched: q[match.Unmatched], Unchecked: q[match.Unchecked]}
}

// percent returns part as a percentage of whole; all of nothing fits.
func percent(part, whole int64) float64 {
	if whole == 0 {
		return 100
	}
	return 100 * float64(part) / float64(whole)
}

func (r *Report) noteRecorded(nanos int64) {
	if at := time.Unix(0, nanos).UTC(); nanos > 0 && at.After(r.Recorded) {
		r.Recorded = at
	}
}

// comment returns the line that "go tool pprof" shows for a refreshed profile.
func (r *Report) comment() string {
	share := func(weight int64) float64 { return 100 * float64(weight) / float64(max(1, r.Hot.Checked())) }
	return fmt.Sprintf("hot weight is %.1f%% precise, %.1f%% adjusted, %.1f%% guessed, %.1f%% unmatched",
		share(r.Hot.Precise), share(r.Hot.Adjusted), share(r.Hot.Guessed), share(r.Hot.Unmatched))
}

// summarize fills in the report for a new profile.
func (r *refresh) summarize(out *recording.Output) (totals recording.Totals) {
	measured := edges.Weights{}
	for e, by := range out.Edges {
		measured[e] = by.Total()
	}
	type module struct {
		hot              recording.ByQuality
		fitted, recorded int64
	}
	modules := map[string]*module{}
	moved := r.movedPackages()
	moduleOf := func(e edges.Edge) *module {
		path := r.moduleOf(e.Caller, moved)
		if modules[path] == nil {
			modules[path] = &module{}
		}
		return modules[path]
	}
	lost := edges.Weights{}
	for e := range measured.Hot() {
		totals.Hot.Add(out.Edges[e])
		moduleOf(e).hot.Add(out.Edges[e])
		if weight := out.Edges[e][match.Unmatched]; weight > 0 {
			lost[e] = weight
		}
	}

	var fitted, checked int64
	for _, in := range r.inputs {
		p := in.Profile
		if len(r.inputs) > 1 {
			p = recording.Standardize(p)
		}
		for e, weight := range recording.Measured(p).Hot() {
			by := cmp.Or(out.Edges[e], new(recording.ByQuality))
			if by[match.Unchecked] > 0 {
				continue
			}
			m := moduleOf(e)
			checked, m.recorded = checked+weight, m.recorded+weight
			if by.Total() > by[match.Unmatched] || r.lands(e) {
				fitted, m.fitted = fitted+weight, m.fitted+weight
			}
		}
	}

	report := r.report
	report.Hot = weights(totals.Hot)
	report.Before, report.After = percent(fitted, checked), percent(report.Hot.Fitting(), report.Hot.Checked())
	for path, m := range modules {
		if hot := weights(m.hot); hot.Checked() > 0 {
			report.Modules = append(report.Modules, Module{Path: path, Before: percent(m.fitted, m.recorded), After: percent(hot.Fitting(), hot.Checked()), Hot: hot})
		}
	}
	slices.SortFunc(report.Modules, func(a, b Module) int {
		return cmp.Or(cmp.Compare(b.Hot.Checked(), a.Hot.Checked()), cmp.Compare(a.Path, b.Path))
	})
	r.listLosses(lost)
	r.listSources()
	r.listRenames()
	report.Undecoded = r.undecoded()
	r.warnForeign()
	return totals
}

// lands reports whether today's code is seen to make a call. What the linker
// dropped makes none, as it does in the refreshed profile.
func (r *refresh) lands(e edges.Edge) bool {
	if b := r.today.Binary; b != nil && (!b.Has(e.Caller) || !b.Has(e.Callee)) {
		return false
	}
	return r.parts[0].result.Lands(e.Caller, e.Offset, e.Callee)
}

// undecoded counts the instructions of both executables that did not decode.
func (r *refresh) undecoded() (n int) {
	for _, part := range r.parts {
		if part.binary != nil {
			n = part.binary.Undecoded() // the parts share one executable
		}
	}
	if r.today.Binary != nil {
		n += r.today.Binary.Undecoded()
	}
	return n
}

// movedPackages maps each sampled package to one of today's that has its code.
func (r *refresh) movedPackages() map[string]string {
	moved := map[string]string{}
	for _, part := range r.parts {
		for _, s := range part.Funcs {
			if m := part.result.Match(s); m.Reason == match.Moved || m.Func != nil && moved[linkname.Package(s.Name)] == "" {
				moved[linkname.Package(s.Name)] = linkname.Package(m.Func.Name)
			}
		}
	}
	return moved
}

func (r *refresh) moduleOf(name string, moved map[string]string) string {
	pkg := linkname.Package(name)
	if module := cmp.Or(r.today.Module(pkg), r.today.Module(moved[pkg])); module != "" {
		return module
	}
	if first, _, _ := strings.Cut(pkg, "/"); strings.Contains(first, ".") {
		return pkg // gone, with its module
	}
	return "std"
}

// reportKept makes the report describe a profile that was already refreshed.
// It is current if that was for this very code.
func (r *refresh) reportKept(p *profile.Profile, current bool) {
	report, totals := r.report, r.state.Totals
	if current || report.After < report.Before {
		report.Hot = weights(totals.Hot)
		lost := recording.Parked(p)
		hot := recording.Measured(p).Hot()
		maps.DeleteFunc(lost, func(e edges.Edge, _ int64) bool { return hot[e] == 0 })
		r.listLosses(lost)
	}
	if current {
		report.Before = percent(report.Hot.Fitting(), report.Hot.Checked())
	}
	report.After, report.Inferred = report.Before, Inferred{Flow: totals.Flow, Nested: totals.Nested}
}

func (r *refresh) listLosses(lost edges.Weights) {
	exists := func(name string) bool {
		n := linkname.Parse(name)
		if !n.IsClosure() {
			return n.Package == "" || r.today.Program().Func(n.Key()) != nil
		}
		return slices.ContainsFunc(n.Enclosing(), func(local string) bool { return r.today.Program().Func(linkname.Escape(n.Package)+"."+local) != nil })
	}
	merged := edges.Weights{}
	for e, weight := range lost {
		merged[edges.Edge{Caller: e.Caller, Callee: e.Callee}] += weight
	}
	r.report.Losses = nil
	for _, e := range merged.Sorted() {
		cause := CallGone
		if !exists(e.Caller) {
			cause = CallerGone
		} else if !exists(e.Callee) {
			cause = CalleeGone
		}
		r.report.Losses = append(r.report.Losses, Loss{Caller: e.Caller, Callee: e.Callee, Cause: cause, Weight: merged[e]})
	}
}

func (r *refresh) listSources() {
	counts := map[Source]int{}
	for _, part := range r.parts {
		for _, from := range part.side.Sources {
			counts[Source{Kind: SourceKind(from.Kind), Name: from.Name}]++
		}
	}
	for source, n := range counts {
		source.Functions = n
		r.report.Sources = append(r.report.Sources, source)
	}
	slices.SortFunc(r.report.Sources, func(a, b Source) int {
		return cmp.Or(b.Functions-a.Functions, cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
}

func (r *refresh) listRenames() {
	weight := map[Rename]int64{}
	for _, part := range r.parts {
		for _, s := range part.Funcs {
			m := part.result.Match(s)
			if m.Func == nil || m.Func.Name == s.Name || m.Func.Symbol == s.Name || s.Old != nil && s.Old.Name == m.Func.Name {
				continue
			}
			weight[Rename{Old: s.Name, New: m.Func.Name, Reason: m.Reason, Quality: m.Quality}] += part.Weight[s]
		}
	}
	for rename, w := range weight {
		rename.Weight = w
		r.report.Renames = append(r.report.Renames, rename)
	}
	slices.SortFunc(r.report.Renames, func(a, b Rename) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Old, b.Old), cmp.Compare(a.New, b.New), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Quality, b.Quality))
	})
}
