package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// This file builds the report of one package: what was gained, what was lost, and what to do next.

// Summary prints a result in a few lines.
func (p Printer) Summary(r Result) { p.document(r.document(p.style())) }

func (r Result) document(st style) document {
	d := document{title: st.quote(r.title()), headline: r.headline(), outcome: span{bold, r.outcome(st)}, next: r.next(st), warning: r.warning(st)}
	if d.failed = r.failed(); d.failed {
		d.outcome.color = red
	}
	if !r.empty() {
		d.sections = slices.Concat(
			gainSections(r.Optimized),
			[]section{r.quality(), r.unchecked(), r.lost(st), r.likely(st), r.tuned(st), r.retune(st)},
			r.details(st), r.recordingSections(st), r.settingSections(st), r.checkSections(st), r.verifySections(st),
		)
	}
	d.sections = slices.Concat(d.sections, benchSections(r.Bench, st), tuneSections(r.Tune, st))
	if st.warnings {
		for _, w := range r.Warnings {
			d.sections = append(d.sections, section{label: "warning", text: st.quote(w.Error())})
		}
	}
	return d
}

// title names the package, or the profile if no package was looked at.
func (r Result) title() string { return cmp.Or(r.Package, strings.Join(r.Inputs, ", ")) }

// headline says how many calls the profile makes the compiler optimize.
func (r Result) headline() string {
	switch {
	case r.empty():
		return "the profile has no samples with a call in them, so the compiler optimizes nothing by it"
	case r.Hot.Checked() == 0:
		return "nothing could be checked, since none of the profile's hot calls is in this build's code; check -tags, -goos and -goarch"
	case !r.Changed:
		return "the compiler inlines or devirtualizes " + optimizedWords(r.Optimized.After)
	case r.Written:
		return "the compiler will now inline or devirtualize " + changeWords(r.Optimized)
	}
	return "after a refresh the compiler would inline or devirtualize " + changeWords(r.Optimized)
}

func optimizedWords(c bridge.ByOrigin) string {
	return fmt.Sprintf("%s (%d in your module)", plural(c.Total(), "hot call"), c.Own)
}

// changeWords gives the count after a refresh, and that before it.
func changeWords(o bridge.Optimized) string {
	switch before := o.Before.Total(); {
	case before < o.After.Total():
		return fmt.Sprintf("%s, up from %d", optimizedWords(o.After), before)
	case before > o.After.Total():
		return fmt.Sprintf("%s, down from %d", optimizedWords(o.After), before)
	}
	return optimizedWords(o.After) + ", as many as before"
}

func gainSections(o bridge.Optimized) []section {
	gained, left := section{label: "gained", color: green}, section{label: "left", minor: true}
	dropped := section{label: "dropped"}
	if g := o.Gained; g.Total() > 0 {
		gained.text = fmt.Sprintf("%s: %d in your module, %d in dependencies, %d in the standard library", plural(g.Total(), "call"), g.Own, g.Dependencies, g.Standard)
	}
	if n := o.Before.Total() + o.Gained.Total() - o.After.Total(); n > 0 {
		dropped.text = plural(n, "call") + " that the old profile optimized (-v gives the plan's reasons)"
	}
	if o.Left > 0 {
		left.text = plural(o.Left, "hot call") + " in all that the plan withholds, for their cost or for safety"
	}
	return []section{gained, dropped, left}
}

// quality says how much of the profile matches today's code, and how sure that is.
func (r Result) quality() section {
	if r.Hot.Checked() == 0 {
		return section{}
	}
	var shares []string
	for _, s := range byQuality(r.Hot)[:3] { // The unmatched weight is the rest.
		shares = append(shares, s.Figure+" "+s.Class)
	}
	format := "%[2]s of the profile matches today's code (%[3]s)"
	switch {
	case !r.Changed || pct(r.Before) == pct(r.After): // as when only the snapshot or the settings change
	case r.Written:
		format = "%s of the profile matched today's code, %s does now (%s)"
	default:
		format = "%s of the profile matches today's code, %s would after a refresh (%s)"
	}
	return section{label: "quality", text: fmt.Sprintf(format, pct(r.Before), pct(r.After), strings.Join(shares, ", "))}
}

// unchecked describes the weight that the percentages leave out.
func (r Result) unchecked() section {
	if r.Hot.Unchecked == 0 {
		return section{}
	}
	share := percent(r.Hot.Unchecked, r.Hot.Unchecked+r.Hot.Checked())
	return section{label: "unchecked", text: pct(share) + " of the profile is in code outside this build, such as C, tests or another platform's; it stays as it is"}
}

// lost names the heaviest loss that matters.
func (r Result) lost(st style) section {
	harmful := slices.DeleteFunc(r.losses(), func(l bridge.Loss) bool { return l.Harmless })
	if len(harmful) == 0 {
		return section{}
	}
	l, which := harmful[0], ":"
	if len(harmful) > 1 {
		which = fmt.Sprintf(" in %d calls, such as", len(harmful))
	}
	return section{label: "lost", text: fmt.Sprintf("%s of the profile%s %s (%s)", pct(r.Lost), which, st.call(l.Caller, l.Callee), r.causeWords(l))}
}

