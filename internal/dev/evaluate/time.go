package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
)

// The builds of a program, by the profile that each is compiled with.
const (
	withoutPGO = iota
	withStale
	withFresh
	withRefreshed
	builds
)

// A timeRow holds the figures of one program, or their mean.
type timeRow struct {
	name    string
	saved   [builds]timing.Saving // against the build without PGO
	size    [builds]float64       // of the executable, in bytes
	compile [builds]float64       // the CPU seconds of "go build" with an empty cache
	refresh float64               // the CPU seconds of pgorefresh
}

func (e *evaluation) compareTimes(ctx context.Context, pairs []pair, w io.Writer) error {
	fmt.Fprint(w, tableHead("Program", "Outdated", "New", "Refreshed", "Size", "Build", "Refresh"))
	rows, err := measureAll(ctx, pairs, w, e.timeProgram)
	if err != nil {
		return err
	}
	mean := meanRow(rows)
	fmt.Fprint(w, mean)
	if e.chart == "" {
		return nil
	}
	return os.WriteFile(e.chart, drawChart(rows, mean), 0o666)
}

// refreshRuns is how often a refresh is timed for the median. A build takes long enough to average out the noise by itself.
const refreshRuns = 3

func (e *evaluation) timeProgram(ctx context.Context, p pair) (row timeRow, err error) {
	// The program's builds start from an empty cache, which then spares the race from compiling them again.
	cache := filepath.Join(e.scratch, "cache")
	if err := errors.Join(os.RemoveAll(cache), os.Setenv("GOCACHE", cache)); err != nil {
		return row, err
	}
	files := [builds]string{withoutPGO: "off", withStale: p.stale, withFresh: p.file("fresh.pprof")}
	refreshes := make([]time.Duration, refreshRuns)
	for i := range refreshes {
		if files[withRefreshed], refreshes[i], err = e.refresh(ctx, p); err != nil {
			return row, err
		}
	}
	slices.Sort(refreshes)
	row.name, row.refresh = p.name, refreshes[refreshRuns/2].Seconds()
	for i, file := range files {
		if row.compile[i], row.size[i], err = e.build(ctx, p, file); err != nil {
			return row, err
		}
	}
	race, err := e.race(ctx, p, files)
	if err != nil {
		return row, err
	}
	for i := range builds {
		row.saved[i] = timing.Saved(race.Overall(withoutPGO), race.Overall(i))
	}
	return row, nil
}

// build compiles a program with a value of -pgo. It returns the CPU seconds that this took, and the executable's size.
func (e *evaluation) build(ctx context.Context, p pair, pgo string) (seconds, size float64, err error) {
	out := filepath.Join(e.scratch, "program")
	took, err := execute(exec.CommandContext(ctx, "go", "build", "-C", p.today, "-buildvcs=false", "-pgo="+pgo, "-o", out))
	if err != nil {
		return 0, 0, err
	}
	info, err := os.Stat(out)
	if err != nil {
		return 0, 0, err
	}
	return took.Seconds(), float64(info.Size()), nil
}

// coreShare is how long each build has the core in a round. With less, a server's start-up hides part of the saving.
const coreShare = 600 * time.Millisecond

// race runs the builds of a program side by side on one core, even if it could use several.
func (e *evaluation) race(ctx context.Context, p pair, files [builds]string) (race timing.Race, err error) {
	args := []string{"-for", (builds * coreShare).String()}
	if p.name == compilerPair {
		if args, err = compilerArgs(ctx, e.scratch); err != nil {
			return race, err
		}
	}
	lab, err := timing.NewLab(ctx, timing.Options{
		Workload: workload.Spec{Go: gotool.Command{Dir: p.today}, Args: args},
		Limit:    time.Minute, Alternate: new(false), SameOutput: true,
	})
	if err != nil {
		return race, err
	}
	defer func() { err = errors.Join(err, lab.Close()) }()
	entrants := make([]*workload.Build, builds)
	for i, file := range files {
		var with *profile.Profile
		if i != withoutPGO {
			if with, err = pgofile.Read(file); err != nil {
				return race, err
			}
		}
		if entrants[i], err = lab.Build(ctx, "with -pgo="+file, with); err != nil {
			return race, err
		}
	}
	return lab.Race(ctx, entrants, func(round int) bool { return round < e.rounds })
}

// meanRow averages the rows. The margin of a mean saving covers the errors of the measurements, and does
// not say what other programs would save. Sizes and costs are only shown as ratios, so their means are geometric.
func meanRow(rows []timeRow) timeRow {
	n := float64(len(rows))
	mean := timeRow{name: "Mean", refresh: 1, size: [builds]float64{1, 1, 1, 1}, compile: [builds]float64{1, 1, 1, 1}}
	for _, r := range rows {
		mean.refresh *= math.Pow(r.refresh, 1/n)
		for i := range builds {
			mean.saved[i].Percent += r.saved[i].Percent / n
			mean.saved[i].Margin = math.Hypot(mean.saved[i].Margin, r.saved[i].Margin/n)
			mean.size[i] *= math.Pow(r.size[i], 1/n)
			mean.compile[i] *= math.Pow(r.compile[i], 1/n)
		}
	}
	return mean
}

// String gives the size and the build time with the refreshed profile, and in parentheses with the fresh one.
func (r timeRow) String() string {
	saved := func(build int) string {
		return fmt.Sprintf("%.1f ±%.1f", r.saved[build].Percent, r.saved[build].Margin)
	}
	growth := func(format string, of [builds]float64) string {
		return fmt.Sprintf(format, 100*(of[withRefreshed]/of[withoutPGO]-1), 100*(of[withFresh]/of[withoutPGO]-1))
	}
	cost := fmt.Sprintf("%.2f s, %.1f%%", r.refresh, 100*r.refresh/r.compile[withRefreshed])
	return tableRow(r.name, saved(withStale), saved(withFresh), saved(withRefreshed),
		growth("%+.1f%% (%+.1f%%)", r.size), growth("%+.0f%% (%+.0f%%)", r.compile), cost)
}
