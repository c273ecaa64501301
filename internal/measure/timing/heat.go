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

// A heat is one job in one round.
type heat struct {
	*job
	opts   Options
	cores  []workload.Core
	builds []*workload.Build
	paths  []string // of their executables
}

func (l *Lab) newHeat(j *job, builds []*workload.Build, linked executables) heat {
	h := heat{job: j, opts: l.opts, cores: l.cores, builds: builds}
	for _, build := range builds {
		h.paths = append(h.paths, linked[link{build, j.target}].Path)
	}
	return h
}

// A lap is what one build did in a heat.
type lap struct {
	cpu    time.Duration
	work   int // runs, or the iterations that they printed
	output string
}

// cost returns the nanoseconds of CPU time for a unit of work.
func (l lap) cost() float64 { return float64(l.cpu) / float64(l.work) }

// run returns the cost of the job with each build. If the builds turn out to
// clash, they take turns from then on.
func (h heat) run(ctx context.Context) ([]float64, error) {
	var clash error
	if h.turns == "" {
		laps, err := h.sideBySide(ctx)
		if err == nil && !endedEarly(laps) {
			return h.costs(laps)
		}
		switch _, workloadFailed := errors.AsType[*workload.Failure](err); {
		case errors.Is(err, workload.ErrMayWrite):
			h.turns = MayWrite
		case err == nil || workloadFailed:
			h.turns, clash = Clash, err
		default:
			return nil, err
		}
	}
	laps, err := h.inTurns(ctx)
	if err != nil && clash != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("%w, %w", err, ErrAfterClash)
	}
	if err != nil {
		return nil, err
	}
	if clash != nil {
		// It may also be a fault that shows only now and then, which the user must hear of.
		h.opts.Warn(fmt.Sprintf("beside the other builds, %v; they take turns from now on", clash))
	}
	return h.costs(laps)
}

// ErrAfterClash says that a workload has failed on its own, right after it failed beside its copies.
var ErrAfterClash = errors.New("perhaps because of what its copies left behind when they ran at once")

func (h heat) sideBySide(ctx context.Context) ([]lap, error) {
	// A random core lets measurements that run at the same time spread over the machine.
	core := h.cores[rand.IntN(len(h.cores))]
	// The limit keeps a program that waits for its copy from using up the budget. It is
	// generous, so that a program on a slow machine is not taken for one that waits.
	const slack, patience = 5 * time.Second, 5
	limit := slack + patience*time.Duration(len(h.builds))*max(h.alone.Wall, h.alone.CPU)

	laps := make([]lap, len(h.builds))
	// When one fails, the others must end by themselves, since one of them may hold a lock file.
	var group errgroup.Group
	// The first to start has the core to itself for a moment, so the order is random.
	for _, i := range rand.Perm(len(laps)) {
		group.Go(func() (err error) {
			laps[i], err = h.lap(ctx, i, &core, limit)
			return failed(h.job, h.builds[i], err)
		})
	}
	return laps, group.Wait()
}

func (h heat) inTurns(ctx context.Context) ([]lap, error) {
	laps := make([]lap, len(h.builds))
	for _, i := range rand.Perm(len(laps)) {
		var err error
		// The workload has kept to the limit once, and the machine may since have slowed down.
		if laps[i], err = h.lap(ctx, i, nil, 2*h.opts.Limit); err != nil {
			return nil, failed(h.job, h.builds[i], err)
		}
	}
	return laps, nil
}

// lap runs one build as often as the job asks. A nil core lets it use them all.
func (h heat) lap(ctx context.Context, build int, core *workload.Core, limit time.Duration) (lap, error) {
	in := workload.Invocation{Path: h.paths[build], Dir: h.target.Dir, Args: h.args, Stdin: h.target.Stdin, Limit: limit, Core: core}
	// Copies of a program get the same arguments in the same folder, so they may run at once only while
	// they write nothing. Benchmarks keep their files to themselves, and the user may say that the program does.
	in.ReadOnly = core != nil && !h.target.Test && h.opts.Alternate == nil
	var sum lap
	for range h.repeat {
		run, err := in.Run(ctx)
		if err != nil {
			return lap{}, err
		}
		sum = lap{cpu: sum.cpu + run.CPU, work: sum.work + workOf(run), output: run.Output}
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

// maxSpread is the most times that one build may take the CPU time of another. Profiles
// save the version pairs up to 17%, and a program that gives up takes next to nothing.
const maxSpread = 4

// endedEarly reports whether a build did far less than another, as a program does that
// finds a copy of itself running and leaves the work to that.
func endedEarly(laps []lap) bool {
	byCPU := func(a, b lap) int { return cmp.Compare(a.cpu, b.cpu) }
	return maxSpread*slices.MinFunc(laps, byCPU).cpu < slices.MaxFunc(laps, byCPU).cpu
}

// costs returns the cost of each lap. It fails if one cannot have done the same work as the others.
func (h heat) costs(laps []lap) ([]float64, error) {
	costs := make([]float64, len(laps))
	for i, l := range laps {
		switch {
		case l.cpu <= 0 || l.cpu < time.Duration(h.repeat)*h.leastCPU:
			return nil, fmt.Errorf("%v, built %s, took far less CPU time than in its first run, and that is %w", h.job, h.builds[i].Name, ErrTooShort)
		case h.opts.SameOutput && l.output != laps[0].output:
			return nil, fmt.Errorf("the build %s printed %q, but the build %s printed %q", h.builds[i].Name, l.output, h.builds[0].Name, laps[0].output)
		}
		costs[i] = l.cost()
	}
	return costs, nil
}
