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
	bridge.InlineLimited: "inline what pays",
	bridge.InlineFlat:    "inline without nesting",
	bridge.InlineNone:    "withhold its hot calls",
}

func choiceWords(c bridge.Choice) string {
	return cmp.Or(choiceMeanings[c], "a choice of a later release")
}

// briefTuned is how many tuned functions are named without -v.
const briefTuned = 3

// tuned lists the functions that have a choice.
func (r Result) tuned(st style) section {
	s := section{label: "tuned", headings: []string{"Function", "Choice"}, brief: briefTuned}
	for _, t := range r.Tuned {
		s.add(cells(st.name(t.Function), choiceWords(t.Choice))...)
	}
	return s
}

// retune names the tuned functions whose choices may no longer be right.
func (r Result) retune(st style) section {
	var causes []string
	for _, t := range r.Tuned {
		switch {
		case t.Gone:
			causes = append(causes, st.name(t.Function)+" is gone")
		case t.Changed:
			causes = append(causes, st.name(t.Function)+" changed much since tuning")
		}
	}
	if causes == nil {
		return section{}
	}
	return section{label: "retune", text: fmt.Sprintf("%s; run %s again, or %s", strings.Join(causes, ", "), st.quote("pgorefresh tune"), st.quote("pgorefresh tune -clear"))}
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

func tuneSections(t *tune.Tuning, st style) []section {
	if t == nil {
		return nil
	}
	changed := section{label: "changed", headings: []string{"Function", "From", "To"}}
	for _, c := range t.Changes {
		changed.add(cells(st.name(c.Function), choiceWords(c.From), choiceWords(c.To))...)
	}
	return []section{{label: "tried", text: searchWords(t)}, changed, {label: "result", text: gainWords(t), color: cmp.Or(direction(t.Saving).color, bold)}}
}
