package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/pprof/profile"
	"golang.org/x/term"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// This file turns the flags into a request to the store.

// request returns the request for a target, with the profiles that -i names.
func (c *command) request(t target) (store.Request, error) {
	req := store.Request{Home: t.home, DryRun: c.dryRun, Finder: c.finder}
	req.Options = c.optionsIn(t.module)
	req.Options.Package = t.pkg
	req.Options.Progress = func(step string) { c.progress.Set(step + " (" + t.home + ")") }
	if c.output != "" {
		req.Output, req.Options.Exact = c.outputFor(t), true
	}
	if c.writesFolder() && !c.dryRun {
		if err := os.MkdirAll(filepath.Dir(req.Output), 0o777); err != nil {
			return req, fmt.Errorf("-o %s: %w; name a folder that can be written", c.output, err)
		}
	}
	for _, name := range c.inputs {
		s, err := c.readInput(name)
		if err != nil {
			return req, err
		}
		req.Inputs = append(req.Inputs, s)
	}
	return req, nil
}

// optionsIn returns the options for a run in another module's folder, or as they are if that is empty.
func (c *command) optionsIn(module string) bridge.Options {
	opts := c.opts
	if module == "" {
		return opts
	}
	opts.Dir = module
	for _, name := range []*string{&opts.Old, &opts.Binary, &opts.OldBinary} {
		if *name != "" && pgofile.Exists(c.path(*name)) {
			*name = c.absolute(*name)
		}
	}
	return opts
}

// stdinName stands for standard input where a flag names a profile.
const stdinName = "-"

// readInput reads a profile that a flag names.
func (c *command) readInput(name string) (store.Source, error) {
	if name == stdinName {
		p, err := c.stdinProfile()
		return store.Unsaved("standard input", p), err
	}
	c.progress.Set("reading " + name)
	return store.Read(c.path(name))
}

// readStdin reads the profile on standard input. It gives up when ctx ends.
func readStdin(ctx context.Context, stdin *os.File) (*profile.Profile, error) {
	if term.IsTerminal(int(stdin.Fd())) {
		return nil, problem.Usagef("standard input is a terminal; pipe a profile into it, or name a file")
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
