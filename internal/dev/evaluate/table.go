package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/dev/score"
)

// minGap is the least coverage that a stale profile must have lost for its
// recovery, which divides by that loss, to be more than noise.
const minGap = 0.01

const rowFormat = "| %-10s | %14s | %8s | %8s | %15s | %5s | %13s |\n"

// A row holds a pair's scores: of the stale profile, of the second fresh one
// and of the refreshed one.
type row struct {
	pair
	stale, fresh, got score.Score
}

func (r row) hasGap() bool { return r.fresh.Coverage-r.stale.Coverage > minGap }

func printHeader(w io.Writer, format string, titles ...any) {
	header := fmt.Sprintf(format, titles...)
	fmt.Fprint(w, header)
	for i, cell := range strings.Split(strings.Trim(header, "|\n"), "|") {
		align := ":"
		if i == 0 {
			align = "-"
		}
		fmt.Fprint(w, "|", strings.Repeat("-", len(cell)-1), align)
	}
	fmt.Fprintln(w, "|")
}

func (r row) print(w io.Writer) {
	share := func(x float64) string { return fmt.Sprintf("%.3f", x) }
	both := func(got, stale float64) string { return share(got) + " (" + share(stale) + ")" }
	recovery := "-"
	if r.hasGap() {
		recovery = share(r.got.Recovery)
	}
	fmt.Fprintf(w, rowFormat, r.name, share(r.stale.Coverage), share(r.got.Coverage), recovery,
		both(r.got.Overlap, r.stale.Overlap), fmt.Sprintf("%.2f", r.got.Size), both(r.got.Rest, r.stale.Rest))
}

func printMean(w io.Writer, rows []row) {
	var names []string
	sum := 0.0
	for _, r := range rows {
		if r.hasSource && r.hasGap() {
			names = append(names, r.name)
			sum += r.got.Recovery
		}
	}
	if len(names) > 0 {
		fmt.Fprintf(w, "\nMean recovery: %.3f (%s)\n", sum/float64(len(names)), strings.Join(names, ", "))
	}
}
