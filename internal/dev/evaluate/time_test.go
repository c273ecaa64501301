package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
)

func TestTimeRows(t *testing.T) {
	saving := func(percent, margin float64) timing.Saving { return timing.Saving{Percent: percent, Margin: margin} }
	rows := []timeRow{
		{"clear", saving(1, 0.6), saving(7, 0.6), saving(14, 0.6), 0.5, 1.21},
		{"unclear", saving(-3, 0.8), saving(0.6, 0.8), saving(-2.6, 0.8), 0.5, 1},
	}
	var got strings.Builder
	for _, r := range append(rows, meanTimeRow(rows)) {
		r.print(&got)
	}
	const want = `| clear      |   1.0 ± 0.6 |   7.0 ± 0.6 |  14.0 ± 0.6 |              2.00 |     -50.0% |         +21.0% |
| unclear    |  -3.0 ± 0.8 |   0.6 ± 0.8 |  -2.6 ± 0.8 |                 - |     -50.0% |          +0.0% |
| mean       |  -1.0 ± 0.5 |   3.8 ± 0.5 |   5.7 ± 0.5 |              1.50 |     -50.0% |         +10.0% |
`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestMeanSaving(t *testing.T) {
	got := meanSaving([]timing.Saving{{Percent: -2, Margin: 3}, {Percent: 8, Margin: 4}})
	if want := (timing.Saving{Percent: 3, Margin: 2.5}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRatio(t *testing.T) {
	s := timing.Saving{Percent: 6, Margin: 1}
	if got, ok := ratio(s, timing.Saving{Percent: 4, Margin: 1}); !ok || got != 1.5 {
		t.Errorf("got %v, %v, want 1.5", got, ok)
	}
	for _, other := range []timing.Saving{{}, {Percent: 0.5, Margin: 1}, {Percent: -3, Margin: 1}} {
		if got, ok := ratio(s, other); ok {
			t.Errorf("the ratio to %+v is %v, want none", other, got)
		}
	}
}
