// Package record gets new CPU profiles, from the user's program, its benchmarks or a server, and adds them to a default.pgo.
//
// It is the only package that contacts a server of the user's. Credentials go to
// the URL that they were given for and nowhere else, and no error holds them.
package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// A Job says where to take samples.
type Job struct {
	Endpoints []Endpoint

	// Workload runs for Length: its benchmarks if it selects any, or else the program if
	// its Args are not nil. Its go command is filled in from the profile.
	Workload workload.Spec
	Length   time.Duration

	// Step is told of each long wait, Progress of what happens meanwhile, and Warn of a source that has failed beside others.
	Step, Progress, Warn func(string)
}

// Run takes the samples, and has the store add them to the request's inputs. If that fails, the
// samples that are in no file are saved, and the error says where.
func (j Job) Run(ctx context.Context, req store.Request) (r store.Result, benchmarks []Benchmark, err error) {
	remembered, err := store.Remembered(ctx, req)
	if err != nil {
		return r, nil, err
	}
	j.Workload.Go = workload.OnThisMachine(remembered)
	taken, benchmarks, err := j.take(ctx)
	req.Inputs = slices.Concat(req.Inputs, taken)
	if err == nil {
		if ctx.Err() != nil { // Ctrl-C has ended a recording of the program early, and its samples are still stored.
			ctx = context.WithoutCancel(ctx)
		}
		r, err = store.Update(ctx, req)
	}
	if err != nil {
		return r, nil, rescue(req.Inputs, err)
	}
	return r, benchmarks, nil
}

// take records from the workload and from the servers.
func (j Job) take(ctx context.Context) (taken []store.Source, benchmarks []Benchmark, err error) {
	var p *profile.Profile
	switch {
	case j.Workload.Bench != "":
		j.Step(fmt.Sprintf("recording benchmarks for about %v", j.Length))
		p, benchmarks, err = j.benchmarks(ctx)
		taken = []store.Source{store.Unsaved("the benchmarks", p)}
	case j.Workload.Args != nil:
		j.Step(fmt.Sprintf("recording the program for about %v; Ctrl-C ends that early", j.Length))
		p, err = j.program(ctx)
		taken = []store.Source{store.Unsaved("the program", p)}
	}
	if err != nil {
		return nil, nil, err
	}
	if j.Endpoints == nil {
		return taken, benchmarks, nil
	}
	fetched, err := j.fetch(ctx)
	if err != nil && taken != nil && ctx.Err() == nil {
		j.Warn(err.Error())
		err = nil
	}
	return append(taken, fetched...), benchmarks, err
}

// fetch records from all the endpoints at once, as one recording. It fails only if all of them do.
func (j Job) fetch(ctx context.Context) ([]store.Source, error) {
	what := j.Endpoints[0].String()
	if len(j.Endpoints) > 1 {
		what = fmt.Sprintf("%d URLs", len(j.Endpoints))
	}
	j.Step(fmt.Sprintf("recording from %s for up to %ds", what, j.Endpoints[0].seconds))
	j.Progress("waiting for " + what)
	profiles, failures := make([]*profile.Profile, len(j.Endpoints)), make([]error, len(j.Endpoints))
	var fetches sync.WaitGroup
	for i, e := range j.Endpoints {
		fetches.Go(func() { profiles[i], failures[i] = e.Fetch(ctx) })
	}
	fetches.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(j.Endpoints) == 1 && failures[0] != nil {
		return nil, failures[0]
	}

	var fetched []store.Source
	for i, e := range j.Endpoints {
		if failures[i] != nil {
			j.Warn(failures[i].Error())
			continue
		}
		if err := e.cutShort(profiles[i]); err != nil {
			j.Warn(fmt.Sprintf("%v: %v", e, err))
		}
		s := store.Unsaved(e.String(), profiles[i])
		s.SameRecording = fetched != nil
		fetched = append(fetched, s)
	}
	if fetched == nil {
		return nil, fmt.Errorf("none of the %s gave a profile, so nothing is recorded", what)
	}
	return fetched, nil
}

// rescue saves the sources that are in no file, after err has kept them out of the profile.
// It returns err with the names of the files that hold them.
func rescue(sources []store.Source, err error) error {
	unsaved := slices.DeleteFunc(slices.Clone(sources), func(s store.Source) bool { return s.IsSaved() || len(s.Profile.Sample) == 0 })
	if len(unsaved) == 0 {
		return err
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	dir, saveErr := os.MkdirTemp("", "pgorefresh-samples-")
	var flags []string
	for i, s := range unsaved {
		file := filepath.Join(dir, fmt.Sprintf("%d.pprof", i+1))
		data, encodeErr := pgofile.Encode(s.Profile)
		saveErr = cmp.Or(saveErr, encodeErr)
		if saveErr == nil {
			saveErr = os.WriteFile(file, data, 0o600)
		}
		flags = append(flags, "-i "+file)
	}
	if saveErr != nil {
		return fmt.Errorf("%w; the new samples could not be kept either: %w", err, saveErr)
	}
	if p, ok := errors.AsType[*problem.Error](err); ok && p.Kind == problem.Unrelated {
		return fmt.Errorf("%w; the samples are kept in %s", err, dir)
	}
	return fmt.Errorf("%w; the new samples are kept, and pgorefresh record %s adds them", err, strings.Join(flags, " "))
}
