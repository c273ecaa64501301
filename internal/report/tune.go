package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/measure/tune"
)

// This file shows the choices that a profile holds, and the result of the tune command.

var choiceMeanings = map[bridge.Choice]string{
	bridge.InlineUsual:   "inline as usual",
	bridge.InlineFull:    "inline fully",
	bridge.InlineLimited: "inline within the limits",
	bridge.InlineFlat:    "inline without nesting",
	bridge.InlineNone:    "withhold its hot calls",
}

func choiceWords(c bridge.Choice) string {
	return cmp.Or(choiceMeanings[c], "a choice of a later release")
}

// briefTuned is how many tuned functions are named without -v.
const briefTuned = 3

// tuned names up to limit tuned functions, with their choices.
func (r Result) tuned(limit int, name func(string) string) string {
	var list []string
	for _, t := range first(r.Tuned, limit) {
		list = append(list, fmt.Sprintf("%s (%s)", name(t.Function), choiceWords(t.Choice)))
	}
	if more := len(r.Tuned) - len(list); more > 0 {
		list = append(list, fmt.Sprintf("%d more", more))
	}
	return strings.Join(list, ", ")
}

// retune names the tuned functions whose choices may no longer be right.
func (r Result) retune(quote quoter) string {
	var causes []string
	for _, t := range r.Tuned {
		switch {
		case t.Gone:
			causes = append(causes, quote(short(t.Function))+" is gone")
		case t.Changed:
			causes = append(causes, quote(short(t.Function))+" changed much since tuning")
		}
	}
	if causes == nil {
		return ""
	}
	return fmt.Sprintf("%s; run %s again, or %s", strings.Join(causes, ", "), quote("pgorefresh tune"), quote("pgorefresh tune -clear"))
}

// searchWords says what a search tried.
func searchWords(t *tune.Tuning) string {
	if t.Trials == 0 {
		return ""
	}
	return fmt.Sprintf("%s with other choices for %s, in %s %s", plural(t.Trials, "build"), plural(t.Functions, "function"), plural(t.Rounds, "round"), turnsWords(t.Alternating))
}

// gainWords says what a search found.
func gainWords(t *tune.Tuning) string {
	switch {
	case t.Functions == 0:
		return "there is nothing to tune: no choice would change what is inlined into a hot function"
	case t.Trials == 0:
		return "the search ended before any choice was measured; give it a larger -budget"
	case t.Changes == nil:
		return "no other choice was confirmed to be faster"
	}
	return fmt.Sprintf("tuning saves %s of the refreshed build's CPU time, confirmed in new rounds", savingWords(t.Saving))
}

func (p Printer) tune(t *tune.Tuning) {
	p.note("tried", searchWords(t))
	var rows [][]span
	for _, c := range t.Changes {
		rows = append(rows, []span{{plain, p.name(c.Function)}, plain.of("%s => %s", choiceWords(c.From), choiceWords(c.To))})
	}
	p.table("changed", "ll", rows)
	p.line(span{cmp.Or(savingColor(t.Saving), bold), gainWords(t)})
}

// tuneNotes returns the result of the tune command as notes of a page or a Markdown summary.
func tuneNotes(t *tune.Tuning, quote quoter) []note {
	notes := []note{{"Tuning", gainWords(t)}}
	if t.Trials > 0 {
		notes = append(notes, note{"Tried", searchWords(t)})
	}
	for _, c := range t.Changes {
		notes = append(notes, note{"Changed", fmt.Sprintf("%s, from \"%s\" to \"%s\"", quote(short(c.Function)), choiceWords(c.From), choiceWords(c.To))})
	}
	return notes
}
