package tune

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
)

// A simulation is a track with known effects, on a machine whose speed varies threefold between rounds.
type simulation struct {
	t       *testing.T
	random  *rand.Rand
	effects func(plan) float64 // the share of the CPU time that a plan adds
	noise   float64            // of one build in one round

	left    time.Duration
	runTime time.Duration
	built   []plan
	races   []simulatedRace
	stopped func() bool // says when the user interrupts; may be nil
}

type simulatedRace struct {
	plans []plan
	times []timing.Series
}

const (
	simulatedBuild = 5 * time.Second
	simulatedRun   = 400 * time.Millisecond
)

func simulate(t *testing.T, seed uint64, effects func(plan) float64) *simulation {
	return &simulation{t: t, random: rand.New(rand.NewPCG(seed, 1)), effects: effects, noise: 0.015, left: 10 * time.Minute, runTime: simulatedRun}
}

func (s *simulation) Left() time.Duration { return s.left }

func (s *simulation) RunTime() time.Duration { return s.runTime }

func (s *simulation) isBuilt(p plan) bool {
	return slices.Max(p) == 0 || slices.ContainsFunc(s.built, func(b plan) bool { return slices.Equal(b, p) })
}

func (s *simulation) Build(_ context.Context, p plan) error {
	if !s.isBuilt(p) {
		s.built = append(s.built, p)
		s.left -= simulatedBuild
	}
	return nil
}

func (s *simulation) Race(_ context.Context, plans []plan, more func(int) bool) ([]timing.Series, error) {
	if s.stopped != nil && s.stopped() {
		return nil, context.Canceled
	}
	times := make([]timing.Series, len(plans))
	for round, another := 1, true; another; round++ {
		another = more(round) || round < timing.MinRounds
		speed := 1 + 2*s.random.Float64()
		for i, p := range plans {
			if !s.isBuilt(p) {
				s.t.Fatalf("the plan %v is raced but was not built", p)
			}
			times[i] = append(times[i], speed*math.Exp(s.effects(p)+s.noise*s.random.NormFloat64()))
			s.left -= s.runTime
		}
	}
	s.races = append(s.races, simulatedRace{plans, times})
	return times, nil
}

func (s *simulation) search(functions []bridge.Alternatives) (outcome, error) {
	return findBestPlan(s.t.Context(), functions, s, s.random, func(string) {})
}

func (s *simulation) mustSearch(functions []bridge.Alternatives) outcome {
	s.t.Helper()
	outcome, err := s.search(functions)
	scenario.Must(s.t, err)
	return outcome
}

// candidates returns n functions with three choices each, and less promise for each than for the last.
func candidates(n int) []bridge.Alternatives {
	var functions []bridge.Alternatives
	for i := range n {
		functions = append(functions, bridge.Alternatives{
			Function: fmt.Sprint("f", i),
			Choices:  []bridge.Choice{bridge.InlineUsual, bridge.InlineFlat, bridge.InlineNone},
			Promise:  0.3 / float64(i+1),
		})
	}
	return functions
}

// sumOf returns effects that add up, given by function and then by choice.
func sumOf(effects map[int][3]float64) func(plan) float64 {
	return func(p plan) float64 {
		sum := 0.0
		for f, choice := range p {
			sum += effects[f][choice]
		}
		return sum
	}
}

var threeGains = sumOf(map[int][3]float64{0: {0, -0.01, -0.04}, 1: {0, 0.02, 0.03}, 3: {0, -0.015, 0.01}, 7: {0, 0, -0.01}})

func TestSearchFindsTheGains(t *testing.T) {
	const seeds, possible = 40, 0.065
	mean, held := 0.0, 0
	for seed := range uint64(seeds) {
		s := simulate(t, seed, threeGains)
		outcome := s.mustSearch(candidates(10))
		gain := -threeGains(outcome.Best)
		if gain < 0.04 || s.left < 0 {
			t.Errorf("seed %d: the plan %v gains %.3f of %.3f, with %v left", seed, outcome.Best, gain, possible, s.left)
		}
		mean += gain / seeds
		if math.Abs(100*(1-math.Exp(-gain))-outcome.Saving.Percent) <= outcome.Saving.Margin {
			held++
		}
	}
	if mean < 0.9*possible || held < seeds*85/100 {
		t.Errorf("the mean gain is %.3f of %.3f, and %d of %d margins hold the true one", mean, possible, held, seeds)
	}
}

func TestSearchKeepsTheBestPlan(t *testing.T) {
	const seeds = 100
	for name, test := range map[string]struct {
		effects    func(plan) float64
		maxChanged int
	}{
		"no choice matters":  {sumOf(nil), seeds / 20},
		"every change hurts": {func(p plan) float64 { return 0.01 * float64(min(1, slices.Max(p))) }, 0},
	} {
		changed := 0
		for seed := range uint64(seeds) {
			if outcome := simulate(t, seed, test.effects).mustSearch(candidates(10)); slices.Max(outcome.Best) > 0 {
				changed++
			}
		}
		if changed > test.maxChanged {
			t.Errorf("%s: the plan changed in %d of %d searches, want at most %d", name, changed, seeds, test.maxChanged)
		}
	}
}

