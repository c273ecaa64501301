package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/pgorefresh/pgorefresh/internal/dev/timing"
)

const timeFormat = "| %-10s | %11s | %11s | %11s | %17s | %10s | %14s |\n"

// A timeRow holds what each of a pair's profiles saves, and what it costs in size.
type timeRow struct {
	name                     string
	stale, fresh, refreshed  timing.Saving
	staleSize, refreshedSize float64 // as multiples of the size with the fresh profile
}

// compareTimes prints each row as it gets it. A pair that fails does not stop
// the others, but leaves the table without a mean.
func (e *evaluation) compareTimes(ctx context.Context, pairs []pair, w io.Writer) error {
	printHeader(w, timeFormat, "Pair", "Stale", "Fresh", "Refreshed", "Refreshed / fresh", "Stale size", "Refreshed size")
	var rows []timeRow
	var failures []error
	for _, p := range pairs {
		r, err := e.measureTime(ctx, p)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", p.name, err))
			continue
		}
		r.print(w)
		rows = append(rows, r)
	}
	if failures != nil {
		return errors.Join(failures...)
	}
	meanTimeRow(rows).print(w)
	fmt.Fprintf(w, "\nPercent of CPU time saved against a build without PGO, with the 95%% margin of %d rounds.\n", e.rounds)
	fmt.Fprintln(w, "Sizes are of stripped executables, against the fresh profile's.")
	return nil
}

func (e *evaluation) measureTime(ctx context.Context, p pair) (timeRow, error) {
	out, _, err := e.refresh(ctx, p)
	if err != nil {
		return timeRow{}, err
	}
	results, err := timing.Compare(ctx, p.file("new"), []string{p.stale, p.file("fresh.pprof"), out}, e.rounds)
	if err != nil {
		return timeRow{}, err
	}
	stale, fresh, refreshed := results[0], results[1], results[2]
	return timeRow{
		name:          p.name,
		stale:         stale.Saving,
		fresh:         fresh.Saving,
		refreshed:     refreshed.Saving,
		staleSize:     float64(stale.Size) / float64(fresh.Size),
		refreshedSize: float64(refreshed.Size) / float64(fresh.Size),
	}, nil
}

// meanTimeRow averages the rows. The sizes are ratios, so their mean is geometric.
func meanTimeRow(rows []timeRow) timeRow {
	mean := timeRow{name: "mean", staleSize: 1, refreshedSize: 1}
	share := 1 / float64(len(rows))
	var stale, fresh, refreshed []timing.Saving
	for _, r := range rows {
		stale = append(stale, r.stale)
		fresh = append(fresh, r.fresh)
		refreshed = append(refreshed, r.refreshed)
		mean.staleSize *= math.Pow(r.staleSize, share)
		mean.refreshedSize *= math.Pow(r.refreshedSize, share)
	}
	mean.stale = timing.Mean(stale)
	mean.fresh = timing.Mean(fresh)
	mean.refreshed = timing.Mean(refreshed)
	return mean
}

func (r timeRow) print(w io.Writer) {
	saving := func(s timing.Saving) string { return fmt.Sprintf("%.1f ± %.1f", s.Percent, s.Margin) }
	size := func(multiple float64) string { return fmt.Sprintf("%+.1f%%", 100*(multiple-1)) }
	ratio := "-"
	if x, ok := r.refreshed.Ratio(r.fresh); ok {
		ratio = fmt.Sprintf("%.2f", x)
	}
	fmt.Fprintf(w, timeFormat, r.name, saving(r.stale), saving(r.fresh), saving(r.refreshed), ratio, size(r.staleSize), size(r.refreshedSize))
}
