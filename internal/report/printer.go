package report

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/pgorefresh/pgorefresh/match"
)

// A Printer writes reports as lines of text.
type Printer struct {
	W       io.Writer
	Color   bool // use ANSI colours
	Verbose bool // list everything, under full names
}

// A color is the parameter of an ANSI "select graphic rendition" sequence.
type color string

const (
	plain  color = ""
	bold   color = "1"
	dim    color = "2"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
	cyan   color = "36"
)

var qualityColors = [...]color{match.Precise: green, match.Adjusted: cyan, match.Guessed: yellow, match.Unmatched: red, match.Unchecked: dim}

// A span is text in one colour. All text is printed through spans, which escape it.
type span struct {
	color color
	text  string
}

func (c color) of(format string, args ...any) span { return span{c, fmt.Sprintf(format, args...)} }

func qualitySpan(q match.Quality) span { return span{qualityColors[q], q.String()} }

func (p Printer) render(s span) string {
	if text := Plain(s.text); !p.Color || s.color == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s.color) + "m" + Plain(s.text) + "\x1b[0m"
}

func (p Printer) line(spans ...span) {
	var b strings.Builder
	for _, s := range spans {
		b.WriteString(p.render(s))
	}
	// Two spans can form a CI runner's command together, as "#" and "#[" do, so the line is escaped once more.
	text := b.String()
	if !p.Color {
		text = Plain(text)
	}
	fmt.Fprintln(p.W, strings.TrimRight(text, " "))
}

// field prints an indented line with a label in the margin.
func (p Printer) field(label string, spans ...span) {
	p.line(append([]span{dim.of("  %-10s", label)}, spans...)...)
}

// table prints the rows of a section in columns, under its headings.
func (p Printer) table(s section) {
	names, right := s.columns()
	rows := [][]span{cells(names...)}
	for i := range names {
		rows[0][i].color = dim
	}
	rows = append(rows, s.rows...)
	width := func(cell span) int { return utf8.RuneCountInString(Plain(cell.text)) }
	widths := make([]int, len(names))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range rows {
		var spans []span
		for i, cell := range row {
			pad := span{plain, strings.Repeat(" ", widths[i]-width(cell))}
			if right[i] {
				cell, pad = pad, cell
			}
			spans = append(spans, cell, pad, span{plain, "  "})
		}
		p.field(s.label, spans...)
		s.label = ""
	}
}

func (p Printer) style() style { return style{quote: unquoted, fullNames: p.Verbose} }

// document prints a report in a few lines.
func (p Printer) document(d document) {
	p.line(bold.of("%s: ", d.title), span{plain, d.headline})
	p.sections(d.sections...)
	for _, last := range []span{d.outcome, {plain, d.next}, {yellow, d.warning}} {
		if last.text != "" {
			p.line(last)
		}
	}
}

func (p Printer) sections(list ...section) {
	for _, s := range list {
		if s.minor && !p.Verbose {
			continue
		}
		if s.text != "" {
			p.field(s.label, span{s.color, s.text})
			s.label = ""
		}
		if more := len(s.rows) - s.brief; s.brief > 0 && more > 0 && !p.Verbose {
			s.rows, s.footer = s.rows[:s.brief], fmt.Sprintf("and %d more (-v lists them)", more)
		}
		if s.rows != nil || s.footer != "" {
			p.table(s)
		}
		if s.footer != "" {
			p.field("", span{dim, s.footer})
		}
	}
}
