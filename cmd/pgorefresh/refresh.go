package main

import (
	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// refresh rewrites each target's default.pgo, or writes the file given with -o.
func (c *command) refresh() error {
	if underGenerate() {
		c.noteLaterGenerators()
	}
	return c.each(c.args, func(_ target, req store.Request) error {
		r, err := store.Update(c.ctx, req)
		if err != nil {
			return err
		}
		return c.summarize(report.Result{Result: r})
	})
}
