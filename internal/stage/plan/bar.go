package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
	"github.com/pgorefresh/pgorefresh/match"
)

// bar lists the hot calls of barred functions as withheld. The draft itself hides
// those functions, by writing them under names that the compiler does not know.
func bar(_ context.Context, d draft.Draft) draft.Draft {
	barred := d.Carried.Bars.Today
	if len(barred) == 0 {
		return d
	}
	var withheld []recording.Withheld
	for e, weight := range d.Measured().Weights().Hot() {
		if barred[linkname.Key(e.Callee)] && d.Measured()[e][match.Unmatched] == 0 {
			withheld = append(withheld, recording.Withheld{Caller: e.Caller, Offset: e.Offset, Callee: e.Callee, Reason: recording.Barred, Weight: weight})
		}
	}
	return withholdCalls(d, withheld)
}

// withholdCalls returns d with more withheld calls.
func withholdCalls(d draft.Draft, calls []recording.Withheld) draft.Draft {
	d.Withheld = slices.SortedFunc(slices.Values(slices.Concat(d.Withheld, calls)), func(a, b recording.Withheld) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), compareCalls(a.Edge(), b.Edge()))
	})
	return d
}
