package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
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
	fmt.Fprintln(w, "Sizes are of the executables, against the fresh profile's.")
	return nil
}

func (e *evaluation) measureTime(ctx context.Context, p pair) (timeRow, error) {
	out, _, err := e.refresh(ctx, p)
	if err != nil {
		return timeRow{}, err
	}
	lab, err := timing.NewLab(ctx, timing.Options{
		Workload:   workload.Spec{Go: gotool.Command{Dir: p.file("new")}, Args: []string{"-for", jobTime.String()}},
		Limit:      time.Minute,
		SameOutput: true,
	})
	if err != nil {
		return timeRow{}, err
	}
	defer lab.Close() //nolint:errcheck // nothing is lost with its files

	const off, stale, fresh, refreshed = 0, 1, 2, 3
	builds, sizes := make([]*workload.Build, 4), make([]float64, 4)
	if builds[off], err = lab.Build(ctx, "without PGO", nil); err != nil {
		return timeRow{}, err
	}
	for i, file := range map[int]string{stale: p.stale, fresh: p.file("fresh.pprof"), refreshed: out} {
		if builds[i], sizes[i], err = buildWith(ctx, lab, file); err != nil {
			return timeRow{}, err
		}
	}
	race, err := lab.Race(ctx, builds, func(round int) bool { return round < e.rounds })
	if err != nil {
		return timeRow{}, err
	}
	saved := func(build int) timing.Saving { return timing.Saved(race.Overall(off), race.Overall(build)) }
	return timeRow{
		name:          p.name,
		stale:         saved(stale),
		fresh:         saved(fresh),
		refreshed:     saved(refreshed),
		staleSize:     sizes[stale] / sizes[fresh],
		refreshedSize: sizes[refreshed] / sizes[fresh],
	}, nil
}

// jobTime is how long the four builds of a pair share a core in a round.
const jobTime = time.Second

// buildWith returns the build with the profile in a file, and the size of its executable.
func buildWith(ctx context.Context, lab *timing.Lab, file string) (*workload.Build, float64, error) {
	p, err := pgofile.Read(file)
	if err != nil {
		return nil, 0, err
	}
	build, err := lab.Build(ctx, "with "+file, p)
	if err != nil {
		return nil, 0, err
	}
	size, err := lab.Size(ctx, build)
	return build, float64(size), err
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
	mean.stale = meanSaving(stale)
	mean.fresh = meanSaving(fresh)
	mean.refreshed = meanSaving(refreshed)
	return mean
}

func (r timeRow) print(w io.Writer) {
	saving := func(s timing.Saving) string { return fmt.Sprintf("%.1f ± %.1f", s.Percent, s.Margin) }
	size := func(multiple float64) string { return fmt.Sprintf("%+.1f%%", 100*(multiple-1)) }
	multiple := "-"
	if x, ok := ratio(r.refreshed, r.fresh); ok {
		multiple = fmt.Sprintf("%.2f", x)
	}
	fmt.Fprintf(w, timeFormat, r.name, saving(r.stale), saving(r.fresh), saving(r.refreshed), multiple, size(r.staleSize), size(r.refreshedSize))
}
