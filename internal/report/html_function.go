package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
)

// This file makes the table of functions, and what opens from its rows, for the page's script. Their text is printable.

// A functionIndex relates the functions of a report to its losses and its planned calls.
type functionIndex struct {
	Result
	functions []bridge.Function
	ids       []string // of the functions, as the fragment of the page's URL names them

	losses     []bridge.Loss          // as they are listed
	lossNumber map[bridge.Site]int    // from 1, by [bridge.Call.Lost]
	holders    map[bridge.Site]string // the ID of the function that has most of each loss

	byToday map[string]int          // the first function with each of today's names
	plan    []bridge.PlannedCall    // as they are listed
	planned map[string][]plannedRow // by the function that is compiled
}

func newFunctionIndex(r Result) *functionIndex {
	x := &functionIndex{
		Result:     r,
		functions:  r.withHosts(),
		plan:       byBenefit(r.Plan, func(bridge.PlannedCall) bool { return true }),
		losses:     r.losses(),
		lossNumber: map[bridge.Site]int{},
		holders:    map[bridge.Site]string{},
		byToday:    map[string]int{},
		planned:    map[string][]plannedRow{},
	}
	for i, c := range x.plan {
		x.planned[c.Host()] = append(x.planned[c.Host()], plannedRow{
			Number: i + 1, Line: fmt.Sprintf("%+d", c.Chain[0].Offset), Chain: printable(chainWords(c, plainStyle)),
			Saves: estimate(c.Benefit), What: decisionWords(c), call: c,
		})
	}
	for i, loss := range x.losses {
		x.lossNumber[lossSite(loss)] = i + 1
	}
	namesakes := map[string]int{} // A name can recur, since each profiled build lists its own functions.
	heaviest := map[bridge.Site]int64{}
	for i, f := range x.functions {
		id := printable(f.Name)
		namesakes[id]++
		if n := namesakes[id]; n > 1 {
			id += fmt.Sprint("~", n)
		}
		x.ids = append(x.ids, id)
		if _, ok := x.byToday[f.TodayName()]; !ok {
			x.byToday[f.TodayName()] = i
		}
		for _, c := range f.Calls {
			if most, ok := heaviest[c.Lost]; !ok || c.Weight > most {
				heaviest[c.Lost], x.holders[c.Lost] = c.Weight, id
			}
		}
	}
	return x
}

func lossSite(l bridge.Loss) bridge.Site { return bridge.Site{Caller: l.Caller, Callee: l.Callee} }

// A plannedRow is a hot call of today's code, with its decision.
type plannedRow struct {
	Number int    `json:"number"` // from 1
	Line   string `json:"line"`
	Chain  string `json:"chain"`
	Saves  string `json:"saves"`
	What   string `json:"what"`

	call bridge.PlannedCall
}

// A functionRow is a row of the table of functions.
type functionRow struct {
	ID      string        `json:"id"`
	Name    string        `json:"name"`
	Today   string        `json:"today,omitempty"` // if it differs
	Search  string        `json:"search"`          // full names
	Quality match.Quality `json:"quality"`
	Reason  match.Reason  `json:"reason,omitempty"`
	Samples int64         `json:"samples"`
	Weight  int64         `json:"weight"`
	Carried int64         `json:"carried"`
	Lost    int64         `json:"lost"`

	// These say whether it has such calls.
	Guessed  bool `json:"guessed,omitempty"`
	Inferred bool `json:"inferred,omitempty"`
	Withheld bool `json:"withheld,omitempty"`
}

