package main

import (
	"cmp"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// defaultBenchBudget gives a small program a margin of under one percent.
const defaultBenchBudget = 2 * time.Minute

// bench measures the CPU time that the current and the refreshed profile save.
func (c *command) bench() error {
	return c.oneTarget(func(t target, req store.Request) error {
		r, err := store.Preview(c.ctx, req)
		if err != nil {
			return err
		}
		current, err := r.Current()
		if err != nil {
			return err
		}
		recorded, err := r.AsTaken()
		if err != nil {
			return err
		}
		budget := cmp.Or(c.budget, defaultBenchBudget)
		lab, err := c.newLab(t, r, budget)
		if err != nil {
			return c.withWayOut(err)
		}
		defer lab.Close() //nolint:errcheck // nothing is lost with its files
		comparison, err := lab.Compare(c.ctx, timing.Profiles{Current: current, Refreshed: r.Refreshed, Recorded: recorded}, budget)
		if err != nil {
			return c.withWayOut(err)
		}
		return c.summarize(report.Result{Result: r, Builds: comparison.Builds, Bench: comparison})
	})
}
