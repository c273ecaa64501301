package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/pgorefresh/pgorefresh/internal/pgofile"
)

// refresh rewrites each target's default.pgo, or writes the file given with -o.
func (c *command) refresh() error {
	if name := filepath.Base(c.output); filepath.Ext(name) == ".go" || name == "go.mod" || name == "go.sum" {
		return fmt.Errorf("-o %s: that is not a profile's name, and would replace source; name a file such as new.pgo", c.output)
	}
	return c.each(c.args, func(t target) error {
		out, result, err := c.carry(t)
		if err != nil {
			return err
		}
		result.Output = t.home
		if c.output != "" {
			result.Output = c.path(c.output)
		}
		inPlace := c.output == "" && len(t.inputs) == 1 && sameFile(t.inputs[0], t.home)
		// An empty input must not wipe out the profile that is there.
		if !c.dryRun && (result.Changed || c.output != "" || !inPlace && len(out.Sample) > 0) {
			if err := pgofile.Write(result.Output, out); err != nil {
				return err
			}
			result.Written = true
		}
		underGenerate := os.Getenv("GOFILE") != "" && os.Getenv("GOLINE") != ""
		return c.print(result, underGenerate && !result.Changed && !c.verbose)
	})
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}
