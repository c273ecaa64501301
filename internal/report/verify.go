package report

import (
	"fmt"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/verify"
)

// briefChanges is how many gains and how many losses are listed without -v.
const briefChanges = 10

func (p Printer) verification(v *verify.Result) {
	for _, side := range []struct {
		label  string
		counts verify.Counts
	}{{"current", v.Current}, {"refreshed", v.Refreshed}} {
		p.note(side.label, countWords(side.counts))
	}
	if len(v.Gained)+len(v.Lost) == 0 {
		p.note("compiler", "a refresh changes none of them")
		return
	}
	p.changes("gains", green, v.Gained)
	p.changes("loses", red, v.Lost)
}

func countWords(c verify.Counts) string {
	return plural(c.Inlinings, "PGO inlining") + " and " + plural(c.Devirtualizations, "devirtualization")
}

func (p Printer) changes(label string, c color, list []verify.Change) {
	if len(list) == 0 {
		p.note(label, "none")
		return
	}
	p.field(label, span{c, plural(len(list), "optimization")}, dim.of(", by weight:"))
	var rows [][]span
	for _, x := range first(list, p.limit(briefChanges, len(list))) {
		at := place(x.File, x.Line)
		if p.Verbose {
			at = fmt.Sprintf("%s:%d", x.File, x.Line)
		}
		rows = append(rows, []span{c.of("%d", x.Weight), {plain, x.Kind}, {plain, at}, {plain, changeWords(x, p.name)}})
	}
	p.table("", "rlll", rows)
	if more := len(list) - len(rows); more > 0 {
		p.field("", dim.of("and %d more (-v lists them)", more))
	}
}

func changeWords(x verify.Change, name func(string) string) string {
	return strings.TrimSpace(name(x.Caller) + " -> " + name(x.Callee))
}
