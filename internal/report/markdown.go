package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// markdownRows is the most rows of a table. It keeps a package's summary well within the 65,536 characters of a GitHub comment.
const markdownRows = 25

var markdownStyle = style{quote: code, warnings: true}

// A Failure is a profile for which a command has no result.
type Failure struct{ Profile, Message string }

// Markdown writes a summary for a pull request, in GitHub's dialect.
func Markdown(w io.Writer, failures []Failure, results []Result, diffs []FileDiff) error {
	var m markdown
	for _, f := range failures {
		m.document(document{title: code(f.Profile), headline: "this one has failed", sections: []section{{label: "error", text: code(f.Message)}}})
	}
	for _, r := range results {
		m.document(r.document(markdownStyle))
	}
	for _, d := range diffs {
		m.document(d.document(markdownStyle))
	}
	_, err := io.WriteString(w, m.String())
	return err
}

type markdown struct{ strings.Builder }

// code returns text as code that is safe in a paragraph and in a table cell.
// Inside code, GitHub makes no links and notifies nobody.
func code(text string) string {
	text = Plain(text)
	if strings.TrimSpace(text) != "" && !strings.ContainsAny(text, "`|<") {
		return "`" + text + "`"
	}
	// Dialects of Markdown differ on those characters between backticks. All agree on HTML's character references.
	var b strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == ' ' {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "&#%d;", r)
		}
	}
	return "<code>" + b.String() + "</code>"
}

func (m *markdown) paragraph(text string) { m.WriteString(text + "\n\n") }

func (m *markdown) document(d document) {
	m.paragraph("### pgorefresh: " + d.title)
	m.paragraph("**" + sentence(d.headline) + ".**")
	if d.outcome.text != "" {
		m.paragraph(d.status() + ".")
	}
	if d.next != "" {
		m.paragraph(sentence(d.next) + ".")
	}
	if d.warning != "" {
		m.paragraph("> [!WARNING]\n> " + sentence(d.warning) + ".")
	}
	for _, s := range d.sections {
		switch {
		case s.text != "" && s.label == "":
			m.paragraph(sentence(s.text) + ".")
		case s.text != "":
			m.paragraph(sentence(s.label) + ": " + s.text + ".")
		case len(s.rows) > 0 && !s.minor:
			m.paragraph("**" + sentence(s.label) + "**")
		}
		if len(s.rows) > 0 && s.minor {
			m.paragraph(fmt.Sprintf("<details><summary>%s (%d)</summary>", sentence(s.label), len(s.rows)))
			m.table(s)
			m.paragraph("</details>")
		} else if len(s.rows) > 0 {
			m.table(s)
		}
	}
}

func (m *markdown) table(s section) {
	line := func(texts []string) { m.WriteString("| " + strings.Join(texts, " | ") + " |\n") }
	names, right := s.columns()
	line(names)
	for i := range names {
		if names[i] = "---"; right[i] {
			names[i] += ":"
		}
	}
	line(names)
	for _, row := range first(s.rows, markdownRows) {
		texts := make([]string, len(row))
		for i, cell := range row {
			if texts[i] = cell.text; cell.color == red && cell.text != "" {
				texts[i] = "**" + cell.text + "**"
			}
		}
		line(texts)
	}
	m.WriteString("\n")
	if more := len(s.rows) - markdownRows; more > 0 {
		m.paragraph(fmt.Sprintf("And %d more; `-v` lists them in the terminal.", more))
	}
}
