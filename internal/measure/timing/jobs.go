package timing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
)

// This file tries out the workload, to learn how much of it to run in a round.

// A job is the program or one benchmark, as a round runs it.
type job struct {
	name   string // of the benchmark; empty for the program
	target workload.Target
	args   []string
	repeat int // how often each build runs it in a round

	alone    workload.Run  // one run with the whole machine
	leastCPU time.Duration // below which a later run cannot have done the work
	turns    Reason        // why the builds take turns; empty if they run side by side
}

func (j *job) String() string {
	if j.name == "" {
		return "the program"
	}
	return j.name + " in " + j.target.ImportPath
}

func (j *job) invocation(build *workload.Build, executable string, limit time.Duration) workload.Invocation {
	return j.target.Invoke(fmt.Sprintf("%v, built %s,", j, build.Name), executable, j.args, limit)
}

// A Reason says why the builds take turns.
type Reason string

// The reasons.
const (
	Asked        Reason = "asked"         // by Options.Alternate
	CannotPin    Reason = "cannot-pin"    // the system cannot tie a process to a core
	SeveralCores Reason = "several-cores" // the workload keeps more than one busy
	Clash        Reason = "clash"         // it fails or ends early beside a copy of itself
	MayWrite     Reason = "may-write"     // the program changes files, which its copies could damage
)

const (
	// coreShare is how long each build has the core for a job. With 30 rounds, it gives
	// the programs in benchmarks/pairs a margin of about one percent.
	coreShare = 250 * time.Millisecond

	// Many benchmarks divide roundShare between them, and get at least minShare each.
	roundShare = time.Second
	minShare   = 60 * time.Millisecond

	// minCPU is the least time of a run that is measured. A Go program takes one to three
	// milliseconds to start, and Windows counts CPU time in steps of 16.
	minCPU = 10 * time.Millisecond

	// maxCoresBusy is how many cores a workload may keep busy and still be measured on
	// one. The garbage collector alone takes up to a quarter of a small machine.
	maxCoresBusy = 1.5

	// maxThreadsReady is the same limit for the threads that are ready to run, whose number does
	// not fall on a busy machine. The programs in benchmarks/pairs have one goroutine, and show up to 1.6 there.
	maxThreadsReady = 2.0
)

// ErrTooShort says that a workload ends too soon to be measured.
var ErrTooShort = errors.New("too little to measure")

// findJobs returns the jobs of the workload, given the executables of one build.
func (l *Lab) findJobs(ctx context.Context, build *workload.Build, linked executables) ([]*job, error) {
	l.opts.Progress("trying out the workload")
	jobs := []*job{{target: l.builder.Program, args: l.opts.Workload.Args}}
	if l.builder.Tests != nil {
		var err error
		if jobs, err = l.listBenchmarks(ctx, build, linked); err != nil {
			return nil, err
		}
	}
	share := min(coreShare, max(minShare, roundShare/time.Duration(len(jobs))))

	var usable []*job
	var tooShort []error
	for _, j := range jobs {
		in := j.invocation(build, linked[link{build, j.target}], l.opts.Limit)
		in.CountThreads = true
		try := tryProgram
		if j.name != "" {
			try = l.tryBenchmark
		}
		if err := try(ctx, j, in, share); err != nil {
			return nil, err
		}
		if j.alone.CPU < minCPU {
			tooShort = append(tooShort, fmt.Errorf("%v took %v of CPU time, which is %w", j, j.alone.CPU.Round(100*time.Microsecond), ErrTooShort))
			continue
		}
		j.turns, j.leastCPU = l.reasonForTurns(j.alone), minCPU/2
		usable = append(usable, j)
	}
	if usable == nil {
		return nil, tooShort[0]
	}
	for _, err := range tooShort {
		l.opts.Warn(err.Error() + ", so it is left out")
	}
	return usable, nil
}

func (l *Lab) reasonForTurns(alone workload.Run) Reason {
	asked := l.opts.Alternate
	switch {
	case asked != nil && *asked:
		return Asked
	case l.cores == nil:
		return CannotPin
	case asked == nil && (float64(alone.CPU) > maxCoresBusy*float64(alone.Wall) || alone.Threads > maxThreadsReady):
		return SeveralCores
	}
	return ""
}

