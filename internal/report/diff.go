package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/diff"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// A FileDiff is the result of the diff command for one profile, with its wording. It is also the JSON form.
type FileDiff diff.Files

// fileSizeWords describes a change of at least a tenth and a kilobyte, and returns "" for any other.
func fileSizeWords(s *store.FileSize) string {
	const kilobyte = 1000
	if s == nil {
		return ""
	}
	growth := s.After - s.Before
	kilobytes := func(bytes int64) string { return fmt.Sprintf("%.1f KB", float64(bytes)/kilobyte) }
	if change := max(growth, -growth); s.Before == 0 || s.After == 0 || change < kilobyte || 10*change < s.Before {
		return ""
	}
	return fmt.Sprintf("the file goes from %s to %s (%+.0f%%)", kilobytes(s.Before), kilobytes(s.After), percent(growth, s.Before))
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

// callWords says where a call was and where it is, given the function that it is listed under.
func callWords(function string, c diff.ChangedCall, name func(string) string) string {
	at := func(p *diff.Place) string {
		words := fmt.Sprintf("%+d -> %s", p.Offset, name(p.Callee))
		if p.Caller != function {
			words = name(p.Caller) + " " + words
		}
		return words
	}
	words := at(cmp.Or(c.New, c.Old))
	switch {
	case c.Kind == diff.Moved:
		words += fmt.Sprintf(", from %+d", c.Old.Offset)
	case c.Kind == diff.Renamed && name(c.Old.Caller) == name(c.New.Caller) && name(c.Old.Callee) == name(c.New.Callee):
		words += fmt.Sprintf(", from %s %+d -> %s", c.Old.Caller, c.Old.Offset, c.Old.Callee)
	case c.Kind == diff.Renamed:
		words += ", from " + at(c.Old)
	}
	return words
}

// notes returns the changes that are not of calls.
func (d FileDiff) notes(quote quoter) []note {
	var notes []note
	switch {
	case d.Size.Before == 0 && d.Size.After > 0:
		notes = append(notes, note{"file", "added"})
	case d.Size.Before > 0 && d.Size.After == 0:
		return []note{{"file", "deleted"}}
	}
	for _, r := range d.Recordings {
		change := fmt.Sprintf("from %s to %s of the weight", pct(r.OldShare), pct(r.Share))
		if r.OldShare == 0 {
			change = "added, with " + pct(r.Share) + " of the weight"
		} else if r.Share == 0 {
			change = "dropped, which had " + pct(r.OldShare) + " of the weight"
		}
		notes = append(notes, note{"recording", fmt.Sprintf("%s of %s, %s: %s", quote(r.ID), dateWords(r.Time), plural(r.Samples, "sample"), change)})
	}
	var settings []string
	for _, s := range d.Settings {
		settings = append(settings, fmt.Sprintf("%s %s (was %s)", quote(string(s.Name)), quote(cmp.Or(s.New, "unset")), quote(cmp.Or(s.Old, "unset"))))
	}
	notes = append(notes, note{"settings", strings.Join(settings, ", ")}, note{"size", fileSizeWords(&d.Size)})
	if n := d.Inferred; n != (diff.InferredCalls{}) {
		notes = append(notes, note{"inferred", fmt.Sprintf("%s moved, %d added, %d removed", plural(n.Moved, "call"), n.Added, n.Removed)})
	}
	return slices.DeleteFunc(notes, func(n note) bool { return n.Text == "" })
}

// What a diff shows without -v.
const (
	briefFunctions = 10
	briefCalls     = 4 // of each
)

// briefly returns the heaviest of a function's changes. Lost calls need attention, so they get room first.
func briefly(calls []diff.ChangedCall) []diff.ChangedCall {
	calls = slices.Clone(calls)
	for i := len(calls) - 1; i >= 0 && len(calls) > briefCalls; i-- {
		if calls[i].Kind != diff.Lost {
			calls = slices.Delete(calls, i, i+1)
		}
	}
	return first(calls, briefCalls)
}

// Diff prints how a profile has changed.
func (p Printer) Diff(d FileDiff) {
	p.line(bold.of("%s => %s: ", d.Old, d.New), span{plain, d.totals()})
	for _, n := range d.notes(unquoted) {
		p.note(n.Label, n.Text)
	}
	shown := first(d.Functions, p.limit(briefFunctions, len(d.Functions)))
	for _, f := range shown {
		p.line(bold.of("%s", p.name(f.Name)), dim.of("  %s", pct(f.Share)))
		calls := f.Calls
		if !p.Verbose {
			calls = briefly(calls)
		}
		for _, c := range calls {
			p.line(kindColors[c.Kind].of("  %-9s", c.Kind), plain.of("%6s  %s", pct(c.Share), callWords(f.Name, c, p.name)))
		}
		if more := len(f.Calls) - len(calls); more > 0 {
			p.line(dim.of("  and %d more", more))
		}
	}
	if more := len(d.Functions) - len(shown); more > 0 {
		p.line(dim.of("and %s (-v lists everything)", plural(more, "more function")))
	}
}

// DiffMarkdown writes how profiles have changed, for a pull request.
func DiffMarkdown(w io.Writer, diffs []FileDiff) error {
	var m markdown
	for _, d := range diffs {
		m.paragraph("### pgorefresh: %s", code(d.New))
		m.paragraph("Against %s, %s.", code(d.Old), d.totals())
		for _, n := range d.notes(code) {
			m.paragraph("%s: %s.", sentence(n.Label), n.Text)
		}
		var rows [][]string
		for _, f := range d.Functions {
			name := code(short(f.Name))
			for _, c := range briefly(f.Calls) {
				rows = append(rows, []string{name, string(c.Kind), pct(c.Share), code(callWords(f.Name, c, short))})
				name = ""
			}
			if more := len(f.Calls) - briefCalls; more > 0 {
				rows = append(rows, []string{"", "", "", fmt.Sprintf("and %d more", more)})
			}
		}
		if rows != nil {
			m.table([]string{"Function", "Change", "Weight:", "Line and callee"}, rows, markdownRows)
		}
	}
	_, err := io.WriteString(w, m.String())
	return err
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