// The model takes effects to add up. Where they do not, the confirmation must still keep a slower plan out.
func TestSearchSurvivesInteractions(t *testing.T) {
	effects := func(p plan) float64 {
		if p[0] > 0 && p[1] > 0 {
			return 0.03
		}
		return -0.03 * float64(min(1, p[0]+p[1]))
	}
	for seed := range uint64(40) {
		if outcome := simulate(t, seed, effects).mustSearch(candidates(4)); effects(outcome.Best) > 0 {
			t.Errorf("seed %d: the plan %v is slower than the first", seed, outcome.Best)
		}
	}
}

func TestWinnerIsConfirmedInARaceOfItsOwn(t *testing.T) {
	s := simulate(t, 1, sumOf(map[int][3]float64{0: {0, 0, -0.04}}))
	outcome := s.mustSearch(candidates(3))
	confirms := func(r simulatedRace) bool {
		return len(r.plans) == 2 && slices.Equal(r.plans[1], outcome.Best) && timing.Saved(r.times[0], r.times[1]) == outcome.Saving
	}
	if i := slices.IndexFunc(s.races, confirms); outcome.Best[0] != 2 || i < 1 {
		t.Errorf("the plan %v with %+v was confirmed in race %d, want one after the first", outcome.Best, outcome.Saving, i)
	}
}

func TestInterruptKeepsWhatIsConfirmed(t *testing.T) {
	for races, wantGain := range map[int]bool{1: false, 3: true} {
		s := simulate(t, 1, threeGains)
		s.stopped = func() bool { return len(s.races) == races }
		outcome, err := s.search(candidates(10))
		if !errors.Is(err, context.Canceled) || (threeGains(outcome.Best) < 0) != wantGain || outcome.Saving.Resolved() != wantGain {
			t.Errorf("after %d races: got %+v and %v, want a gain: %v", races, outcome, err, wantGain)
		}
	}
}

func TestTrialsChangeIndependentFunctions(t *testing.T) {
	functions := candidates(6)
	functions[0].Inlines = []string{"f1"}
	s := simulate(t, 1, sumOf(nil))
	s.mustSearch(functions)
	changes := 0
	for _, r := range s.races {
		for _, p := range r.plans[1:] {
			if p[0] != r.plans[0][0] && p[1] != r.plans[0][1] {
				t.Errorf("the trial %v changes both f0 and f1, which is inlined into it, from %v", p, r.plans[0])
			}
		}
	}
	for _, p := range s.built {
		changes += len(slices.DeleteFunc(slices.Clone(p), func(choice int) bool { return choice == 0 }))
	}
	if changes < 2*len(s.built) {
		t.Errorf("%d builds made %d changes, want several in each", len(s.built), changes)
	}
}

func TestSearchEndsWhenNothingIsLeftToLearn(t *testing.T) {
	s := simulate(t, 1, sumOf(map[int][3]float64{0: {0, 0.05, 0.05}}))
	if outcome := s.mustSearch(candidates(1)); outcome.Best[0] != 0 || s.left < 8*time.Minute {
		t.Errorf("got %+v with %v left, want the first plan and most of the budget", outcome, s.left)
	}
}

func TestSearchKeepsToShortBudgets(t *testing.T) {
	for budget := 20 * time.Second; budget < 3*time.Minute; budget += 7 * time.Second {
		s := simulate(t, 1, threeGains)
		s.left = budget
		if outcome := s.mustSearch(candidates(10)); s.left < 0 || outcome.Trials == 0 {
			t.Errorf("with %v: %d trials, and %v left", budget, outcome.Trials, s.left)
		}
	}
	s := simulate(t, 1, threeGains)
	s.left = 0
	if outcome := s.mustSearch(candidates(10)); outcome.Trials > 0 {
		t.Errorf("with no time: %d trials", outcome.Trials)
	}
}

func TestSearchOfSlowWorkload(t *testing.T) {
	for runTime, wantGain := range map[time.Duration]bool{20 * time.Second: true, 40 * time.Second: false} {
		s := simulate(t, 1, func(p plan) float64 { return -0.2 * float64(min(1, p[0])) })
		s.runTime = runTime
		outcome := s.mustSearch(candidates(1))
		if (outcome.Best[0] > 0) != wantGain || s.left < 0 || (!wantGain && s.built != nil) {
			t.Errorf("with runs of %v: got %+v after %d builds, with %v left", runTime, outcome, len(s.built), s.left)
		}
	}
}
