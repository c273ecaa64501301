package report

import "strings"

// A document is a report before it has a form. The terminal, Markdown and HTML each render its parts.
type document struct {
	title    string // the package or the file
	headline string
	sections []section

	outcome span   // what has become of the file, or the verdict of a check
	failed  bool   // a check has failed
	next    string // what to do now
	warning string // what to do about a trouble
}

// A section is a phrase, a table or both. One with neither is left out.
type section struct {
	label string // a word or two, in lower case; empty if it goes on from the section before
	text  string
	color color // of the text

	headings []string // one that ends in a colon is aligned to the right
	rows     [][]span
	brief    int    // how many rows a terminal shows without -v; 0 for all
	footer   string // tells a terminal's reader of the rows that are left out

	minor  bool // a terminal shows it only with -v, and Markdown folds its table
	listed bool // the HTML page leaves it out, since it shows the same in a list of its own
}

func (s *section) add(cells ...span) { s.rows = append(s.rows, cells) }

// cells returns texts as spans without a colour.
func cells(texts ...string) []span {
	row := make([]span, len(texts))
	for i, text := range texts {
		row[i].text = text
	}
	return row
}

// columns returns the section's headings, and whether each is aligned to the right.
func (s section) columns() (names []string, right []bool) {
	for _, heading := range s.headings {
		name, isRight := strings.CutSuffix(heading, ":")
		names, right = append(names, name), append(right, isRight)
	}
	return names, right
}

// A style says how a form of report shows names and paths, which come from the user's files.
type style struct {
	quote     func(string) string // marks up a name or a path
	fullNames bool
	warnings  bool // the report includes them; a terminal gets them on standard error instead
}

var plainStyle = style{quote: unquoted, warnings: true}

func unquoted(s string) string { return s }

// name shows a function's link name.
func (st style) name(function string) string {
	if !st.fullNames {
		function = short(function)
	}
	return st.quote(function)
}

// command shows a command within a sentence: as code in Markdown, and otherwise in quotes.
func (st style) command(line string) string {
	if marked := st.quote(line); marked != line {
		return marked
	}
	return `"` + line + `"`
}

func (st style) call(caller, callee string) string { return st.name(caller) + " -> " + st.name(callee) }

// sentence capitalizes a phrase. That must not start with a name or a path.
func sentence(phrase string) string {
	first := min(1, len(phrase))
	return strings.ToUpper(phrase[:first]) + phrase[first:]
}

// status is the outcome as a sentence for a page.
func (d document) status() string {
	if d.failed {
		return "Check failed: " + d.outcome.text
	}
	return "Result: " + d.outcome.text
}