// tryProgram has a short program repeated until it fills its share of a round.
func tryProgram(ctx context.Context, j *job, in workload.Invocation, share time.Duration) (err error) {
	if j.alone, err = in.Run(ctx); err != nil {
		return err
	}
	j.repeat = max(1, int(math.Round(float64(share)/float64(max(j.alone.Wall, minCPU)))))
	if j.alone.CPU < minCPU || len(j.alone.Results) == 1 { // A program that counts its work may end when it likes.
		return nil
	}
	return checkWorkIsFixed(ctx, in, j.alone)
}

// ErrFixedTime says that a program ends by the clock.
var ErrFixedTime = errors.New("the program works for a fixed time, so a faster build does more and saves nothing")

// checkWorkIsFixed runs a program again, and suspends it for most of the time that its first run took. A program with
// a fixed amount of work then ends later. One that ends by the clock ends as before, and has used less CPU time.
// It also looks like that if a busy machine has slowed the first run down, so the test must fail twice.
func checkWorkIsFixed(ctx context.Context, in workload.Invocation, first workload.Run) error {
	const heldShare, leastDrop = 0.6, 0.3
	for tries := 2; ; tries-- {
		held := in
		held.Pause, held.Limit = time.Duration(heldShare*float64(first.Wall)), 2*in.Limit
		run, err := held.Run(ctx)
		endedLater, didLess := run.Wall > first.Wall+held.Pause/2, float64(run.CPU) < (1-leastDrop)*float64(first.CPU)
		switch {
		case err != nil || endedLater || !didLess || first.CPU < minCPU:
			return err
		case tries == 1:
			return ErrFixedTime
		}
		if first, err = in.Run(ctx); err != nil {
			return err
		}
	}
}

func (l *Lab) listBenchmarks(ctx context.Context, build *workload.Build, linked executables) ([]*job, error) {
	var jobs []*job
	for _, target := range l.builder.Tests {
		all := job{name: "a benchmark", target: target}
		found, err := all.invocation(build, linked[link{build, target}], l.opts.Limit).Benchmarks(ctx, l.opts.Workload.Bench)
		if err != nil {
			return nil, err
		}
		for _, result := range found {
			jobs = append(jobs, &job{name: result.Name, target: target, repeat: 1})
		}
	}
	if jobs == nil {
		return nil, workload.NoMatch(l.opts.Workload.Bench)
	}
	return jobs, nil
}

// A benchmark's set-up is part of its process's CPU time. So its loop is made
// loopPerSetUp times as long, up to maxStretch times its share. If the set-up is
// still more than maxSetUp of the whole, that gets a warning.
const (
	loopPerSetUp = 9
	maxStretch   = 8
	maxSetUp     = 0.25
)

// tryBenchmark finds the number of iterations with which a benchmark fills its share of a round.
// All the builds then do that many.
func (l *Lab) tryBenchmark(ctx context.Context, j *job, in workload.Invocation, share time.Duration) error {
	const maxTries = 6
	iterations, setUp := 1, time.Duration(0)
	for range maxTries {
		j.args = workload.BenchmarkArgs(j.name, iterations)
		in.Args = j.args
		var err error
		if j.alone, err = in.Run(ctx); err != nil {
			return err
		}
		result, ok := j.alone.ResultOf(j.name)
		if !ok {
			return fmt.Errorf("%v gave no result when it was run by that name; give it the same name in every run, or leave it out", j)
		}
		loop := cmp.Or(result.Timed, j.alone.Wall)
		setUp = j.alone.Wall - loop
		if iterations > 1 {
			setUp -= loop / time.Duration(iterations) // Package testing starts with a trial of one iteration.
		}
		next := nextIterations(iterations, loop, min(max(share, loopPerSetUp*setUp), maxStretch*share))
		if next == iterations {
			break
		}
		iterations = next
	}
	if part := float64(setUp) / float64(j.alone.Wall); part > maxSetUp && j.alone.CPU >= minCPU {
		l.opts.Warn(fmt.Sprintf("%v spends %.0f%% of its time outside the timed loop, and that is measured too", j, 100*part))
	}
	return nil
}

// nextIterations returns how many iterations should take the wanted time. It returns the
// number at hand if that is near enough. The first iterations are slow, and short times
// are inexact, so it takes several steps.
func nextIterations(n int, took, wanted time.Duration) int {
	const (
		nearEnough    = 0.7
		maxGrowth     = 1000
		maxIterations = 1e9 // as in package testing
	)
	if float64(took) >= nearEnough*float64(wanted) {
		return n
	}
	growth := min(maxGrowth, float64(wanted)/float64(max(took, 1)))
	return int(min(maxIterations, math.Round(growth*float64(n))))
}
