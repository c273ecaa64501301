package bridge

import (
	"cmp"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// losses adds up the lost edges of a profile between each two recorded functions.
// The harmless callees are those of [recording.Effect].
func losses(code *today.Code, lost edges.Weights, harmless []string, calls []recording.Call) []Loss {
	recorded := map[edges.Edge]edges.Edge{}
	for _, c := range calls {
		if c.Parked && c.Recorded != nil {
			recorded[c.Edge] = c.Recorded[len(c.Recorded)-1]
		}
	}
	merged, causes := edges.Weights{}, map[edges.Edge]Cause{}
	harmful := map[edges.Edge]bool{}
	for _, e := range lost.Sorted() {
		call := cmp.Or(recorded[e], e)
		call.Offset = 0
		merged[call] += lost[e]
		harmful[call] = harmful[call] || !slices.Contains(harmless, e.Callee)
		causes[call] = cmp.Or(causes[call], causeOf(code.Program(), e))
	}
	var list []Loss
	for _, e := range merged.Sorted() {
		toolchain := compiler.InRuntime(e.Callee) || (code.InStd(e.Caller) && code.InStd(e.Callee))
		list = append(list, Loss{Caller: e.Caller, Callee: e.Callee, Cause: causes[e], Weight: merged[e], Toolchain: toolchain, Harmless: !harmful[e]})
	}
	return list
}

// causeOf says why an edge, with the names that a refresh has given it, is lost.
func causeOf(program *ssacfg.Program, e edges.Edge) Cause {
	switch {
	case !mayExist(program, e.Caller):
		return CallerGone
	case !mayExist(program, e.Callee):
		return CalleeGone
	}
	return CallGone
}

// mayExist reports whether a program has a function, or for a closure the
// function around it. A function outside any Go package, such as one in C, is taken to exist.
func mayExist(program *ssacfg.Program, function string) bool {
	name := linkname.Parse(function)
	if !name.IsClosure() {
		return name.Package == "" || program.Func(name.Key()) != nil
	}
	return slices.ContainsFunc(name.Enclosing(), func(local string) bool {
		return program.Func(linkname.Escape(name.Package)+"."+local) != nil
	})
}
