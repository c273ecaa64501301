// Package store is the only way to change a default.pgo.
//
// A recording may come from a production server, and often cannot be made again. So every command's
// [Request] goes through the same three steps:
//
//  1. Update (update.go). The file is read under a lock, after the slow work of sampling or
//     tuning, and is refreshed. It is looked at once more just before it is replaced.
//  2. Admit (admit.go). A new recording must have samples in this program.
//  3. Refuse losses (losses.go). Each recording and setting that the file loses needs a reason.
//
// [Preview] gives the same result and writes nothing. Unlike those of package bridge,
// the errors and warnings here name the files and the flags.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// A Request says what to make of one command's profile.
type Request struct {
	Home    string         // the command's default.pgo, which need not exist
	Options bridge.Options // with the command as its Package

	// Inputs take the place of the recordings in Home. With Options.Blend they
	// are added to those, unless Replace is set.
	Inputs  []Source
	Replace bool

	// Retune holds new choices for some functions. The others keep those that the file has when it is written.
	Retune map[string]bridge.Choice

	Output string // the file to write in place of Home, even if nothing changes
	DryRun bool   // do all but write

	Finder pgofile.Finder // may be nil
}

// A Source is a profile with the name by which messages know it.
type Source struct {
	bridge.Input
	Name string
}

// A Result is what has become of a [Request], or would.
type Result struct {
	*bridge.Report
	Inputs   []string  `json:"inputs"`
	Output   string    `json:"output,omitempty"` // the file that a refresh writes, or would
	Written  bool      `json:"written"`
	Size     *FileSize `json:"size,omitempty"`     // of the file that was written
	Conflict bool      `json:"conflict,omitempty"` // git has a merge conflict over the profile

	// InPlace says that Output is a command's default.pgo, which go build finds by itself.
	InPlace bool `json:"-"`

	// JoinsSides says that the inputs are the sides of that conflict.
	JoinsSides bool `json:"-"`

	// Refreshed is the result, and Given are what it was made from.
	Refreshed *profile.Profile `json:"-"`
	Given     []Source         `json:"-"`

	// Options are those that it was made with.
	Options bridge.Options `json:"-"`

	copies []string // see pluginGroup
}

// A FileSize holds the bytes of a profile before and after a change. It is 0 where there is no file.
type FileSize struct {
	Before int64 `json:"before"`
	After  int64 `json:"after"`
}

// ErrNoProfile says that a command has no default.pgo, and that no other input was given.
var ErrNoProfile = errors.New("there is no profile to refresh")

// Preview refreshes a profile in memory.
func Preview(ctx context.Context, req Request) (Result, error) {
	var held content
	if req.Inputs == nil || req.Options.Blend != nil || slices.ContainsFunc(req.Inputs, req.isHome) {
		held = readContent(ctx, req.Home)
	}
	return req.refresh(ctx, held, false)
}

func (req Request) isHome(s Source) bool { return pgofile.SamePlace(s.File, req.Home) }

// refresh refreshes the request's inputs and what Home holds. If inPlace is set, the result is to replace Home.
func (req Request) refresh(ctx context.Context, held content, inPlace bool) (Result, error) {
	sources, err := req.sources(held, inPlace)
	if err != nil {
		return Result{}, err
	}
	r := Result{InPlace: inPlace, Given: sources, Options: req.Options, Conflict: held.unmerged, JoinsSides: held.ancestor != nil}
	for _, s := range sources {
		if s.Role == bridge.Held || s.Role == bridge.New {
			r.Inputs = append(r.Inputs, s.Name)
		}
	}
	if r.JoinsSides && r.Options.Blend == nil && req.Inputs == nil {
		r.Options.Blend = new(bridge.Blend)
	}
	var host string
	host, r.copies = req.pluginGroup(ctx, held)
	r.Options.Package = cmp.Or(owner(req.Home, sources[0].Profile), host, req.Options.Package)
	if err = r.merge(ctx); err == nil && req.Retune != nil {
		r, err = r.Retuned(ctx, req.Retune)
	}
	if err == nil && r.Options.Package != req.Options.Package {
		r.Warnings = append(r.Warnings, problem.Newf(problem.SharedFile, "%s is also the profile of %s, and follows that command's code", req.Home, r.Package))
	}
	return r, err
}

