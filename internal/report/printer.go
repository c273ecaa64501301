package report

import (
	"cmp"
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
	// Spans that are harmless alone may meet to form a command.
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

// table prints rows in columns under a label. Each letter of align puts a
// column to the left or the right.
func (p Printer) table(label, align string, rows [][]span) {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(Plain(cell.text)))
		}
	}
	for _, row := range rows {
		var spans []span
		for i, cell := range row {
			pad := span{plain, strings.Repeat(" ", widths[i]-utf8.RuneCountInString(Plain(cell.text)))}
			if align[i] == 'r' {
				cell, pad = pad, cell
			}
			spans = append(spans, cell, pad, span{plain, "  "})
		}
		p.field(label, spans...)
		label = ""
	}
}

func (p Printer) name(function string) string { return p.style().name(function) }

func (p Printer) style() style { return style{quote: unquoted, fullNames: p.Verbose} }

func (p Printer) note(label, text string) {
	if text != "" {
		p.field(label, span{plain, text})
	}
}

// document prints a report in a few lines.
func (p Printer) document(d document) {
	p.line(bold.of("%s: ", d.title), span{plain, d.headline})
	for _, s := range d.sections {
		if !s.isEmpty() && (p.Verbose || !s.minor) {
			p.section(s)
		}
	}
	for _, last := range []span{d.outcome, {plain, d.next}, {yellow, d.warning}} {
		if last.text != "" {
			p.line(last)
		}
	}
}

func (p Printer) section(s section) {
	if s.text != "" {
		p.field(s.label, span{s.color, s.text})
		s.label = ""
	}
	if len(s.rows) == 0 {
		return
	}
	names, align := s.columns()
	headings := cells(names...)
	for i := range headings {
		headings[i].color = dim
	}
	shown := first(s.rows, p.limit(cmp.Or(s.brief, len(s.rows)), len(s.rows)))
	p.table(s.label, align, append([][]span{headings}, shown...))
	if more := len(s.rows) - len(shown); more > 0 {
		p.field("", dim.of("and %d more (-v lists them)", more))
	}
}

// limit returns how many entries of a list to show.
func (p Printer) limit(brief, all int) int {
	if p.Verbose {
		return all
	}
	return min(brief, all)
}
