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
	functions []bridge.Function
	ids       []string // what stands for each in the page's address

	losses     []bridge.Loss       // as they are listed
	lossNumber map[bridge.Site]int // from 1, by [bridge.Call.Lost]
	holders    map[bridge.Site]int // the function with most of each loss

	byToday map[string]int          // the first function with each of today's names
	planned map[string][]plannedRow // by today's name of the caller
}

func newFunctionIndex(r Result) *functionIndex {
	x := &functionIndex{
		functions:  r.Functions,
		losses:     r.losses(),
		lossNumber: map[bridge.Site]int{},
		holders:    map[bridge.Site]int{},
		byToday:    map[string]int{},
		planned:    plannedRows(r),
	}
	for i, loss := range x.losses {
		x.lossNumber[lossSite(loss)] = i + 1
	}
	namesakes := map[string]int{} // Each recording lists its own functions.
	heaviest := map[bridge.Site]int64{}
	for i, f := range r.Functions {
		id := printable(f.Name)
		namesakes[id]++
		if n := namesakes[id]; n > 1 {
			id += fmt.Sprint("~", n)
		}
		x.ids = append(x.ids, id)
		if _, ok := x.byToday[todayName(f)]; !ok {
			x.byToday[todayName(f)] = i
		}
		for _, c := range f.Calls {
			if most, ok := heaviest[c.Lost]; !ok || c.Weight > most {
				heaviest[c.Lost], x.holders[c.Lost] = c.Weight, i
			}
		}
	}
	return x
}

func lossSite(l bridge.Loss) bridge.Site { return bridge.Site{Caller: l.Caller, Callee: l.Callee} }

// todayName returns the name that a function has in the refreshed profile.
func todayName(f bridge.Function) string {
	if f.Match != nil {
		return f.Match.Name
	}
	return f.Name
}

// holderID returns the ID of a function that has a call which counts towards a loss, or "".
func (x *functionIndex) holderID(l bridge.Loss) string {
	if i, ok := x.holders[lossSite(l)]; ok {
		return x.ids[i]
	}
	return ""
}

// caller returns the index of the function that makes a call today, if that was sampled.
func (x *functionIndex) caller(call bridge.Site) (int, bool) {
	i, ok := x.byToday[linkname.Key(call.Caller)]
	return i, ok
}

// callerID returns the ID of the function that makes a call today, or "" if that was not sampled.
func (x *functionIndex) callerID(call bridge.Site) string {
	if i, ok := x.caller(call); ok {
		return x.ids[i]
	}
	return ""
}

// callerWeight returns the weight of all the sampled calls of the function that makes a call today.
func (x *functionIndex) callerWeight(call bridge.Site) int64 {
	if i, ok := x.caller(call); ok {
		return x.functions[i].Weight.Checked()
	}
	return 0
}

// A plannedRow is a call of today's code that is inferred or withheld.
type plannedRow struct {
	Line   string `json:"line"`
	Callee string `json:"callee"`
	Weight int64  `json:"weight"`
	What   string `json:"what"`

	withheld bool
}

func plannedRows(r Result) map[string][]plannedRow {
	rows := map[string][]plannedRow{}
	add := func(call bridge.Site, row plannedRow) {
		row.Callee = printable(short(call.Callee))
		caller := linkname.Key(call.Caller)
		rows[caller] = append(rows[caller], row)
	}
	for _, c := range r.Withheld {
		add(c.Site, plannedRow{Line: fmt.Sprintf("%+d", c.Offset), Weight: c.Weight, What: "withheld: " + withheldMeanings[c.Reason], withheld: true})
	}
	for _, c := range r.InferredCalls {
		row := plannedRow{Weight: c.Weight, What: "inferred: " + inferredWords(c)}
		if !c.Nested { // The offset of a nested key is no line of its caller.
			row.Line = fmt.Sprintf("%+d", c.Offset)
		}
		add(c.Site, row)
	}
	return rows
}

// A functionRow is a row of the table of functions.
type functionRow struct {
	ID       string        `json:"id"`
	Name     string        `json:"name"`
	Today    string        `json:"today,omitempty"` // if it differs
	Search   string        `json:"search"`          // full names
	Quality  match.Quality `json:"quality"`
	Reason   match.Reason  `json:"reason,omitempty"`
	Samples  int64         `json:"samples"`
	Weight   int64         `json:"weight"`
	Carried  int64         `json:"carried"`
	Lost     int64         `json:"lost"`
	Guessed  bool          `json:"guessed,omitempty"` // It has such calls.
	Inferred bool          `json:"inferred,omitempty"`
	Withheld bool          `json:"withheld,omitempty"`
}

func (x *functionIndex) row(i int) functionRow {
	f := x.functions[i]
	name, today, search := short(f.Name), "", spellings(f.Name)
	if renamed(f) {
		name, today = shortPair(f.Name, f.Match.Name)
		search = append(search, spellings(f.Match.Name)...)
	}
	planned := x.planned[todayName(f)]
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
		Inferred: slices.ContainsFunc(planned, func(p plannedRow) bool { return !p.withheld }),
		Withheld: slices.ContainsFunc(planned, func(p plannedRow) bool { return p.withheld }),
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
	Offset  int           `json:"offset"`
	Callee  string        `json:"callee"`
	Samples int64         `json:"samples"`
	Weight  int64         `json:"weight"`
	Quality match.Quality `json:"quality"`
	To      string        `json:"to"`
	Loss    int           `json:"loss,omitempty"` // the number of the loss that it counts towards
}

func (x *functionIndex) detail(i int) functionDetail {
	f := x.functions[i]
	d := functionDetail{Facts: facts(f), Losses: map[int]string{}, Planned: x.planned[todayName(f)], Old: newPane(f.Old), New: newPane(f.New)}
	for _, c := range f.Calls {
		row := callRow{
			Offset:  c.Offset,
			Callee:  printable(short(c.Callee)),
			Samples: c.Samples,
			Weight:  c.Weight,
			Quality: c.Quality,
			To:      printable(destination(f, c, short)),
			Loss:    x.lossNumber[c.Lost],
		}
		if row.Loss > 0 {
			loss := x.losses[row.Loss-1]
			row.To += " (" + causeWords(loss.Cause) + ")"
			words := fmt.Sprintf("The call from %s to %s is lost: %s.", short(loss.Caller), short(loss.Callee), causeMeanings[loss.Cause])
			if c.Callee != loss.Callee {
				words += " The marked calls now go through it."
			}
			d.Losses[row.Loss] = printable(words)
		}
		d.Calls = append(d.Calls, row)
	}
	return d
}

// facts returns the evidence for a function's match, as labels and texts.
func facts(f bridge.Function) (list [][2]string) {
	fact := func(label, text string) { list = append(list, [2]string{label, printable(text)}) }
	fact("Recorded as", f.Name)
	if renamed(f) {
		fact("Today", f.Match.Name)
	}
	fact("Quality", f.Quality.String()+": "+verdict(f))
	if f.Match != nil {
		fact("Evidence", evidence(f.Match))
	}
	if f.RunnerUp != nil {
		fact("Runner-up", f.RunnerUp.Name+", "+evidence(f.RunnerUp))
	}
	if f.TiedWith != nil {
		fact("Tied with", f.TiedWith.Name+", "+evidence(f.TiedWith))
	}
	if label, text := ruling(f); text != "" {
		fact(sentence(label), text)
	}
	if f.Source != "" {
		fact("Old code", sourceWords(f.Source, "", unquoted))
	}
	return list
}
