// Package tune searches for the choices of inlining with which a workload takes the least CPU time.
//
// A build costs as much as many runs, and one function's effect is often smaller
// than the noise of a race. So each trial changes several functions at once, and a
// model that takes their effects to add up learns about all of them from every race.
// It starts from the inliner's estimate of how much each function matters, and draws
// new trials from what it believes (Thompson, 1933).
//
// The model only proposes. A plan replaces the one at hand if it wins a race of just
// the two, in rounds that played no part in choosing it.
package tune

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
)

// A plan holds an index into the choices of each function. The plan of all zeros is the one to start from.
type plan []int

// A track builds and races plans. Its clock is the search's only one.
type track interface {
	// Build makes a plan ready to race. It takes no time for one that is.
	Build(ctx context.Context, p plan) error

	// Race returns the times of the plans, with more as for [timing.Lab.Race].
	Race(ctx context.Context, plans []plan, more func(round int) bool) ([]timing.Series, error)

	// RunTime estimates how long one build takes in a round, until a race has shown that.
	RunTime() time.Duration

	// Left returns how much of the budget is left.
	Left() time.Duration
}

// An outcome is what a search has found.
type outcome struct {
	Best   plan          // the last that was confirmed, or the one to start from
	Saving timing.Saving // against that one, by the races that confirmed it
	Trials int           // the plans that were built and raced
	Rounds int
}

const (
	// A generation is a race of the best plan and this many trials. More copies of a
	// program would crowd the memory and the caches.
	generationTrials = 5

	// generationRounds is the length of that race. Effects do not quite add up, so the model
	// cannot use more exact times. More trials teach it more than further rounds do.
	generationRounds = 10

	// A confirmation has the rounds that the expected gain needs, and at least minConfirmRounds.
	// Before the end, none is held that needs more than earlyConfirmRounds.
	minConfirmRounds   = 12
	earlyConfirmRounds = 60

	// lastShare is the share of the budget that is kept for the last confirmation. The
	// gains that are found late are small, and so need many rounds.
	lastShare = 0.2

	// negligible is a share of the CPU time that is not worth searching for.
	negligible = 0.0025
)

type search struct {
	track    track
	model    *model
	random   *rand.Rand
	progress func(string)

	outcome       outcome
	confirmations int // that were tried
	tried         map[string]bool
	buildTime     time.Duration // the mean of a trial
	runTime       time.Duration // of one build in one round, as last seen
}

// findBestPlan returns the best plan that it could confirm in the track's time. It tells
// progress of each step. After an error the outcome is still valid.
func findBestPlan(ctx context.Context, functions []bridge.Alternatives, track track, random *rand.Rand, progress func(string)) (outcome, error) {
	s := &search{track: track, model: newModel(functions), random: random, progress: progress, tried: map[string]bool{}, runTime: track.RunTime()}
	s.outcome.Best = make(plan, len(functions))
	err := s.run(ctx)
	return s.outcome, err
}

func (s *search) run(ctx context.Context) error {
	reserve := max(time.Duration(lastShare*float64(s.track.Left())), s.confirmTime(timing.MinRounds))
	if !s.hasTimeFor(1, reserve) {
		s.progress(fmt.Sprintf("one build takes %v a round, so trying and confirming a choice needs %v, and %v is left",
			s.runTime.Round(10*time.Millisecond), (2 * s.confirmTime(timing.MinRounds)).Round(time.Second), s.left()))
		return nil
	}
	generations := 0 // since the last confirmation
	for s.hasTimeFor(1, reserve) && s.model.mayGain(s.outcome.Best, negligible) {
		if err := s.explore(ctx, reserve); err != nil {
			return err
		}
		generations++
		// Confirming early leaves something to keep if the search is interrupted, but teaches the
		// model little. So it takes a gain that is nearly sure, and two generations after the last try.
		guess := s.model.best(s.outcome.Best)
		rounds := s.model.roundsToResolve(guess.gain - guess.spread)
		rested := s.confirmations == 0 || generations > 1
		if rested && guess.gain >= negligible && rounds <= earlyConfirmRounds && s.track.Left() > reserve+s.confirmTime(rounds) {
			generations = 0
			if err := s.confirm(ctx, guess, rounds); err != nil {
				return err
			}
		}
	}
	guess := s.model.best(s.outcome.Best)
	if guess.gain < negligible || s.track.Left() < s.confirmTime(timing.MinRounds) {
		return nil
	}
	return s.confirm(ctx, guess, s.model.roundsToResolve(guess.gain-guess.spread))
}

