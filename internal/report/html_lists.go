package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/check"
	"github.com/pgorefresh/pgorefresh/internal/verify"
)

// This file makes the lists of the page's overview.

// How many items of a list are shown. The others unfold.
const (
	overviewRows    = 6
	overviewChanges = 15
)

// A list is one of the overview's lists.
type list struct {
	Title, Class, None string
	Items, More        []item
}

type item struct {
	Figure, Text, Remark string
	Function             string // the ID of the row that it opens, if any
	Loss                 int    // the number of the loss that is then marked, from 1
}

func (l *list) add(shown int, it item) {
	if len(l.Items) < shown {
		l.Items = append(l.Items, it)
	} else {
		l.More = append(l.More, it)
	}
}

// Folded returns the list of the items that unfold.
func (l list) Folded() list { return list{Class: l.Class, Items: l.More} }

func overviewLists(r Result, functions *functionIndex) []list {
	lists := []list{carriedList(functions), lostList(r, functions)}
	if r.Check != nil && r.Check.Against != nil {
		lists = append(lists, missingList(r.Check.Against))
	}
	if v := r.Verify; v != nil {
		lists = append(lists, changeList("Optimizations gained", "adjusted", v.Gained), changeList("Optimizations lost", "unmatched", v.Lost))
		if v.Size != nil && !v.FramesUnread {
			lists = append(lists, frameList(v.Frames))
		}
	}
	if r.InferredCalls != nil || r.Withheld != nil {
		lists = append(lists, inferredList(r, functions), withheldList(r, functions))
	}
	return lists
}

func carried(f bridge.Function) int64 { return f.Weight.Adjusted + f.Weight.Guessed }

func carriedList(x *functionIndex) list {
	var order []int
	var total int64
	for i, f := range x.functions {
		total += f.Weight.Checked()
		if carried(f) > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(carried(x.functions[b]), carried(x.functions[a])) })
	l := list{Title: "Recovered: calls followed to their new place", Class: "adjusted", None: "No call has moved."}
	for _, i := range order {
		f := x.functions[i]
		it := item{Figure: pct(percent(carried(f), total)), Text: short(f.Name), Remark: "its calls moved or were renamed", Function: x.ids[i]}
		if renamed(f) {
			it.Text, it.Remark = shortPair(f.Name, f.Match.Name)
			it.Remark = "is now " + it.Remark
		}
		l.add(overviewRows, it)
	}
	return l
}

func lostList(r Result, x *functionIndex) list {
	l := list{Title: "Lost: calls with no place in today's code", Class: "unmatched", None: "No hot call is lost."}
	for i, loss := range x.losses {
		l.add(overviewRows, item{
			Figure:   pct(r.share(loss.Weight)),
			Text:     short(loss.Caller),
			Remark:   fmt.Sprintf("called %s (%s)", short(loss.Callee), causeWords(loss.Cause)),
			Function: x.holderID(loss),
			Loss:     i + 1,
		})
	}
	return l
}

func inferredList(r Result, x *functionIndex) list {
	l := list{Title: "Inferred: calls that were not measured, by weight", Class: "guessed", None: "No call is inferred."}
	calls := slices.Clone(r.InferredCalls)
	// Most have the least weight that is hot, so the heat of their callers decides.
	slices.SortStableFunc(calls, func(a, b bridge.InferredCall) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(x.callerWeight(b.Site), x.callerWeight(a.Site)))
	})
	for _, c := range calls {
		remark := fmt.Sprintf("calls %s at %+d (%s)", short(c.Callee), c.Offset, inferredWords(c))
		l.add(overviewRows, item{Figure: fmt.Sprint(c.Weight), Text: short(c.Caller), Remark: remark, Function: x.callerID(c.Site)})
	}
	return l
}

func inferredWords(c bridge.InferredCall) string {
	if c.Nested {
		return "a nested key, by -nested"
	}
	return "a likely call, by -guess"
}

func withheldList(r Result, x *functionIndex) list {
	l := list{Title: "Withheld: hot calls that are kept from being inlined", Class: "quiet", None: "No call is withheld."}
	for _, c := range r.Withheld {
		remark := fmt.Sprintf("calls %s at %+d (%s)", short(c.Callee), c.Offset, withheldMeanings[c.Reason])
		l.add(overviewRows, item{Figure: pct(r.share(c.Weight)), Text: short(c.Caller), Remark: remark, Function: x.callerID(c.Site)})
	}
	return l
}

func missingList(d *check.Drift) list {
	l := list{Title: "Missing: calls of the new sample that are not hot", Class: "guessed", None: "None."}
	for _, c := range d.Calls {
		remark := fmt.Sprintf("calls %s at %+d", short(c.Callee), c.Offset)
		l.add(overviewRows, item{Figure: pct(percent(c.Samples, d.Samples)), Text: short(c.Caller), Remark: remark})
	}
	return l
}

func frameList(frames []verify.Frame) list {
	l := list{Title: framesTitle, Class: "guessed", None: "None."}
	for _, f := range frames {
		remark := fmt.Sprintf("from %d to %d bytes", f.Before, f.After)
		l.add(overviewRows, item{Figure: fmt.Sprintf("%+d", f.Growth()), Text: short(f.Function), Remark: remark})
	}
	return l
}

func changeList(title, class string, changes []verify.Change) list {
	l := list{Title: title, Class: class, None: "None."}
	for _, x := range changes {
		l.add(overviewChanges, item{Figure: fmt.Sprint(x.Weight), Text: changeWords(x, short), Remark: x.Kind + " at " + place(x.File, x.Line)})
	}
	return l
}
