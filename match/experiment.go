package match

import (
	"slices"
	"strings"
)

// without lists the passes, rules and strategies to leave out, separated by commas. The
// evaluation command sets it with -ldflags=-X, to measure what each is worth. It is empty
// in every other build.
var without string

// parts returns the names of all that can be left out.
func parts() []string {
	names := []string{string(Receiver), doubting, becameGeneric, string(Exchanged), renumbering, behindAdapter, weighingBranches, tracing, dissolving}
	for _, p := range passes {
		names = append(names, string(p.reason))
	}
	for _, r := range rules {
		names = append(names, string(r.name))
	}
	for _, st := range stages {
		for _, s := range st.strategies {
			names = append(names, s.name)
		}
	}
	for _, s := range sharings {
		names = append(names, s.name)
	}
	for _, r := range reshapings {
		names = append(names, r.name)
	}
	return names
}

// checkLeftOut panics on a misspelled name in without, which would spoil the measurement.
func checkLeftOut() {
	for name := range strings.SplitSeq(without, ",") {
		if name != "" && !slices.Contains(parts(), name) {
			panic("match: no part is named " + name + "; these are: " + strings.Join(parts(), ", "))
		}
	}
}

// off reports whether a pass, a rule or a strategy is left out.
func off[Name ~string](name Name) bool {
	return without != "" && slices.Contains(strings.Split(without, ","), string(name))
}