func (s *search) confirmTime(rounds int) time.Duration {
	return s.buildTime + 2*time.Duration(rounds)*s.runTime
}

// hasTimeFor reports whether one more build, and then a short race of some trials, would end before the reserve.
func (s *search) hasTimeFor(trials int, reserve time.Duration) bool {
	return s.track.Left()-reserve > s.buildTime+time.Duration((trials+1)*(timing.MinRounds+1))*s.runTime
}

// explore builds and races a generation, and updates the model.
func (s *search) explore(ctx context.Context, reserve time.Duration) error {
	plans := []plan{s.outcome.Best}
	for len(plans) <= generationTrials && s.hasTimeFor(len(plans), reserve) {
		trial := s.draw(plans)
		if trial == nil {
			break
		}
		if err := s.build(ctx, trial); err != nil {
			return err
		}
		plans = append(plans, trial)
	}
	if len(plans) == 1 {
		return nil
	}
	if _, err := s.race(ctx, plans, generationRounds, reserve); err != nil {
		return err
	}
	gain := s.model.best(s.outcome.Best).gain
	s.progress(fmt.Sprintf("after trial %d, the best guess would save %.1f%% more; %v left", s.outcome.Trials, percentSaved(gain), s.left()))
	return nil
}

// draw returns a plan that is not among those given, or nil if the model finds none
// worth a race. The first trial of a generation is always found.
func (s *search) draw(taken []plan) plan {
	const attempts = 20
	for range attempts {
		trial := s.model.draw(s.outcome.Best, s.random)
		if !slices.ContainsFunc(taken, func(p plan) bool { return slices.Equal(p, trial) }) {
			return trial
		}
	}
	if len(taken) == 1 {
		return s.model.mostHopeful(s.outcome.Best)
	}
	return nil
}

func (s *search) build(ctx context.Context, p plan) error {
	key := fmt.Sprint(p)
	if s.tried[key] {
		return nil
	}
	before := s.track.Left()
	if err := s.track.Build(ctx, p); err != nil {
		return err
	}
	s.tried[key] = true
	s.buildTime += (before - s.track.Left() - s.buildTime) / time.Duration(len(s.tried))
	return nil
}

// race runs up to the given rounds, ends before only the reserve is left, and updates the model.
func (s *search) race(ctx context.Context, plans []plan, rounds int, reserve time.Duration) ([]timing.Series, error) {
	before := s.track.Left()
	times, err := s.track.Race(ctx, plans, func(round int) bool {
		return round < rounds && timing.FitsAnother(round, before-s.track.Left(), before-reserve)
	})
	if err != nil {
		return nil, err
	}
	s.outcome.Trials = len(s.tried)
	s.outcome.Rounds += len(times[0])
	s.runTime = (before - s.track.Left()) / time.Duration(len(plans)*len(times[0]))
	s.model.observe(plans, times)
	return times, nil
}

// confirm races a challenger against the best plan, which it replaces if it is faster by more than the margin.
func (s *search) confirm(ctx context.Context, challenger guess, rounds int) error {
	s.confirmations++
	s.progress(fmt.Sprintf("checking in new rounds a guess that would save %.1f%% more; %v left", percentSaved(challenger.gain), s.left()))
	if err := s.build(ctx, challenger.plan); err != nil {
		return err
	}
	// The last round must not run into the end of the budget, which would lose them all.
	const spareRounds = 2
	plans := []plan{s.outcome.Best, challenger.plan}
	times, err := s.race(ctx, plans, rounds, time.Duration(spareRounds*len(plans))*s.runTime)
	if err != nil {
		return err
	}
	saved := timing.Saved(times[0], times[1])
	verdict := "not confirmed"
	if saved.Resolved() && saved.Percent > 0 {
		verdict = "confirmed"
		s.outcome.Best, s.outcome.Saving = challenger.plan, compound(s.outcome.Saving, saved)
	}
	s.progress(fmt.Sprintf("%s: it saves %.1f%% ±%.1f", verdict, saved.Percent, saved.Margin))
	return nil
}

// compound returns what two improvements save together, given that they were measured apart.
func compound(first, second timing.Saving) timing.Saving {
	return timing.Saving{
		Percent: first.Percent + second.Percent*(1-first.Percent/100),
		Margin:  math.Hypot(first.Margin, second.Margin),
	}
}

// percentSaved converts a gain in the logarithm of the time.
func percentSaved(gain float64) float64 { return 100 * (1 - math.Exp(-gain)) }

func (s *search) left() time.Duration { return max(0, s.track.Left()).Round(time.Second) }