// sources returns the inputs of the refresh, with their roles.
func (req Request) sources(held content, inPlace bool) ([]Source, error) {
	isInput := slices.ContainsFunc(req.Inputs, req.isHome)
	keeps := req.Inputs == nil || isInput || (req.Options.Blend != nil && !req.Replace)
	switch {
	case held.err != nil && !req.Replace && req.Inputs != nil && !isInput:
		return nil, startAnew(held.err)
	case held.err != nil && !req.Replace:
		return nil, held.err
	case held.versions == nil && (req.Inputs == nil || isInput):
		return nil, fmt.Errorf("%s: %w", req.Home, ErrNoProfile)
	}

	var sources []Source
	for _, s := range req.Inputs {
		if req.isHome(s) {
			continue
		}
		// An input counts as new, and so loses its labels and private paths, unless it is a refreshed profile that is only previewed or exported.
		if inPlace || recording.States(s.Profile) == nil {
			s.Role = bridge.New
		}
		sources = append(sources, s)
	}
	if keeps {
		sources = slices.Concat(held.versions, sources, held.ancestor)
	} else {
		for _, s := range held.versions {
			s.Role = bridge.Replaced
			sources = append(sources, s)
		}
		sources = append(sources, held.ancestor...)
	}
	now := time.Now()
	for i, s := range sources {
		if req.Options.Blend != nil || held.ancestor != nil || (inPlace && s.Role == bridge.New) {
			sources[i].Now = now
		}
	}
	return sources, nil
}

// merge runs the refresh, and fills in r.Refreshed and r.Report.
func (r *Result) merge(ctx context.Context) (err error) {
	if r.Refreshed, r.Report, err = bridge.Merge(ctx, r.BridgeInputs(), r.Options); err != nil {
		return r.explain(err)
	}
	for i, w := range r.Warnings {
		named := *w
		named.Err = r.explain(w)
		r.Warnings[i] = &named
	}
	return nil
}

// BridgeInputs returns the sources as package bridge takes them.
func (r Result) BridgeInputs() []bridge.Input {
	inputs := make([]bridge.Input, len(r.Given))
	for i, s := range r.Given {
		inputs[i] = s.Input
	}
	return inputs
}

// Retuned refreshes the same sources with some choices changed. It forgets those for functions that are gone.
func (r Result) Retuned(ctx context.Context, changes map[string]bridge.Choice) (Result, error) {
	r.Options.Choices = map[string]bridge.Choice{}
	for _, f := range r.Tuned {
		if !f.Gone {
			r.Options.Choices[f.Function] = f.Choice
		}
	}
	maps.Copy(r.Options.Choices, changes)
	err := r.merge(ctx)
	return r, err
}

// explain adds the names of the files and the flags to an error or a warning of package bridge.
func (r Result) explain(err error) error {
	names := r.Inputs
	if p, ok := errors.AsType[*bridge.Error](err); ok && p.Inputs() != nil {
		names = nil
		for _, i := range p.Inputs() {
			names = append(names, r.Given[i].Name)
		}
	}
	return fmt.Errorf("%s: %w", strings.Join(names, ", "), problem.WithFlags(err))
}

// Current returns the inputs as one profile, without refreshing them.
func (r Result) Current() (*profile.Profile, error) {
	var given input.Files
	for _, s := range r.Given {
		if (s.Role == bridge.Held || s.Role == bridge.New) && len(s.Profile.Sample) > 0 {
			given = append(given, input.File{Profile: s.Profile})
		}
	}
	switch len(given) {
	case 0:
		return r.Given[0].Profile, nil
	case 1:
		return given[0].Profile, nil
	}
	return profile.Merge(given.Profiles())
}

// AsTaken returns the recordings of the result as they were taken, in one profile.
func (r Result) AsTaken() (*profile.Profile, error) {
	var taken []*profile.Profile
	for _, b := range recording.Open(r.Refreshed, recording.ReadState(r.Refreshed)) {
		taken = append(taken, b.Scaled().Profile)
	}
	if len(r.Refreshed.Sample) == 0 {
		return r.Refreshed, nil
	}
	return profile.Merge(taken)
}

// Go returns the go command for the platform and the tags that the profile was refreshed for.
func (r Result) Go() gotool.Command {
	cmd := r.Target.Command()
	cmd.Dir, cmd.Mod = r.Options.Dir, r.Options.Mod
	return gotool.Command(cmd)
}
