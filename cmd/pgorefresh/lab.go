package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/record"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// This file sets up what record, bench and tune have in common.

// oneTarget calls do for the one main package that the command names.
func (c *command) oneTarget(do func(target, store.Request) error) error {
	if c.opts.Binary != "" && (c.name != "record" || c.benchmarks != "" || c.programArgs != nil) {
		return problem.Usagef("%s builds the program from its source, so it takes no -binary", c.name)
	}
	if c.in != nil && c.benchmarks == "" {
		return problem.Usagef("-in names the packages of the benchmarks that -bench selects; add -bench, as in -bench .")
	}
	if c.benchmarks != "" && c.programArgs != nil {
		return problem.Usagef("the workload is either the benchmarks of -bench or the program with the arguments after --; drop one")
	}
	targets, err := c.targets(c.args)
	if err != nil {
		return err
	}
	if len(targets) > 1 {
		return problem.Usagef("%d main packages have a profile, and %s is for one; name it, as in pgorefresh %[2]s %s", len(targets), c.name, targets[0].pkg)
	}
	return c.eachOf(targets, do)
}

// A run may take a quarter of the budget before it counts as hanging, and at least minRunLimit.
const (
	runsPerBudget = 4
	minRunLimit   = 5 * time.Second
)

// workload returns the workload that the flags name, without its go command.
func (c *command) workload(t target) workload.Spec {
	spec := workload.Spec{Package: t.pkg, Args: c.programArgs, Bench: c.benchmarks, In: c.in}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		spec.Stdin = workload.NewInput(os.Stdin)
	}
	return spec
}

// newLab returns a lab for that workload, with the tags that a profile was refreshed for.
func (c *command) newLab(t target, r store.Result, budget time.Duration) (*timing.Lab, error) {
	spec := c.workload(t)
	spec.Go = workload.OnThisMachine(r.Go())
	if want := r.Target; want.GOOS != "" && (want.GOOS != spec.Go.GOOS || want.GOARCH != spec.Go.GOARCH) {
		c.note(fmt.Sprintf("the profile is for %s/%s, and is measured on %s/%s, where it may save more or less", want.GOOS, want.GOARCH, spec.Go.GOOS, spec.Go.GOARCH))
	}
	return timing.NewLab(c.ctx, timing.Options{
		Workload:  spec,
		Limit:     max(minRunLimit, budget/runsPerBudget),
		Alternate: c.alternate,
		Progress:  c.progress.Set,
		Warn:      c.warn,
	})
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
	case errors.Is(err, record.ErrTooIdle):
		wayOut = "give it work with arguments after --, or send it requests while it is recorded"
	case failed && failure.Hung && c.benchmarks != "" && c.name != "record":
		wayOut = "select fewer with -bench and -in, or raise -budget, of which a run may take a quarter"
	case failed && failure.Hung && c.name != "record":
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
