package timing

import (
	"context"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
)

// MinRounds is the least number of rounds in a race. Fewer say next to nothing about the noise.
const MinRounds = 5

// A Race holds what some builds took.
type Race struct {
	Jobs []JobTimes
}

// JobTimes holds what the program, or one benchmark, took.
type JobTimes struct {
	Benchmark string // empty for the program
	Package   string
	Turns     Reason   // why the builds took turns; empty if they ran side by side
	Builds    []Series // in the order in which they were given
}

// Rounds returns how many rounds were run.
func (r Race) Rounds() int { return len(r.Jobs[0].Builds[0]) }

// Overall returns the times of one build. With several jobs they are geometric
// means, so that every benchmark counts alike.
func (r Race) Overall(build int) Series {
	overall := slices.Repeat(Series{1}, r.Rounds())
	for _, j := range r.Jobs {
		for round, took := range j.Builds[build] {
			overall[round] *= math.Pow(took, 1/float64(len(r.Jobs)))
		}
	}
	return overall
}

// Race runs at least [MinRounds] rounds, each in a new random layout. As each starts, it passes its number, counting
// from 1, to more, which says whether another is to follow. That must not depend on
// the times, or the margins would be too narrow.
func (l *Lab) Race(ctx context.Context, builds []*workload.Build, more func(round int) bool) (Race, error) {
	return l.race(ctx, builds, l.nextLayout, more)
}

func (l *Lab) race(ctx context.Context, builds []*workload.Build, layout func() workload.Layout, more func(round int) bool) (Race, error) {
	var race Race
	for _, j := range l.jobs {
		race.Jobs = append(race.Jobs, JobTimes{Benchmark: j.name, Package: j.target.ImportPath, Builds: make([]Series, len(builds))})
	}
	linked, err := l.linkAll(ctx, builds, layout())
	for round := 1; err == nil && linked != nil; round++ {
		l.opts.Progress(fmt.Sprintf("racing %d builds: round %d", len(builds), round))
		var next *workload.Layout
		if more(round) || round < MinRounds {
			next = new(layout())
		}
		linked, err = l.round(ctx, builds, linked, race, next)
	}
	return race, err
}

// round runs every job and adds the times to the race. If it is
// given the layout of another round, it returns the executables for that.
func (l *Lab) round(ctx context.Context, builds []*workload.Build, linked executables, race Race, another *workload.Layout) (next executables, err error) {
	defer linked.remove()
	group, ctx := errgroup.WithContext(ctx)
	// Linking at the same time disturbs all the builds alike only if they run at once.
	if slices.ContainsFunc(l.jobs, func(j *job) bool { return j.turns != "" }) {
		group.SetLimit(1)
	}
	group.Go(func() error {
		for i, j := range l.jobs {
			costs, err := l.newJobRound(j, builds, linked).run(ctx)
			if err != nil {
				return err
			}
			times := &race.Jobs[i]
			times.Turns = j.turns
			for b, cost := range costs {
				times.Builds[b] = append(times.Builds[b], cost)
			}
		}
		return nil
	})
	if another != nil {
		group.Go(func() (err error) {
			next, err = l.linkAll(ctx, builds, *another)
			return err
		})
	}
	err = group.Wait()
	return next, err
}
