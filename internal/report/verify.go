package report

import (
	"fmt"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/verify"
)

// briefChanges is how many gains and how many losses are listed without -v.
const briefChanges = 10

// briefFrames is how many of the frames that grew are listed without -v.
const briefFrames = 5

const (
	framesTitle  = "Stack frames that grew"
	unreadFrames = "not compared: only Go executables for amd64 and arm64 can be read"
)

func (p Printer) verification(v *verify.Result) {
	if !v.Off {
		p.note("current", countWords(v.Current))
	}
	p.note("refreshed", countWords(v.Refreshed))
	switch {
	case len(v.Gained)+len(v.Lost) == 0 && v.Off:
		p.note("compiler", "the profile causes no such optimization")
	case len(v.Gained)+len(v.Lost) == 0:
		p.note("compiler", "a refresh changes none of them")
	case v.Off: // A build without PGO has nothing to lose.
		p.changes("gains", green, v.Gained)
	default:
		p.changes("gains", green, v.Gained)
		p.changes("loses", red, v.Lost)
	}
	if v.Size != nil {
		p.note("size", sizeWords(v))
		p.frames(v)
	}
}

// documentNotes returns the notes of a page or a Markdown summary, followed by
// those on the builds of verify.
func (r Result) documentNotes(quote quoter) []note {
	v := r.Verify
	notes := r.notes(quote)
	if v == nil {
		return notes
	}
	counts := countWords(v.Current) + " with the current profile, " + countWords(v.Refreshed) + " with the refreshed one"
	if v.Off {
		counts = countWords(v.Refreshed) + " with the refreshed profile"
	}
	notes = append(notes, note{"Compiler", counts})
	if v.Size != nil {
		notes = append(notes, note{"Executable", sizeWords(v)})
	}
	if v.FramesUnread {
		notes = append(notes, note{"Stack frames", unreadFrames})
	}
	return notes
}

// sizeWords gives the sizes of the two executables, which must have been built.
func sizeWords(v *verify.Result) string {
	baseline := "with the current profile"
	if v.Off {
		baseline = "without PGO"
	}
	change := percent(v.Size.Growth(), v.Size.Before)
	return fmt.Sprintf("%d bytes %s, %d refreshed (%+.2f%%)", v.Size.Before, baseline, v.Size.After, change)
}

func (p Printer) frames(v *verify.Result) {
	if v.FramesUnread {
		p.note("frames", unreadFrames)
		return
	}
	if len(v.Frames) == 0 {
		p.note("frames", "none grew")
		return
	}
	p.field("frames", yellow.of("%s grew", plural(len(v.Frames), "stack frame")), dim.of(", in bytes:"))
	var rows [][]span
	for _, f := range first(v.Frames, p.limit(briefFrames, len(v.Frames))) {
		rows = append(rows, []span{
			yellow.of("%+d", f.Growth()), plain.of("%d", f.Before), dim.of("->"), plain.of("%d", f.After), {plain, p.name(f.Function)},
		})
	}
	p.table("", "rrlrl", rows)
	if more := len(v.Frames) - len(rows); more > 0 {
		p.field("", dim.of("and %d more (-v lists them)", more))
	}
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
