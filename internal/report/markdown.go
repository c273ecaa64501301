package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/pgorefresh/pgorefresh/internal/verify"
)

// Rows of a Markdown table. They keep a package's summary well within the
// 65,536 characters of a GitHub comment.
const (
	markdownLosses = 10
	markdownRows   = 25
)

// Markdown writes a summary for a pull request, in GitHub's dialect.
func Markdown(w io.Writer, results []Result) error {
	var m markdown
	for _, r := range results {
		m.result(r)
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
	// How a code span takes these varies between dialects; how a reference does, does not.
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

func (m *markdown) paragraph(format string, args ...any) { fmt.Fprintf(m, format+"\n\n", args...) }

// table writes at most limit rows. A heading that ends in a colon is aligned to the right.
func (m *markdown) table(headings []string, rows [][]string, limit int) {
	var names, rules []string
	for _, heading := range headings {
		name, _ := strings.CutSuffix(heading, ":")
		names, rules = append(names, name), append(rules, "---"+heading[len(name):])
	}
	for _, row := range append([][]string{names, rules}, first(rows, limit)...) {
		fmt.Fprintf(m, "| %s |\n", strings.Join(row, " | "))
	}
	m.WriteString("\n")
	if more := len(rows) - limit; more > 0 {
		m.paragraph("And %d more; `-v` lists them in the terminal.", more)
	}
}

// folded writes a table that the reader opens, if it has rows.
func (m *markdown) folded(title string, headings []string, rows [][]string) {
	if len(rows) > 0 {
		m.paragraph("<details><summary>%s (%d)</summary>", title, len(rows))
		m.table(headings, rows, markdownRows)
		m.paragraph("</details>")
	}
}

func (m *markdown) result(r Result) {
	m.paragraph("### pgorefresh: %s", code(r.title()))
	if r.empty() {
		m.paragraph("%s.", sentence(noSamples))
		return
	}
	if before, after := r.tenses(); r.fitChanges() {
		m.paragraph("**%s** of the hot weight %s, **%s** %s. %s.", pct(r.Before), before, pct(r.After), after, r.status(code))
	} else {
		m.paragraph("**%s** of the hot weight fits. %s.", pct(r.After), r.status(code))
	}
	if advice := r.advice(); advice != "" {
		m.paragraph("> [!WARNING]\n> %s.", sentence(advice))
	}
	if r.Bench != nil {
		m.bench(r.Bench)
	}
	if r.Check != nil {
		m.check(r)
	}
	var rows [][]string
	for _, s := range byQuality(r.Hot) {
		rows = append(rows, []string{s.Quality.String(), s.Figure, qualityMeanings[s.Quality]})
	}
	m.table([]string{"Quality", "Hot weight:", "Meaning"}, rows, markdownRows)
	for _, n := range r.documentNotes(code) {
		m.paragraph("%s: %s.", n.Label, n.Text)
	}
	m.lists(r)
}

func (m *markdown) lists(r Result) {
	var losses, modules, renames [][]string
	for _, l := range r.losses() {
		losses = append(losses, []string{pct(r.share(l.Weight)), code(short(l.Caller)), code(short(l.Callee)), causeWords(l.Cause)})
	}
	if losses != nil {
		m.paragraph("**Heaviest losses**")
		m.table([]string{"Hot weight:", "Caller", "Callee", "Cause"}, losses, markdownLosses)
	}
	for _, x := range r.Modules {
		modules = append(modules, []string{code(x.Path), pct(r.share(x.Hot.Checked())), pct(x.Before), pct(x.After)})
	}
	m.folded("Modules", []string{"Module", "Hot weight:", "Fits before:", "Fits after:"}, modules)
	for _, x := range r.Renames {
		from, to := shortPair(x.Old, x.New)
		renames = append(renames, []string{code(from), code(to), string(x.Reason), x.Quality.String(), fmt.Sprint(x.Weight)})
	}
	m.folded("Renames and moves", []string{"Recorded as", "Today", "Reason", "Quality", "Weight:"}, renames)
	var withheld [][]string
	for _, w := range r.Withheld {
		withheld = append(withheld, []string{fmt.Sprint(w.Weight), code(short(w.Caller)), fmt.Sprintf("%+d", w.Offset), code(short(w.Callee)), withheldMeanings[w.Reason]})
	}
	m.folded("Withheld calls", []string{"Weight:", "Caller", "Line:", "Callee", "Reason"}, withheld)
	m.recordings(r)
	if v := r.Verify; v != nil {
		m.changes("Optimizations gained", v.Gained)
		m.changes("Optimizations lost", v.Lost)
		m.frames(v.Frames)
	}
}

func (m *markdown) frames(list []verify.Frame) {
	var rows [][]string
	for _, f := range list {
		rows = append(rows, []string{fmt.Sprintf("%+d", f.Growth()), fmt.Sprint(f.Before), fmt.Sprint(f.After), code(short(f.Function))})
	}
	m.folded(framesTitle, []string{"Growth:", "Bytes before:", "Bytes after:", "Function"}, rows)
}

func (m *markdown) changes(title string, list []verify.Change) {
	var rows [][]string
	for _, x := range list {
		rows = append(rows, []string{fmt.Sprint(x.Weight), x.Kind, code(place(x.File, x.Line)), code(changeWords(x, short))})
	}
	m.folded(title, []string{"Weight:", "Kind", "Where", "Call"}, rows)
}
