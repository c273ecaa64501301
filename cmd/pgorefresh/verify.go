package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
	"github.com/pgorefresh/pgorefresh/internal/verify"
)

// verify builds each target with its current and its refreshed profile, and
// shows which optimizations differ and what they cost in size. With -off, the
// first build is without PGO.
func (c *command) verify() error {
	return c.each(c.args, func(t target) error {
		inputs, err := c.read(t)
		if err != nil {
			return err
		}
		refreshed, result, err := c.merge(t, inputs)
		if err != nil {
			return err
		}
		var current *profile.Profile
		if !c.off {
			current, err = sum(inputs)
		}
		if err == nil {
			result.Verify, err = verify.Compare(c.ctx, c.builder(t, refreshed), current, refreshed, c.progress.Set)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", strings.Join(t.inputs, ", "), err)
		}
		return c.print(result, false)
	})
}

// goCommand returns the go command for the platform and tags that p was refreshed for.
func (c *command) goCommand(p *profile.Profile) gotool.Command {
	cmd := cmp.Or(recording.ReadState(p), new(recording.State)).Settings.Command()
	cmd.Dir, cmd.Mod = c.opts.Dir, c.opts.Mod
	return cmd
}

// builder builds a target with that command.
func (c *command) builder(t target, p *profile.Profile) verify.Build {
	cmd := c.goCommand(p)
	return func(ctx context.Context, executable, profile, gcflags string, w io.Writer) error {
		return gocmd.Command(cmd).Build(ctx, executable, cmp.Or(t.pkg, "."), profile, gcflags, w)
	}
}

// sum returns the inputs as one profile, without refreshing them.
func sum(inputs []source) (*profile.Profile, error) {
	var all []*profile.Profile
	for _, in := range inputs {
		if len(inputs) > 1 && len(in.Profile.Sample) > 0 {
			all = append(all, input.Standardize(in.Profile))
		}
	}
	if all == nil {
		return inputs[0].Profile, nil
	}
	return profile.Merge(all)
}
