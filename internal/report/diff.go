package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/diff"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// A FileDiff is the result of the diff command for one profile, with its wording. It is also the JSON form.
type FileDiff diff.Files

// fileSizeWords describes a change of size by at least 10% and 1 KB, and returns "" for any other.
func fileSizeWords(s *store.FileSize) string {
	const kilobyte = 1000
	if s == nil || s.Before == 0 || s.After == 0 || max(s.After-s.Before, s.Before-s.After) < max(kilobyte, s.Before/10) {
		return ""
	}
	return fmt.Sprintf("the file goes from %.1f KB to %.1f KB (%+.0f%%)", float64(s.Before)/kilobyte, float64(s.After)/kilobyte, percent(s.After-s.Before, s.Before))
}

var kindColors = map[diff.Kind]color{diff.Hot: green, diff.Moved: cyan, diff.Renamed: cyan, diff.Cold: yellow, diff.Withheld: yellow, diff.Lost: red}

// totals counts the changed calls of each kind.
func (d FileDiff) totals() string {
	counts, shares := map[diff.Kind]int{}, map[diff.Kind]float64{}
	for _, f := range d.Functions {
		for _, c := range f.Calls {
			counts[c.Kind]++
			shares[c.Kind] += c.Share
		}
	}
	var list []string
	for _, kind := range []diff.Kind{diff.Moved, diff.Renamed, diff.Hot, diff.Cold, diff.Withheld, diff.Lost} {
		if counts[kind] > 0 {
			list = append(list, fmt.Sprintf("%d %s (%s)", counts[kind], kind, pct(shares[kind])))
		}
	}
	switch {
	case d.Empty():
		return "no hot call, recording or setting differs"
	case list == nil:
		return "the same measured calls are hot"
	}
	return "calls by their share of the weight: " + strings.Join(list, ", ")
}

// Diff prints how a profile has changed.
func (p Printer) Diff(d FileDiff) { p.document(d.document(p.style())) }

func (d FileDiff) document(st style) document {
	doc := document{title: st.quote(d.Old) + " => " + st.quote(d.New), headline: d.totals()}
	if d.Size.Before > 0 && d.Size.After == 0 {
		doc.headline = "the file is deleted, so the compiler optimizes nothing by it"
		return doc
	}
	if o := d.Optimized; o != nil && !d.Empty() {
		doc.sections = append(gainSections(*o), section{label: "profile", text: doc.headline})
		doc.headline = "the compiler will now inline or devirtualize " + changeWords(*o)
	}
	if d.Unplanned {
		doc.sections = []section{{label: "profile", text: doc.headline}}
		doc.headline, doc.next = "a plain recording replaces the refreshed profile, so the plan for inlining is lost", "next: run pgorefresh and commit the result"
	}
	doc.sections = slices.Concat(doc.sections, d.otherChanges(st), []section{d.calls("yours", true, st), d.calls("others", false, st)})
	return doc
}

// otherChanges returns the changes that are not of measured calls.
func (d FileDiff) otherChanges(st style) []section {
	var list []section
	if d.Size.Before == 0 && d.Size.After > 0 {
		list = append(list, section{label: "file", text: "added"})
	}
	for _, r := range d.Recordings {
		change := fmt.Sprintf("from %s to %s of the weight", pct(r.OldShare), pct(r.Share))
		if r.OldShare == 0 {
			change = "added, with " + pct(r.Share) + " of the weight"
		} else if r.Share == 0 {
			change = "dropped, which had " + pct(r.OldShare) + " of the weight"
		}
		list = append(list, section{label: "recording", text: fmt.Sprintf("%s of %s, %s: %s", st.quote(r.ID), dateWords(r.Time), plural(r.Samples, "sample"), change)})
	}
	var settings []string
	for _, s := range d.Settings {
		settings = append(settings, fmt.Sprintf("%s %s (was %s)", st.quote(string(s.Name)), st.quote(cmp.Or(s.New, "unset")), st.quote(cmp.Or(s.Old, "unset"))))
	}
	list = append(list, section{label: "settings", text: strings.Join(settings, ", ")}, section{label: "size", text: fileSizeWords(&d.Size)})
	if n := d.Inferred; n != (diff.InferredCalls{}) {
		list = append(list, section{label: "inferred", text: fmt.Sprintf("%s moved, %d added, %d removed", plural(n.Moved, "call"), n.Added, n.Removed), minor: d.Optimized != nil && d.Functions != nil})
	}
	return list
}

// briefCalls is how many of the changed calls in the user's module, and how many of the others, are shown without -v.
const briefCalls = 10

// calls lists the changed calls in the user's own module, or the others. The heaviest come first.
func (d FileDiff) calls(label string, own bool, st style) section {
	var calls []diff.ChangedCall
	for _, f := range d.Functions {
		if f.Own == own {
			calls = append(calls, f.Calls...)
		}
	}
	slices.SortStableFunc(calls, func(a, b diff.ChangedCall) int { return cmp.Compare(b.Share, a.Share) })
	s := section{label: label, headings: []string{"Change", "Share:", "Call"}, brief: briefCalls}
	for _, c := range calls {
		s.add(span{kindColors[c.Kind], string(c.Kind)}, span{plain, pct(c.Share)}, span{plain, callWords(c, st)})
	}
	return s
}

// callWords says where a call is and where it was.
func callWords(c diff.ChangedCall, st style) string {
	words := st.site(bridge.Site(*cmp.Or(c.New, c.Old)))
	switch c.Kind {
	case diff.Moved:
		words += fmt.Sprintf(", from %+d", c.Old.Offset)
	case diff.Renamed:
		// Short names may hide the difference.
		st.fullNames = st.fullNames || st.call(c.Old.Caller, c.Old.Callee) == st.call(c.New.Caller, c.New.Callee)
		words += ", from " + st.site(bridge.Site(*c.Old))
	}
	return words
}

// Show writes a profile as text in which a small change of the profile changes few lines.
// Each line stands alone, since a diff shows few lines around it.
func Show(w io.Writer, c diff.Content) error {
	var text strings.Builder
	line := func(format string, args ...any) { text.WriteString(Plain(fmt.Sprintf(format, args...)) + "\n") }
	for _, name := range slices.Sorted(maps.Keys(c.Settings)) {
		line("setting %s %s", name, c.Settings[name])
	}
	for _, r := range c.Recordings {
		line("recording %s %s, %s, %s of the weight", r.ID, dateWords(r.Time), plural(r.Samples, "sample"), pct(r.Share))
	}
	if len(c.Calls) == 0 {
		line("no calls")
	}
	for _, call := range c.Calls {
		offset, state := fmt.Sprintf("%+d", call.Offset), "cold"
		switch {
		case call.Parked:
			offset, state = "?", "lost"
		case call.Withheld != "":
			state = fmt.Sprintf("withheld (%s)", call.Withheld)
		case call.Hot:
			state = "hot"
		}
		if call.Inferred != "" {
			state += fmt.Sprintf(", inferred (%s)", call.Inferred)
		}
		line("%s %s -> %s: %d, %s", call.Caller, offset, call.Callee, call.Weight, state)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
