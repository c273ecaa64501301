package timing

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"time"
)

// coreShare is how long each build has the core in a round. With 30 rounds, it
// gives the benchmark pairs a margin of about one percent.
const coreShare = 250 * time.Millisecond

// A run is what one build did in one round.
type run struct {
	name   string // of the build
	output string
	cpu    time.Duration
}

// runTogether runs the builds at once on one core, and returns the CPU time
// that each took for a job.
func runTogether(ctx context.Context, builds []build) ([]time.Duration, error) {
	runs, err := execute(ctx, builds)
	if err != nil {
		return nil, err
	}
	return timesPerJob(runs)
}

// execute runs the builds at once on one core. None is left running when it returns.
func execute(ctx context.Context, builds []build) ([]run, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	duration := coreShare * time.Duration(len(builds))
	cmds := make([]*exec.Cmd, len(builds))
	stdouts := make([]strings.Builder, len(builds))
	stderrs := make([]strings.Builder, len(builds))
	for i, b := range builds {
		cmds[i] = exec.CommandContext(ctx, b.executable, "-for", duration.String())
		cmds[i].Stdout = &stdouts[i]
		cmds[i].Stderr = &stderrs[i]
	}

	failure := onOneCore(func() error {
		// The first to start has the core to itself for a moment, so the order is random.
		for _, i := range rand.Perm(len(cmds)) {
			if err := cmds[i].Start(); err != nil {
				return fmt.Errorf("starting the build %s: %w", builds[i].name, err)
			}
		}
		return nil
	})
	runs := make([]run, len(builds))
	for i, cmd := range cmds {
		if failure != nil {
			stop()
		}
		if cmd.Process == nil {
			continue
		}
		err := cmd.Wait()
		if failure != nil {
			continue
		}
		if err != nil {
			failure = fmt.Errorf("running the build %s: %w\n%s", builds[i].name, err, &stderrs[i])
			continue
		}
		cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		runs[i] = run{name: builds[i].name, output: stdouts[i].String(), cpu: cpu}
	}
	if failure != nil {
		return nil, failure
	}
	return runs, nil
}

// timesPerJob divides each run's CPU time by the number of jobs that it printed.
// It fails unless all the runs printed the same result.
func timesPerJob(runs []run) ([]time.Duration, error) {
	times := make([]time.Duration, len(runs))
	var firstResult string
	for i, r := range runs {
		result, rest, _ := strings.Cut(r.output, "BenchmarkJob ")
		var jobs int64
		if _, err := fmt.Sscan(rest, &jobs); err != nil || jobs <= 0 {
			return nil, fmt.Errorf("the build %s printed %q, want a line with BenchmarkJob and the number of jobs", r.name, r.output)
		}
		if i == 0 {
			firstResult = result
		}
		if result != firstResult {
			return nil, fmt.Errorf("the build %s printed %q, but the build %s printed %q", r.name, result, runs[0].name, firstResult)
		}
		times[i] = r.cpu / time.Duration(jobs)
		if times[i] <= 0 {
			return nil, fmt.Errorf("a job of the build %s is too short to time; give it more work", r.name)
		}
	}
	return times, nil
}
