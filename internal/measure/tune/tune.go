package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// This file runs a search on real builds.

// maxFunctions is how many of the most promising functions are tuned. Ten minutes give
// about forty trials, which can tell apart the effects of that many.
const maxFunctions = 10

// A Job tunes one command's profile.
type Job struct {
	Request  store.Request
	NewLab   func(store.Result) (*timing.Lab, error)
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

// Run searches, and stores the choices that it confirms. It does so even after the search
// has failed or been interrupted, and then returns the result together with the error.
func (j Job) Run(ctx context.Context) (store.Result, *Tuning, error) {
	r, err := store.Preview(ctx, j.Request)
	if err != nil {
		return r, nil, err
	}
	found, searchErr := j.search(ctx, r)
	if searchErr != nil && found.Changes == nil {
		return r, nil, searchErr
	}
	// Storing the choices again forgets those of functions that are gone. It also clears
	// the mark "changed since tuning", which is right if this search has tried others.
	renewed := slices.ContainsFunc(r.Tuned, func(f bridge.Tuned) bool { return f.Gone || (f.Changed && found.Trials > 0) })
	if found.Changes != nil || renewed {
		j.Request.Retune = choicesOf(found.Changes)
	}
	if j.Request.Retune != nil || j.Request.Output != "" {
		j.Request.Options.Workspace = nil // The code may have been edited during the search.
		if r, err = store.Update(context.WithoutCancel(ctx), j.Request); err != nil {
			return r, nil, err
		}
	}
	return r, &found, searchErr
}

// search runs until the deadline, though the first build may take longer. After an
// error, the result holds what had been confirmed.
func (j Job) search(ctx context.Context, r store.Result) (Tuning, error) {
	functions, err := bridge.ListAlternatives(ctx, r.BridgeInputs(), r.Options)
	if err != nil || functions == nil {
		return Tuning{}, problem.WithFlags(err)
	}
	t := &labTrack{refresh: r, functions: functions[:min(len(functions), maxFunctions)], deadline: j.Deadline, builds: map[string]*workload.Build{}}
	if t.lab, err = j.NewLab(r); err != nil {
		return Tuning{}, err
	}
	defer t.lab.Close() //nolint:errcheck // nothing is lost with its files
	if err := t.Build(ctx, make(plan, len(t.functions))); err != nil {
		return Tuning{}, err
	}

	limited, cancel := context.WithDeadline(ctx, j.Deadline)
	defer cancel()
	outcome, err := findBestPlan(limited, t.functions, t, rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())), j.Progress)
	if errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	return Tuning{
		Changes: t.changes(outcome.Best), Saving: outcome.Saving,
		Functions: len(t.functions), Trials: outcome.Trials, Rounds: outcome.Rounds, Alternating: t.alternating,
	}, err
}

// changes returns the choices in which a plan differs from the profile.
func (t *labTrack) changes(p plan) []NewChoice {
	var changes []NewChoice
	for i, f := range t.functions {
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
	lab       *timing.Lab
	refresh   store.Result          // with the choices that the profile has
	functions []bridge.Alternatives // the most promising first
	deadline  time.Time

	builds      map[string]*workload.Build // by the text of their plans
	alternating timing.Reason
}

func (t *labTrack) RunTime() time.Duration { return t.lab.RunTime() }

func (t *labTrack) Left() time.Duration { return time.Until(t.deadline) }

func (t *labTrack) Build(ctx context.Context, p plan) error {
	key, name := fmt.Sprint(p), fmt.Sprint("as trial ", len(t.builds))
	if t.builds[key] != nil {
		return nil
	}
	if len(t.builds) == 0 {
		name = "with the refreshed profile"
	}
	retuned, err := t.refresh.Retuned(ctx, choicesOf(t.changes(p)))
	if err != nil {
		return err
	}
	t.builds[key], err = t.lab.Build(ctx, name, retuned.Refreshed)
	return err
}

func (t *labTrack) Race(ctx context.Context, plans []plan, more func(round int) bool) ([]timing.Series, error) {
	var builds []*workload.Build
	for _, p := range plans {
		builds = append(builds, t.builds[fmt.Sprint(p)])
	}
	race, err := t.lab.Race(ctx, builds, more)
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
