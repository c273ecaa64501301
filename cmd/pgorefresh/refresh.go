package main

import (
	"os"

	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// refresh rewrites each target's default.pgo, or writes the file given with -o.
func (c *command) refresh() error {
	return c.each(c.args, func(_ target, req store.Request) error {
		r, err := store.Update(c.ctx, req)
		if err != nil {
			return err
		}
		return c.print(report.Result{Result: r})
	})
}

// underGenerate reports whether go generate has started this process.
func underGenerate() bool { return os.Getenv("GOFILE") != "" && os.Getenv("GOLINE") != "" }
