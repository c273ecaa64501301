package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
	"golang.org/x/term"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/report"
)

// This file reads a target's profiles, and has the library refresh them.

// A source is an input, with the name by which messages know it.
type source struct {
	bridge.Input
	name string

	unmerged bool     // git has a merge conflict over its File
	inIndex  bool     // it is one side of that conflict
	dropped  []string // the IDs of its recordings that the other side has dropped
}

func inputsOf(sources []source) []bridge.Input {
	inputs := make([]bridge.Input, len(sources))
	for i, s := range sources {
		inputs[i] = s.Input
	}
	return inputs
}

func namesOf(sources []source) []string {
	names := make([]string, len(sources))
	for i, s := range sources {
		names[i] = s.name
	}
	return names
}

// about names the sources that an error or a warning of the library is about.
func about(sources []source, err error) string {
	if p, ok := errors.AsType[*bridge.Error](err); ok && p.Inputs() != nil {
		var chosen []source
		for _, i := range p.Inputs() {
			chosen = append(chosen, sources[i])
		}
		sources = chosen
	}
	return strings.Join(namesOf(sources), ", ")
}

// stdinName stands for standard input where a flag names a profile.
const stdinName = "-"

// inputPath is like path, for a profile that may come from standard input.
func (f *flags) inputPath(name string) string {
	if name == stdinName {
		return name
	}
	return f.path(name)
}

// unsaved returns the source for a profile that is in no file. Unlike a committed one,
// it is taken to be of the newest code that fits it.
func unsaved(name string, p *profile.Profile) source {
	return source{Input: bridge.Input{Profile: p, File: os.DevNull}, name: name}
}

func (c *command) readFile(file string) (source, error) {
	if file == stdinName {
		p, err := c.stdinProfile()
		return unsaved("standard input", p), err
	}
	c.progress.Set("reading " + file)
	p, err := pgofile.Read(file)
	if err != nil {
		return source{}, err
	}
	absolute, err := filepath.Abs(file)
	return source{Input: bridge.Input{Profile: p, File: absolute}, name: file}, err
}

// readStdin reads the profile on standard input. It gives up when ctx ends.
func readStdin(ctx context.Context, stdin *os.File) (*profile.Profile, error) {
	if term.IsTerminal(int(stdin.Fd())) {
		return nil, usagef("standard input is a terminal; pipe a profile into it, or name a file")
	}
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = pgofile.ReadAll(stdin)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err != nil {
			return nil, fmt.Errorf("standard input: %w", err)
		}
	}
	if len(data) == 0 {
		return nil, errors.New("standard input is empty; check the command that was to write the profile")
	}
	p, err := pgofile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("standard input: %w", err)
	}
	return p, nil
}

func (c *command) read(t target) ([]source, error) {
	if c.inputs == nil {
		if sides, err := c.readConflict(t); sides != nil || err != nil {
			return sides, err
		}
	}
	var sources []source
	for _, file := range t.inputs {
		s, err := c.readFile(file)
		if errors.Is(err, fs.ErrNotExist) && c.inputs == nil {
			err = fmt.Errorf("%s: there is no profile to refresh; %s", file, howToGetProfile(t))
		}
		if err != nil {
			return nil, err
		}
		sources = append(sources, s)
	}
	return sources, nil
}

// readAndMerge reads a target's profiles and refreshes them in memory.
func (c *command) readAndMerge(t target) (*profile.Profile, report.Result, error) {
	sources, err := c.read(t)
	if err != nil {
		return nil, report.Result{}, err
	}
	return c.merge(t, sources)
}

func (c *command) merge(t target, sources []source) (*profile.Profile, report.Result, error) {
	return c.mergeWith(sources, c.optionsFor(t, sources))
}

// optionsFor returns the library's options for a target.
func (c *command) optionsFor(t target, sources []source) bridge.Options {
	replaced := c.replacedProfile(t, sources)
	opts := c.options(remembered(sources, replaced))
	opts.Package, opts.Replaces = t.pkg, replaced
	if joinsSides(sources) {
		opts.Blend = blendOfSides(sources, opts.Blend)
	}
	opts.Progress = func(step string) { c.progress.Set(step + " (" + t.home + ")") }
	return opts
}

// replacedProfile returns the target's default.pgo if the command is to write other
// recordings over it. It returns nil otherwise, or if that is no profile.
func (c *command) replacedProfile(t target, sources []source) *profile.Profile {
	writesHome := subcommands()[c.name].writes() && (c.output == "" || samePlace(c.path(c.output), t.home))
	isInput := slices.ContainsFunc(sources, func(s source) bool { return s.inIndex || sameFile(s.File, t.home) })
	if !writesHome || isInput {
		return nil
	}
	p, _ := pgofile.Read(t.home) // What cannot be read has no settings to keep.
	return p
}

// mergeWith refreshes some sources, and prints the warnings.
func (c *command) mergeWith(sources []source, opts bridge.Options) (*profile.Profile, report.Result, error) {
	out, r, err := bridge.Merge(c.ctx, inputsOf(sources), opts)
	c.progress.Clear()
	if err != nil {
		return nil, report.Result{}, fmt.Errorf("%s: %w", about(sources, err), withFlags(err))
	}
	if joinsSides(sources) { // Both sides hold the recordings of their base, so a repeat is expected.
		r.Problems = slices.DeleteFunc(r.Problems, func(p *bridge.Error) bool { return p.Kind == bridge.Repeated })
	}
	r.Warnings = warningsWithFlags(r)
	for i, p := range r.Problems {
		message := about(sources, p) + ": " + r.Warnings[i]
		if p.Inputs() != nil && len(sources) > 1 {
			r.Warnings[i] = message
		}
		switch {
		case p.Kind == bridge.Repeated, p.Kind == bridge.OtherEnvironment && !underGenerate(): // go generate sets GOOS and GOARCH itself.
			c.note(message)
		case p.Kind != bridge.OtherEnvironment:
			c.warn(message)
		}
	}
	result := report.Result{Report: r, Inputs: namesOf(sources), JoinsSides: joinsSides(sources)}
	result.Conflict = slices.ContainsFunc(sources, func(s source) bool { return s.unmerged })
	result.CouldGainMore = c.couldGainMore(remembered(sources, opts.Replaces))
	return out, result, nil
}
