package main

import (
	"cmp"
	"time"
)

// defaultBenchBudget gives a small program a margin of under one percent.
const defaultBenchBudget = 2 * time.Minute

// bench measures the CPU time that the current and the refreshed profile save.
func (c *command) bench() error {
	return c.oneTarget(func(t target) error {
		inputs, err := c.read(t)
		if err != nil {
			return err
		}
		refreshed, result, err := c.merge(t, inputs)
		if err != nil {
			return err
		}
		current, err := sum(inputs)
		if err != nil {
			return err
		}
		budget := cmp.Or(c.budget, defaultBenchBudget)
		lab, err := c.newLab(t, refreshed, budget)
		if err != nil {
			return c.withWayOut(err)
		}
		defer lab.Close() //nolint:errcheck // nothing is lost with its files
		comparison, err := lab.Compare(c.ctx, current, refreshed, budget)
		if err != nil {
			return c.withWayOut(err)
		}
		result.SetBench(comparison)
		return c.print(result, false)
	})
}
