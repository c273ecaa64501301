package main

import (
	"fmt"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/internal/store"
	"github.com/pgorefresh/pgorefresh/internal/verify"
)

// verify builds each target with its current and its refreshed profile, and
// shows which optimizations differ and what they cost in size. With -off, the
// first build is without PGO.
func (c *command) verify() error {
	return c.each(c.args, func(t target, req store.Request) error {
		r, err := store.Preview(c.ctx, req)
		if err != nil {
			return err
		}
		verified, err := verify.Refresh(c.ctx, r, t.pkg, c.off, c.progress.Set)
		if err != nil {
			return fmt.Errorf("%s: %w", strings.Join(r.Inputs, ", "), err)
		}
		return c.summarize(report.Result{Result: r, Verify: verified})
	})
}
