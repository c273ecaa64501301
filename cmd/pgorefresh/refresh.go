package main

import (
	"os"

	"github.com/pgorefresh/pgorefresh/internal/pgofile"
)

// refresh rewrites each target's default.pgo, or writes the file given with -o.
func (c *command) refresh() error {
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
		return c.print(result, underGenerate() && !result.Changed && !c.verbose)
	})
}

// underGenerate reports whether go generate has started this process.
func underGenerate() bool { return os.Getenv("GOFILE") != "" && os.Getenv("GOLINE") != "" }
