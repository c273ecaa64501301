package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pgorefresh/pgorefresh/internal/dev/timing"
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
