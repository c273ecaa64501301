package main

import (
	"os"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/report"
)

// refresh rewrites each target's default.pgo, or writes the file given with -o.
func (c *command) refresh() error {
	return c.each(c.args, func(t target) error {
		inputs, err := c.read(t)
		if err != nil {
			return err
		}
		return c.refreshInputs(t, inputs)
	})
}

func (c *command) refreshInputs(t target, inputs []bridge.Input) error {
	out, result, err := c.merge(t, inputs)
	if err != nil {
		return err
	}
	if err := c.save(t, out, &result); err != nil {
		return err
	}
	return c.print(result, underGenerate() && !result.Changed && !c.verbose)
}

// save writes a refreshed profile if there is a reason to, and notes that in the result.
func (c *command) save(t target, out *profile.Profile, result *report.Result) error {
	result.Output = t.home
	if c.output != "" {
		result.Output = c.path(c.output)
	}
	inPlace := c.output == "" && len(t.inputs) == 1 && sameFile(t.inputs[0], t.home)
	// An empty input must not wipe out the profile that is there.
	comesFromElsewhere := !inPlace && len(out.Sample) > 0
	if c.dryRun || (!result.Changed && c.output == "" && !comesFromElsewhere) {
		return nil
	}
	result.Written = true
	return pgofile.Write(result.Output, out)
}

// underGenerate reports whether go generate has started this process.
func underGenerate() bool { return os.Getenv("GOFILE") != "" && os.Getenv("GOLINE") != "" }
