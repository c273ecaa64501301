package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
)

// This file runs a search on real builds.

// maxFunctions is how many of the most promising functions are tuned. Ten minutes give
// about forty trials, which can tell apart the effects of that many.
const maxFunctions = 10

// trials are the builds that a search may try.
type trials struct {
	// Functions are the candidates, the most promising first.
	Functions []bridge.Alternatives

	// Refresh returns the profile with other choices for some of them.
	Refresh func(ctx context.Context, choices map[string]bridge.Choice) (*profile.Profile, error)

	Lab      *timing.Lab
	Deadline time.Time
	Progress func(string)
}

// A Tuning is what tuning has found.
type Tuning struct {
	// Changes are the choices that were confirmed to be better. Saving is what they
	// save together, against the profile without them.
	Changes []NewChoice `json:"changes,omitempty"`
	timing.Saving

	Functions int `json:"functions"` // whose choices were tried
	Trials    int `json:"trials"`    // the builds with other choices
	Rounds    int `json:"rounds"`

	// Alternating says why the builds took turns, if they did.
	Alternating timing.Reason `json:"alternating,omitempty"`
}

// A NewChoice is a new choice for a function.
type NewChoice struct {
	Function string        `json:"function"`
	From     bridge.Choice `json:"from"`
	To       bridge.Choice `json:"to"`
}

// run searches until the deadline, though the first build may take longer. After an
// error, the result holds what had been confirmed.
func (j trials) run(ctx context.Context) (Tuning, error) {
	j.Functions = j.Functions[:min(len(j.Functions), maxFunctions)]
	result := Tuning{Functions: len(j.Functions)}
	t := &labTrack{trials: j, builds: map[string]*workload.Build{}}
	if err := t.Build(ctx, make(plan, len(j.Functions))); err != nil {
		return result, err
	}

	limited, cancel := context.WithDeadline(ctx, j.Deadline)
	defer cancel()
	outcome, err := findBestPlan(limited, j.Functions, t, rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())), j.Progress)
	if errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	result.Changes, result.Saving = j.changes(outcome.Best), outcome.Saving
	result.Trials, result.Rounds, result.Alternating = outcome.Trials, outcome.Rounds, t.alternating
	return result, err
}

func (j trials) changes(p plan) []NewChoice {
	var changes []NewChoice
	for i, f := range j.Functions {
		if p[i] != 0 {
			changes = append(changes, NewChoice{Function: f.Function, From: f.Choices[0], To: f.Choices[p[i]]})
		}
	}
	return changes
}

// choicesOf returns the new choice of each changed function.
func choicesOf(changes []NewChoice) map[string]bridge.Choice {
	choices := map[string]bridge.Choice{}
	for _, c := range changes {
		choices[c.Function] = c.To
	}
	return choices
}

// A labTrack is a track of real builds.
type labTrack struct {
	trials
	builds      map[string]*workload.Build // by the text of their plans
	alternating timing.Reason
}

func (t *labTrack) RunTime() time.Duration { return t.Lab.RunTime() }

func (t *labTrack) Left() time.Duration { return time.Until(t.Deadline) }

func (t *labTrack) Build(ctx context.Context, p plan) error {
	key, name := fmt.Sprint(p), fmt.Sprint("as trial ", len(t.builds))
	if t.builds[key] != nil {
		return nil
	}
	if len(t.builds) == 0 {
		name = "with the refreshed profile"
	}
	refreshed, err := t.Refresh(ctx, choicesOf(t.changes(p)))
	if err != nil {
		return err
	}
	t.builds[key], err = t.Lab.Build(ctx, name, refreshed)
	return err
}

func (t *labTrack) Race(ctx context.Context, plans []plan, more func(round int) bool) ([]timing.Series, error) {
	var builds []*workload.Build
	for _, p := range plans {
		builds = append(builds, t.builds[fmt.Sprint(p)])
	}
	race, err := t.Lab.Race(ctx, builds, more)
	if err != nil {
		return nil, err
	}
	for _, j := range race.Jobs {
		t.alternating = cmp.Or(t.alternating, j.Turns)
	}
	times := make([]timing.Series, len(plans))
	for i := range times {
		times[i] = race.Overall(i)
	}
	return times, nil
}
