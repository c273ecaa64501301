package main

import (
	"github.com/pgorefresh/pgorefresh/internal/diff"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/report"
)

// diff compares two versions of each profile.
func (c *command) diff() error {
	if len(c.args) > 2 {
		return problem.Usagef("diff takes at most two files or revisions; to compare one package's profile, add -C with its folder")
	}
	comparison, err := diff.NewComparison(c.ctx, c.opts.Dir, c.args)
	if err != nil {
		return err
	}
	for _, path := range comparison.Paths {
		files, err := comparison.At(c.ctx, path)
		if err != nil {
			c.fail(err, exitFailure)
			continue
		}
		d := report.FileDiff(files)
		c.diffs = append(c.diffs, d)
		if !c.json {
			c.printer().Diff(d)
		} else if err := report.JSON(c.stdout, d); err != nil {
			return err
		}
	}
	return nil
}
