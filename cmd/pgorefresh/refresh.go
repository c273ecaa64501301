package main

import (
	"os"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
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

func (c *command) refreshInputs(t target, inputs []source) error {
	out, result, err := c.merge(t, inputs)
	if err != nil {
		return err
	}
	if err := c.save(t, inputs, out, &result); err != nil {
		return err
	}
	return c.print(result, underGenerate() && !result.Changed && !c.verbose)
}

// save writes a refreshed profile if there is a reason to, and notes that in the result.
func (c *command) save(t target, sources []source, out *profile.Profile, result *report.Result) error {
	result.Output = t.home
	if c.output != "" {
		result.Output = c.path(c.output)
	}
	// An empty input must not wipe out the profile that is there, and one that repeats it changes nothing.
	unchanged := slices.ContainsFunc(sources, func(s source) bool { return s.Profile == out && !s.inIndex && sameFile(s.File, t.home) })
	keepsHome := len(out.Sample) == 0 || unchanged
	if c.dryRun || (c.output == "" && keepsHome) {
		return nil
	}
	before := fileSize(result.Output)
	if err := pgofile.Write(result.Output, out); err != nil {
		return err
	}
	result.Written, result.Size = true, &report.FileSize{Before: before, After: fileSize(result.Output)}
	return nil
}

// fileSize returns the bytes of a regular file, or 0.
func fileSize(file string) int64 {
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

// underGenerate reports whether go generate has started this process.
func underGenerate() bool { return os.Getenv("GOFILE") != "" && os.Getenv("GOLINE") != "" }