func (x *functionIndex) row(i int) functionRow {
	f := x.functions[i]
	name, today, search := short(f.Name), "", spellings(f.Name)
	if renamed(f) {
		name, today = shortPair(f.Name, f.Match.Name)
	} else if f.MovedInto != "" {
		today = "part of " + short(f.MovedInto)
	}
	if f.TodayName() != f.Name {
		search = append(search, spellings(f.TodayName())...)
	}
	planned := x.planned[f.TodayName()]
	return functionRow{
		ID:       x.ids[i],
		Name:     printable(name),
		Today:    printable(today),
		Search:   printable(strings.Join(search, " ")),
		Quality:  f.Quality,
		Reason:   f.Reason,
		Samples:  f.Samples,
		Weight:   f.Weight.Checked() + f.Weight.Unchecked,
		Carried:  carried(f),
		Lost:     f.Weight.Unmatched,
		Guessed:  f.Weight.Guessed > 0,
		Inferred: slices.ContainsFunc(planned, func(p plannedRow) bool { return isInferred(p.call) }),
		Withheld: slices.ContainsFunc(planned, func(p plannedRow) bool { return isWithheld(p.call) }),
	}
}

// spellings returns a link name, and the same with its import path as source writes it, if that differs.
func spellings(name string) []string {
	pkg := linkname.Package(name)
	if pkg == linkname.Escape(pkg) {
		return []string{name}
	}
	return []string{name, pkg + "." + linkname.Local(name)}
}

// A functionDetail is what opens from a row.
type functionDetail struct {
	Facts   [][2]string    `json:"facts"`
	Calls   []callRow      `json:"calls,omitempty"`
	Losses  map[int]string `json:"losses,omitempty"` // those of its calls in words, by their numbers
	Planned []plannedRow   `json:"planned,omitempty"`
	Old     *pane          `json:"old,omitempty"`
	New     *pane          `json:"new,omitempty"`
}

type callRow struct {
	bridge.Call
	To   string `json:"to"`             // its Path in words
	Loss int    `json:"loss,omitempty"` // the number of the loss that it counts towards
}

func (x *functionIndex) detail(i int) functionDetail {
	f := x.functions[i]
	d := functionDetail{Facts: facts(f), Losses: map[int]string{}, Planned: x.planned[f.TodayName()], Old: newPane(f.Old), New: newPane(f.New)}
	for _, c := range f.Calls {
		row := callRow{Call: c, To: printable(destination(f, c, short)), Loss: x.lossNumber[c.Lost]}
		row.Callee, row.Path = printable(short(c.Callee)), nil
		if row.Loss > 0 {
			loss := x.losses[row.Loss-1]
			row.To += " (" + x.causeWords(loss) + ")"
			d.Losses[row.Loss] = printable(x.lossWords(loss, f, c))
		}
		d.Calls = append(d.Calls, row)
	}
	return d
}

// lossWords explains a loss, given a function and a call of it that counts towards the loss.
func (x *functionIndex) lossWords(loss bridge.Loss, f bridge.Function, c bridge.Call) string {
	caller, callee := short(loss.Caller), short(loss.Callee)
	switch {
	case x.isOwnBody(loss):
		return fmt.Sprintf("The body of %s is now %s. Some callers still call %[1]s, and no call from there to %[2]s was found, so that step of the marked calls is lost.", caller, callee)
	case f.MovedInto != "" && loss.Cause == bridge.CallGone:
		return fmt.Sprintf("The body of %s is now part of %s, where no call was found that is clearly its call of %s.", caller, short(f.MovedInto), callee)
	}
	words := fmt.Sprintf("The call from %s to %s is lost: %s.", caller, callee, causeMeanings[loss.Cause].full)
	if c.Callee != loss.Callee {
		words += " The marked calls now go through it."
	}
	return words
}

// facts returns the evidence for a function's match, as labels and texts.
func facts(f bridge.Function) (list [][2]string) {
	fact := func(label, text string) { list = append(list, [2]string{sentence(label), printable(text)}) }
	fact("recorded as", f.Name)
	if renamed(f) {
		fact("today", f.Match.Name)
	}
	fact("quality", f.Quality.String()+": "+verdict(f))
	for _, s := range evidenceSections(f) {
		fact(s.label, s.text)
	}
	return list
}
