package tune

import (
	"context"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// A Job tunes one command's profile.
type Job struct {
	Request  store.Request
	NewLab   func(store.Result) (*timing.Lab, error)
	Deadline time.Time
	Progress func(string)
}

// Run searches, and stores the choices that it confirms. It does so even after the search
// has failed or been interrupted, and then returns the result together with the error.
func (s Job) Run(ctx context.Context) (store.Result, *Tuning, error) {
	r, err := store.Preview(ctx, s.Request)
	if err != nil {
		return r, nil, err
	}
	found, searchErr := s.search(ctx, r)
	if searchErr != nil && found.Changes == nil {
		return r, nil, searchErr
	}
	// A choice that has stood another search is stored anew, for the function as it is now.
	renewed := slices.ContainsFunc(r.Tuned, func(f bridge.Tuned) bool { return f.Gone || (f.Changed && found.Trials > 0) })
	if found.Changes != nil || renewed {
		s.Request.Retune = choicesOf(found.Changes)
	}
	if s.Request.Retune != nil || s.Request.Output != "" {
		s.Request.Options.Workspace = nil // The code may have been edited during the search.
		if r, err = store.Update(context.WithoutCancel(ctx), s.Request); err != nil {
			return r, nil, err
		}
	}
	return r, &found, searchErr
}

func (s Job) search(ctx context.Context, r store.Result) (Tuning, error) {
	functions, err := bridge.ListAlternatives(ctx, r.BridgeInputs(), r.Options)
	if err != nil || functions == nil {
		return Tuning{}, problem.WithFlags(err)
	}
	lab, err := s.NewLab(r)
	if err != nil {
		return Tuning{}, err
	}
	defer lab.Close() //nolint:errcheck // nothing is lost with its files
	return trials{
		Functions: functions,
		Refresh: func(ctx context.Context, changes map[string]bridge.Choice) (*profile.Profile, error) {
			retuned, err := r.Retuned(ctx, changes)
			return retuned.Refreshed, err
		},
		Lab:      lab,
		Deadline: s.Deadline,
		Progress: s.Progress,
	}.run(ctx)
}
