package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/check"
	"github.com/pgorefresh/pgorefresh/internal/oldcode"
	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// check fails if a profile is too stale, too much of it is lost, or it no longer shows what the program does.
func (c *command) check() error {
	return c.each(c.args, func(t target) error {
		sources, err := c.read(t)
		if err != nil {
			return err
		}
		opts, sampledBinary := c.optionsFor(t, sources), ""
		// A refreshed profile no longer needs its executable, so -old-binary names that of the -against sample.
		if c.against != "" && remembered(sources, nil) != nil {
			opts.OldBinary, sampledBinary = "", opts.OldBinary
		}
		refreshed, result, err := c.mergeWith(sources, opts)
		if err != nil {
			return err
		}
		check := report.Check{MaxStale: c.maxStale, MaxLost: c.maxLost, MaxAgeDays: report.Days(c.maxAge), Now: time.Now()}
		if c.against != "" {
			check.MaxMissing = c.maxMissing
			if check.Against, err = c.compareWithSample(t, refreshed, sampledBinary); err != nil {
				return err
			}
		}
		result.Judge(check)
		if !result.Check.OK && c.status == exitOK {
			c.status = exitStale
		}
		return c.print(result, false)
	})
}

// defaultMaxMissing is twice what a second recording of any version pair lacks of the first.
const defaultMaxMissing = 25

// compareWithSample carries the sample that -against names to today's code, and compares a refreshed profile with it.
func (c *command) compareWithSample(t target, refreshed *profile.Profile, executable string) (*check.Drift, error) {
	sample, err := c.readFile(c.inputPath(c.against))
	if err != nil {
		return nil, err
	}
	if len(sample.Profile.Sample) > 0 {
		sample.Profile = input.Standardize(sample.Profile)
	}
	opts := c.optionsFor(t, nil)
	opts.Replaces = refreshed // This gives the sample the platform and the tags of the refreshed profile.
	opts.Guess, opts.Nested, opts.Withhold, opts.Detail = new(false), new(false), new(false), false
	opts.Choices, opts.Renames, opts.NoInline = map[string]bridge.Choice{}, nil, nil
	// -old names the profile's code. The sample is of other code, which must be searched for.
	if opts.Old != oldcode.None {
		opts.Old = ""
	}
	opts.OldBinary = executable
	carried, _, err := c.mergeWith([]source{sample}, opts)
	if err != nil {
		return nil, err
	}

	env, err := c.goCommand(refreshed).Env(c.ctx)
	if err != nil {
		return nil, err
	}
	inStd := func(pkg string) bool {
		_, err := os.Stat(filepath.Join(env.GOROOT, "src", pkg))
		return err == nil && !strings.HasPrefix(pkg, "cmd/")
	}
	result := check.Compare(refreshed, carried, inStd)
	if result.Samples == 0 {
		return nil, fmt.Errorf("-against %s: none of its samples is in a call that this program makes today; record it while the program is busy", c.against)
	}
	return &result, nil
}
