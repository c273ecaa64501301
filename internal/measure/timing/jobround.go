package timing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
)

// A jobRound is one job in one round, in which each build runs it.
type jobRound struct {
	*job
	opts   Options
	cores  []workload.Core
	builds []*workload.Build
	paths  []string // of their executables
}

func (l *Lab) newJobRound(j *job, builds []*workload.Build, linked executables) jobRound {
	r := jobRound{job: j, opts: l.opts, cores: l.cores, builds: builds}
	for _, build := range builds {
		r.paths = append(r.paths, linked[link{build, j.target}])
	}
	return r
}

// A usage is what one build has used and done in a jobRound.
type usage struct {
	cpu    time.Duration
	work   int // runs, or the iterations that they printed
	output string
}

// run returns the cost of the job with each build. If the builds turn out to
// clash, they take turns from then on.
func (r jobRound) run(ctx context.Context) ([]float64, error) {
	var clash error
	if r.turns == "" {
		usages, err := r.sideBySide(ctx)
		if err == nil && !endedEarly(usages) {
			return r.costs(usages)
		}
		switch _, workloadFailed := errors.AsType[*workload.Failure](err); {
		case errors.Is(err, workload.ErrMayWrite):
			r.turns = MayWrite
		case err == nil || workloadFailed:
			r.turns, clash = Clash, err
		default:
			return nil, err
		}
	}
	usages, err := r.inTurns(ctx)
	if err != nil && clash != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("%w, %w", err, ErrAfterClash)
	}
	if err != nil {
		return nil, err
	}
	if clash != nil {
		// It may also be a fault that shows only now and then, which the user must hear of.
		r.opts.Warn(fmt.Sprintf("beside the other builds, %v; they take turns from now on", clash))
	}
	return r.costs(usages)
}

// ErrAfterClash says that a workload has failed on its own, right after it failed beside its copies.
var ErrAfterClash = errors.New("perhaps because of what its copies left behind when they ran at once")

func (r jobRound) sideBySide(ctx context.Context) ([]usage, error) {
	// A random core lets measurements that run at the same time spread over the machine.
	core := r.cores[rand.IntN(len(r.cores))]
	// The limit keeps a program that waits for its copy from using up the budget. It is
	// generous, so that a program on a slow machine is not taken for one that waits.
	const slack, patience = 5 * time.Second, 5
	limit := slack + patience*time.Duration(len(r.builds))*max(r.alone.Wall, r.alone.CPU)

	usages := make([]usage, len(r.builds))
	// When one fails, the others must end by themselves, since one of them may hold a lock file.
	var group errgroup.Group
	// The first to start has the core to itself for a moment, so the order is random.
	for _, i := range rand.Perm(len(usages)) {
		group.Go(func() (err error) {
			usages[i], err = r.runBuild(ctx, i, &core, limit)
			return err
		})
	}
	return usages, group.Wait()
}

func (r jobRound) inTurns(ctx context.Context) ([]usage, error) {
	usages := make([]usage, len(r.builds))
	for _, i := range rand.Perm(len(usages)) {
		var err error
		// The limit is doubled: the workload has kept to it once, and the machine may since have slowed down.
		if usages[i], err = r.runBuild(ctx, i, nil, 2*r.opts.Limit); err != nil {
			return nil, err
		}
	}
	return usages, nil
}

// runBuild runs one build as often as the job asks. A nil core lets it use them all.
func (r jobRound) runBuild(ctx context.Context, build int, core *workload.Core, limit time.Duration) (usage, error) {
	in := r.invocation(r.builds[build], r.paths[build], limit)
	in.Core = core
	// Copies of a program get the same arguments in the same folder, so they may run at once only while
	// they write nothing. Benchmarks keep their files to themselves, and the user may say that the program does.
	in.ReadOnly = core != nil && !r.target.Test && r.opts.Alternate == nil
	var sum usage
	for range r.repeat {
		run, err := in.Run(ctx)
		if err != nil {
			return usage{}, err
		}
		sum = usage{cpu: sum.cpu + run.CPU, work: sum.work + workOf(run), output: run.Output}
	}
	return sum, nil
}

// workOf returns the iterations of a run that printed one result, and otherwise 1.
func workOf(run workload.Run) int {
	if len(run.Results) == 1 {
		return run.Results[0].Iterations
	}
	return 1
}

// maxSpread is the largest ratio of two builds' CPU times that a profile can explain. Profiles save
// the programs in benchmarks/pairs up to 18%, while a program that gives up takes next to no time.
const maxSpread = 4

// endedEarly reports whether a build did far less than another, as a program does that
// finds a copy of itself running and leaves the work to that.
func endedEarly(usages []usage) bool {
	byCPU := func(a, b usage) int { return cmp.Compare(a.cpu, b.cpu) }
	return maxSpread*slices.MinFunc(usages, byCPU).cpu < slices.MaxFunc(usages, byCPU).cpu
}

// costs returns the nanoseconds of CPU time that each build took for a unit of work. It fails if one cannot have done the same work as the others.
func (r jobRound) costs(usages []usage) ([]float64, error) {
	costs := make([]float64, len(usages))
	for i, u := range usages {
		switch {
		case u.cpu <= 0 || u.cpu < time.Duration(r.repeat)*r.leastCPU:
			return nil, fmt.Errorf("%v, built %s, took far less CPU time than in its first run, and that is %w", r.job, r.builds[i].Name, ErrTooShort)
		case r.opts.SameOutput && u.output != usages[0].output:
			return nil, fmt.Errorf("the build %s printed %q, but the build %s printed %q", r.builds[i].Name, u.output, r.builds[0].Name, usages[0].output)
		}
		costs[i] = float64(u.cpu) / float64(u.work)
	}
	return costs, nil
}
