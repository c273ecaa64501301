package main

import (
	"github.com/pgorefresh/pgorefresh/internal/check"
	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// check fails if a profile is too stale, too much of it is lost, or it no longer shows what the program does.
func (c *command) check() error {
	return c.each(c.args, func(_ target, req store.Request) error {
		var sample *store.Source
		if c.against != "" {
			s, err := c.readInput(c.against)
			if err != nil {
				return err
			}
			sample = &s
		}
		r, verdict, err := check.Run(c.ctx, req, sample, c.limits)
		if err != nil {
			return err
		}
		if !verdict.OK && c.status == exitOK {
			c.status = exitStale
		}
		return c.summarize(report.Result{Result: r, Check: verdict})
	})
}
