package main

import (
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
	"github.com/pgorefresh/pgorefresh/internal/record"
)

// This file sets up what record, bench and tune have in common.

// oneTarget calls do for the one main package that the command names.
func (c *command) oneTarget(do func(target) error) error {
	if c.opts.Binary != "" && (c.name != "record" || c.benchmarks != "") {
		return usagef("%s builds the program from its source, so it takes no -binary", c.name)
	}
	if c.in != nil && c.benchmarks == "" {
		return usagef("-in names the packages of the benchmarks that -bench selects; add -bench, as in -bench .")
	}
	if c.benchmarks != "" && c.programArgs != nil {
		return usagef("the workload is either the benchmarks of -bench or the program with the arguments after --; drop one")
	}
	targets, err := c.targets(c.args)
	if err != nil {
		return err
	}
	if len(targets) > 1 {
		return usagef("%d main packages have a profile, and %s is for one; name it, as in pgorefresh %[2]s %s", len(targets), c.name, targets[0].pkg)
	}
	return c.eachOf(targets, do)
}

// A run may take a quarter of the budget before it counts as hanging, and at least minRunLimit.
const (
	runsPerBudget = 4
	minRunLimit   = 5 * time.Second
)

// newLab returns a lab for the workload that the flags name, with the tags that p was refreshed for.
func (c *command) newLab(t target, p *profile.Profile, budget time.Duration) (*timing.Lab, error) {
	return timing.NewLab(c.ctx, timing.Options{
		Workload:  workload.Spec{Go: c.hostCommand(p), Package: t.pkg, Args: c.programArgs, Bench: c.benchmarks, In: c.in},
		Limit:     max(minRunLimit, budget/runsPerBudget),
		Alternate: c.alternate,
		Progress:  c.progress.Set,
		Warn:      c.warn,
	})
}

// hostCommand is like goCommand, but builds what can run on this machine.
func (c *command) hostCommand(p *profile.Profile) gotool.Command {
	cmd := c.goCommand(p)
	if cmd.GOOS != "" && (cmd.GOOS != runtime.GOOS || cmd.GOARCH != runtime.GOARCH) {
		c.note(fmt.Sprintf("the profile is for %s/%s, and is measured on %s/%s, where it may save more or less", cmd.GOOS, cmd.GOARCH, runtime.GOOS, runtime.GOARCH))
		cmd.CGOEnabled = ""
	}
	cmd.GOOS, cmd.GOARCH = runtime.GOOS, runtime.GOARCH
	return cmd
}

// withWayOut adds what to do to an error of the workload.
func (c *command) withWayOut(err error) error {
	failure, failed := errors.AsType[*workload.Failure](err)
	var wayOut string
	switch {
	case errors.Is(err, timing.ErrAfterClash):
		wayOut = "remove that, and add -alternate"
	case errors.Is(err, record.ErrOnlyHarness):
		wayOut = "select benchmarks that call the program's code with -bench and -in"
	case c.name == "record" && errors.Is(err, workload.ErrNoBenchmarks):
		wayOut = "check -bench, name the packages with -in, or record a running server with -url"
	case c.name == "record" && failed:
		wayOut = "fix it, or leave it out with -bench and -in"
	case failed && failure.Hung && c.benchmarks != "":
		wayOut = "select fewer with -bench and -in, or raise -budget, of which a run may take a quarter"
	case failed && failure.Hung:
		wayOut = "it must do some work and exit, so give it arguments for that after --, use -bench, or raise -budget, of which a run may take a quarter"
	case failed && c.benchmarks != "":
		wayOut = "fix it, or leave it out with -bench and -in"
	case failed:
		wayOut = "give it arguments after -- with which it exits with status 0, or use -bench"
	case errors.Is(err, timing.ErrTooShort) && c.benchmarks != "":
		wayOut = "select one that keeps the processor busy with -bench"
	case errors.Is(err, timing.ErrTooShort):
		wayOut = "give it more work with arguments after --, or use -bench"
	case errors.Is(err, timing.ErrFixedTime):
		wayOut = "give it a fixed amount of work with arguments after --, or use -bench"
	case errors.Is(err, workload.ErrNoBenchmarks):
		wayOut = "check -bench, name the packages with -in, or run the program itself with arguments after --"
	default:
		return err
	}
	return fmt.Errorf("%w; %s", err, wayOut)
}
