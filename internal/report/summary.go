package report

import (
	"cmp"
	"strings"

	"github.com/pgorefresh/pgorefresh/match"
)

// What a summary names without -v, to stay within a glance.
const (
	briefLosses  = 3
	briefSources = 3
)

// Summary prints a result in a few lines.
func (p Printer) Summary(r Result) {
	title := bold.of("%s: ", r.title())
	if r.empty() {
		p.line(title, plain.of(noSamples))
		p.measurements(r)
		p.outcome(r)
		return
	}
	before, after := r.tenses()
	if !r.fitChanges() {
		p.line(title, green.of("%s", pct(r.After)), plain.of(" of the hot weight fits"))
	} else {
		p.line(title, yellow.of("%s", pct(r.Before)), plain.of(" of the hot weight %s, ", before), green.of("%s", pct(r.After)), plain.of(" %s", after))
	}
	var qualities []span
	for i, s := range byQuality(r.Hot) {
		if i > 0 {
			qualities = append(qualities, plain.of(", "))
		}
		qualities = append(qualities, plain.of("%s ", s.Figure), qualitySpan(s.Quality))
	}
	p.field("quality", qualities...)
	p.note("unchecked", r.unchecked())
	p.note("inferred", r.inferred())
	p.note("moved", r.staleKeys())
	if p.Verbose {
		p.withheld(r)
	} else {
		p.note("withheld", r.withheld(unquoted))
	}
	p.note("tuned", r.tuned(p.limit(briefTuned, len(r.Tuned)), p.name))
	p.note("retune", r.retune(unquoted))
	p.note("old code", r.sources(p.limit(briefSources, len(r.Sources)), unquoted))
	if p.Verbose {
		p.modules(r)
		p.renames(r)
		if r.Undecoded > 0 {
			p.note("undecoded", plural(r.Undecoded, "machine instruction"))
		}
	} else if len(r.Renames) > 0 {
		p.note("renamed", plural(len(r.Renames), "function")+" followed to a new name (-v lists them)")
	}
	p.losses(r)
	p.likely(r)
	p.recordings(r)
	for _, words := range r.settingWords(unquoted) {
		p.note("setting", words)
	}
	if r.Written && r.Refreshes == 0 {
		p.note("pinned", targetWords(r.Target)+"; change that with -goos, -goarch, -cgo and -tags")
	}
	p.note("size", fileSizeWords(r.Size))
	if r.Check != nil {
		p.check(r)
	}
	if r.Verify != nil {
		p.verification(r.Verify)
	}
	p.measurements(r)
	p.outcome(r)
}

func (p Printer) measurements(r Result) {
	if r.Bench != nil {
		p.bench(r.Bench)
	}
	if r.Tune != nil {
		p.tune(r.Tune)
	}
}

// title names the package, or the profile if no package was looked at.
func (r Result) title() string { return cmp.Or(r.Package, strings.Join(r.Inputs, ", ")) }

func (p Printer) note(label, text string) {
	if text != "" {
		p.field(label, span{plain, text})
	}
}

func (p Printer) outcome(r Result) {
	c := bold
	if r.Check != nil && !r.Check.OK {
		c = red
	}
	p.line(span{c, r.outcome(unquoted)})
	if advice := r.advice(); advice != "" {
		p.line(span{yellow, advice})
	}
}

func (p Printer) modules(r Result) {
	if len(r.Modules) == 0 {
		return
	}
	rows := [][]span{{dim.of("share"), dim.of("before"), dim.of("after")}}
	for _, m := range r.Modules {
		rows = append(rows, []span{{plain, pct(r.share(m.Hot.Checked()))}, {plain, pct(m.Before)}, {plain, pct(m.After)}, {plain, m.Path}})
	}
	p.table("modules", "rrrl", rows)
}

func (p Printer) renames(r Result) {
	var rows [][]span
	for _, x := range r.Renames {
		rows = append(rows, []span{qualitySpan(x.Quality), {plain, string(x.Reason)}, plain.of("%s => %s", x.Old, x.New)})
	}
	p.table("renamed", "lll", rows)
}

func (p Printer) withheld(r Result) {
	var rows [][]span
	for _, w := range r.Withheld {
		rows = append(rows, []span{plain.of("%d", w.Weight), plain.of("%s %+d -> %s (%s)", w.Caller, w.Offset, w.Callee, withheldMeanings[w.Reason])})
	}
	p.table("withheld", "rl", rows)
}

func (p Printer) losses(r Result) {
	var rows [][]span
	for _, l := range first(r.losses(), p.limit(briefLosses, len(r.Losses))) {
		rows = append(rows, []span{
			{qualityColors[match.Unmatched], pct(r.share(l.Weight))},
			plain.of("%s -> %s (%s)", p.name(l.Caller), p.name(l.Callee), causeWords(l.Cause)),
		})
	}
	p.table("lost", "rl", rows)
	if more := len(r.Losses) - len(rows); more > 0 {
		p.field("", dim.of("and %d more (-v lists them)", more))
	}
}

func (p Printer) likely(r Result) {
	var rows [][]span
	for _, l := range r.Likely {
		rows = append(rows, []span{{yellow, pct(r.share(l.Weight))}, {plain, renameFlag(l)}})
	}
	p.table("likely", "rl", rows)
	if rows != nil {
		p.field("", dim.of("if that is right, refresh this package with it; pgorefresh explain says why it was refused"))
	}
}
