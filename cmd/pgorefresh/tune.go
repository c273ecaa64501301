package main

import (
	"cmp"
	"time"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
	"github.com/pgorefresh/pgorefresh/internal/measure/tune"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

const defaultTuneBudget = 10 * time.Minute

// tune searches for the choices of inlining that make the workload fastest, and stores those that it confirms.
func (c *command) tune() error {
	if c.clear {
		if c.benchmarks != "" || c.in != nil || c.budget != 0 || c.alternate != nil || c.programArgs != nil {
			return problem.Usagef("tune -clear runs nothing, so it takes no workload; clear first, and then tune")
		}
		c.opts.Choices = map[string]bridge.Choice{}
		return c.refresh()
	}
	deadline := time.Now().Add(cmp.Or(c.budget, defaultTuneBudget))
	return c.oneTarget(func(t target, req store.Request) error {
		r, found, err := tune.Job{
			Request:  req,
			NewLab:   func(r store.Result) (*timing.Lab, error) { return c.newLab(t, r, time.Until(deadline)) },
			Deadline: deadline,
			Progress: c.say,
		}.Run(c.ctx)
		if found == nil {
			return c.withWayOut(err)
		}
		return cmp.Or(c.summarize(report.Result{Result: r, Tune: found}), c.withWayOut(err))
	})
}
