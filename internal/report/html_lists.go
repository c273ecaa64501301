package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pgorefresh/pgorefresh/bridge"
)

// This file makes the lists of the page's overview.

// overviewRows is how many items of a list are shown. The others unfold.
const overviewRows = 6

// A list is one of the overview's lists.
type list struct {
	Title, Class, None string
	Items, More        []item
}

type item struct {
	Figure, Text, Remark string
	Function             string // the ID of the row that it opens, if any
	Loss, Call           int    // the number of the loss or the planned call that is then marked, from 1
}

func (l *list) add(it item) {
	if len(l.Items) < overviewRows {
		l.Items = append(l.Items, it)
	} else {
		l.More = append(l.More, it)
	}
}

// Folded returns the list of the items that unfold.
func (l list) Folded() list { return list{Class: l.Class, Items: l.More} }

func overviewLists(x *functionIndex) []list {
	lists := []list{carriedList(x), lostList(x, "Lost: calls with no place in today's code", false)}
	if toolchain := lostList(x, "Lost in the toolchain: its own calls, and those that the compiler inserts", true); toolchain.Items != nil {
		lists = append(lists, toolchain)
	}
	inferred := list{Title: "Inferred: calls that the plan adds, by the estimated CPU time that they save", Class: "guessed", None: "No call is inferred."}
	withheld := list{Title: "Withheld: hot calls that the plan leaves alone, by what they would save", Class: "quiet", None: "No call is withheld."}
	for i, c := range x.plan {
		it := item{Figure: estimate(c.Benefit), Text: short(c.Host()), Function: x.ids[x.byToday[c.Host()]], Call: i + 1}
		it.Remark = fmt.Sprintf("calls %s (%s)", chainWords(c, plainStyle), decisionWords(c))
		if isInferred(c) {
			inferred.add(it)
		} else if isWithheld(c) {
			withheld.add(it)
		}
	}
	return append(lists, inferred, withheld)
}

func isInferred(c bridge.PlannedCall) bool { return c.Inferred && c.Decision != bridge.Left }

func isWithheld(c bridge.PlannedCall) bool { return c.Withheld && !c.Inferred }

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
		l.add(it)
	}
	return l
}

// lostList lists the losses of the toolchain, or the others.
func lostList(x *functionIndex, title string, toolchain bool) list {
	l := list{Title: title, Class: "unmatched", None: "No hot call is lost."}
	for i, loss := range x.losses {
		remark := fmt.Sprintf("called %s (%s)", short(loss.Callee), x.causeWords(loss))
		if x.isOwnBody(loss) {
			remark = fmt.Sprintf("its body is now %s, and the way there was not found", short(loss.Callee))
		}
		if loss.Toolchain == toolchain {
			l.add(item{Figure: pct(x.share(loss.Weight)), Text: short(loss.Caller), Remark: remark, Function: x.holders[lossSite(loss)], Loss: i + 1})
		}
	}
	return l
}
