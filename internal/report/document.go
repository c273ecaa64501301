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
	brief    int // how many rows a terminal shows without -v; 0 for all

	minor  bool // a terminal shows it only with -v, and Markdown folds its table
	listed bool // the page has a list of its own for it
}

func (s section) isEmpty() bool { return s.text == "" && len(s.rows) == 0 }

func (s *section) add(cells ...span) { s.rows = append(s.rows, cells) }

// cells returns texts as spans without a colour.
func cells(texts ...string) []span {
	row := make([]span, len(texts))
	for i, text := range texts {
		row[i].text = text
	}
	return row
}

// columns returns the section's headings, and a letter for the alignment of each: l or r.
func (s section) columns() (names []string, align string) {
	for _, heading := range s.headings {
		name, right := strings.CutSuffix(heading, ":")
		if names = append(names, name); right {
			align += "r"
		} else {
			align += "l"
		}
	}
	return names, align
}

// A style says how a form shows the parts of a phrase that are not ours.
type style struct {
	quote     func(string) string // marks up a name or a path
	fullNames bool
	warnings  bool // the form has them; a terminal has shown them on standard error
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

// command shows a command within a sentence. Where nothing else marks it, quotes do.
func (st style) command(line string) string {
	if marked := st.quote(line); marked != line {
		return marked
	}
	return `"` + line + `"`
}

func (st style) call(caller, callee string) string { return st.name(caller) + " -> " + st.name(callee) }

// sentence capitalizes a phrase that starts with a word of ours.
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
