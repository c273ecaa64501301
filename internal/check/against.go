package check

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/oldcode"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// Run checks one command's profile. The sample, which may be nil, is a new one to compare it with.
func Run(ctx context.Context, req store.Request, sample *store.Source, limits Limits) (store.Result, *Verdict, error) {
	sampledBinary := ""
	if sample != nil && req.Options.OldBinary != "" && isRefreshed(req) {
		// A refreshed profile no longer needs its executable, so the one that is given is the sample's.
		req.Options.OldBinary, sampledBinary = "", req.Options.OldBinary
	}
	r, err := store.Preview(ctx, req)
	if err != nil {
		return r, nil, err
	}
	var drift *Drift
	if sample != nil {
		if drift, err = compareWithSample(ctx, r, *sample, sampledBinary); err != nil {
			return r, nil, err
		}
	}
	return r, Judge(r.Report, drift, limits, time.Now()), nil
}

func isRefreshed(req store.Request) bool {
	sources := req.Inputs
	if home, err := store.Read(req.Home); sources == nil && err == nil {
		sources = []store.Source{home}
	}
	return slices.ContainsFunc(sources, func(s store.Source) bool { return recording.States(s.Profile) != nil })
}

// compareWithSample carries a sample to today's code, and compares a refreshed profile with it. It adds the sample's warnings to r's.
func compareWithSample(ctx context.Context, r store.Result, sample store.Source, executable string) (*Drift, error) {
	if len(sample.Profile.Sample) > 0 {
		sample.Profile = input.Standardize(sample.Profile)
	}
	cmd, given := r.Go(), r.Options
	opts := bridge.Options{
		Dir: given.Dir, Package: given.Package, Mod: given.Mod, Binary: given.Binary, OldBinary: executable,
		GOOS: cmd.GOOS, GOARCH: cmd.GOARCH, Tags: &cmd.Tags, CGOEnabled: new(cmd.CGOEnabled == "1"), FIPS140: cmd.FIPS140,
		Guess: new(false), Nested: new(false), Withhold: new(false),
		Workspace: given.Workspace, Progress: given.Progress,
	}
	// Any other value of -old names the code of the profile. The sample may be of later code, so that is searched for.
	if given.Old == oldcode.None {
		opts.Old = oldcode.None
	}
	carried, err := store.Preview(ctx, store.Request{Options: opts, Inputs: []store.Source{sample}})
	if err != nil {
		return nil, err
	}
	r.Warnings = append(r.Warnings, carried.Warnings...)

	env, err := cmd.Env(ctx)
	if err != nil {
		return nil, err
	}
	inStd := func(pkg string) bool {
		_, err := os.Stat(filepath.Join(env.GOROOT, "src", pkg))
		return err == nil && !strings.HasPrefix(pkg, "cmd/")
	}
	drift := Compare(r.Refreshed, carried.Refreshed, inStd)
	if drift.Samples == 0 {
		return nil, fmt.Errorf("-against %s: none of its samples is in a call that this program makes today; record it while the program is busy", sample.Name)
	}
	return &drift, nil
}