func (r Result) likely(st style) section {
	s := section{label: "likely", headings: []string{"Brings back:", "Flag"}}
	for _, l := range r.Likely {
		s.text = "renamed, but not surely; if so, refresh this package with the flag (pgorefresh explain says why it was refused)"
		s.add(span{yellow, pct(r.share(l.Weight))}, span{plain, st.quote("-rename " + ShellWord(l.Old+"="+l.New))})
	}
	return s
}

// details returns what a terminal shows only with -v.
func (r Result) details(st style) []section {
	losses := section{label: "losses", headings: []string{"Share:", "Call", "Cause"}, minor: true, listed: true}
	toolchain := section{label: "toolchain", headings: []string{"Share:", "Lost call within Go's own code", "Cause"}, minor: true, listed: true}
	for _, l := range r.Losses {
		cause, list := r.causeWords(l), &losses
		if l.Toolchain {
			list = &toolchain
		}
		if l.Harmless {
			cause += "; no profile could optimize it"
		}
		list.add(cells(pct(r.share(l.Weight)), st.call(l.Caller, l.Callee), cause)...)
	}
	withheld := section{label: "withheld", headings: []string{"Share:", "Call", "Reason"}, minor: true, listed: true}
	for _, w := range r.Withheld {
		withheld.add(cells(pct(r.share(w.Weight)), st.site(w.Site), reasonWords(bridge.LeftReason(w.Reason)))...)
	}
	modules := section{label: "modules", headings: []string{"Share:", "Matched before:", "After:", "Module"}, minor: true, listed: true}
	for _, m := range r.Modules {
		modules.add(cells(pct(r.share(m.Hot.Checked())), pct(m.Before), pct(m.After), st.quote(m.Path))...)
	}
	renamed := section{label: "renamed", headings: []string{"Quality", "Reason", "Function"}, minor: true, listed: true}
	for _, x := range r.Renames {
		from, to := x.Old, x.New
		if !st.fullNames {
			from, to = shortPair(from, to)
		}
		renamed.add(qualitySpan(x.Quality), span{plain, string(x.Reason)}, span{plain, st.quote(from) + " => " + st.quote(to)})
	}
	undecoded := section{label: "undecoded", minor: true}
	if r.Undecoded > 0 {
		undecoded.text = plural(r.Undecoded, "machine instruction")
	}
	// If nothing matched before the refresh, the whole result rests on the old code, and so that is always named.
	oldCode := section{label: "old code", text: r.sources(st), minor: r.Before > 0 || r.After == 0}
	return []section{
		losses, toolchain, withheld, {label: "inferred", text: r.inferred(), minor: true}, oldCode,
		modules, renamed, undecoded, {label: "size", text: fileSizeWords(r.Size), minor: true},
	}
}

func (st style) site(s bridge.Site) string {
	return fmt.Sprintf("%s %+d -> %s", st.name(s.Caller), s.Offset, st.name(s.Callee))
}

// sources says where the profiled code was found.
func (r Result) sources(st style) string {
	const brief = 3
	var list []string
	for i, s := range r.Sources {
		if i == brief && !st.fullNames {
			return fmt.Sprintf("%s, %d more", strings.Join(list, ", "), len(r.Sources)-brief)
		}
		list = append(list, fmt.Sprintf("%s (%s)", sourceWords(s.Kind, s.Name, st), plural(s.Functions, "function")))
	}
	return strings.Join(list, ", ")
}

// inferred describes the weight that was added without being measured.
func (r Result) inferred() string {
	var list []string
	if r.Inferred.Flow > 0 {
		list = append(list, fmt.Sprintf("weight %d by -guess", r.Inferred.Flow))
	}
	if r.Inferred.Nested > 0 {
		list = append(list, fmt.Sprintf("weight %d by -nested", r.Inferred.Nested))
	}
	if list == nil {
		return ""
	}
	return strings.Join(list, " and ") + ", not measured and in no percentage"
}

// losses returns the losses that the user can do something about, and then those of the toolchain.
func (r Result) losses() []bridge.Loss {
	isOwn := func(l bridge.Loss) bool { return !l.Toolchain }
	isToolchains := func(l bridge.Loss) bool { return l.Toolchain }
	return append(slices.DeleteFunc(slices.Clone(r.Losses), isToolchains), slices.DeleteFunc(slices.Clone(r.Losses), isOwn)...)
}

// isOwnBody reports whether a lost call leads from a function to the one that has its body today.
func (r Result) isOwnBody(l bridge.Loss) bool {
	return slices.ContainsFunc(r.Renames, func(x bridge.Rename) bool { return x.Old == linkname.Key(l.Caller) && x.New == linkname.Key(l.Callee) })
}

func (r Result) causeWords(l bridge.Loss) string {
	if r.isOwnBody(l) {
		return "the caller's code has moved into the callee"
	}
	return causeMeanings[l.Cause].brief
}
