package main

import (
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/report"
)

const profileName = "default.pgo"

// A target is a main package with its profiles. Paths are as the user would
// write them from the current folder.
type target struct {
	pkg    string // empty to let the executable stand for it
	inputs []string
	home   string // its default.pgo
}

const howToRecord = "record one with runtime/pprof or from /debug/pprof/profile, save it beside the main package as default.pgo, and see https://go.dev/doc/pgo"

const misplaced = " is not beside a main package, so go build ignores it; move it to the command that it is for"

// targets finds the main packages that the patterns name and that have a profile.
func (c *command) targets(patterns []string) ([]target, error) {
	var inputs []string
	for _, file := range c.inputs {
		inputs = append(inputs, c.path(file))
	}
	if len(patterns) == 0 {
		here, _ := build.ImportDir(c.path("."), 0) // its name is known even if its files have errors
		if c.opts.Binary != "" && c.opts.Old == "" || here.Name == "main" {
			t := target{inputs: inputs, home: c.path(profileName)}
			if inputs == nil {
				t.inputs = []string{t.home}
			}
			if _, err := os.Lstat(t.home); inputs != nil || err == nil || here.Name == "main" {
				return []target{t}, nil
			}
		}
		patterns = []string{"./..."}
	}
	c.progress.Set("loading packages")
	packages, err := c.opts.Workspace.Packages(c.ctx, c.opts, patterns...)
	if err != nil {
		return nil, c.diagnose(patterns, withFlags(err))
	}
	var mains, profiled []target
	for _, p := range packages {
		home := shown(filepath.Join(p.Dir, profileName))
		_, err := os.Lstat(home)
		switch t := (target{pkg: p.ImportPath, inputs: inputs, home: home}); {
		case !p.Main && err == nil:
			c.warn(home + misplaced)
		case p.Main:
			if inputs == nil {
				t.inputs = []string{home}
			}
			if mains = append(mains, t); err == nil {
				profiled = append(profiled, t)
			}
		}
	}
	c.warnStray(packages)
	asked := strings.Join(patterns, " ")
	switch {
	case len(mains) == 0:
		return nil, fmt.Errorf("no main package matches %s; only commands are built with a profile, so name one or run from the module's root", asked)
	case len(mains) == 1:
		return mains, nil
	case inputs != nil || c.output != "" && len(profiled) > 1:
		return nil, usagef("%s matches %d main packages, and -i and -o are for one; name it", asked, len(mains))
	case profiled == nil:
		return nil, fmt.Errorf("no main package in %s has a %s; %s", asked, profileName, howToRecord)
	}
	return profiled, nil
}

// warnStray warns of a profile in the current folder if no package is there,
// as at the top of a module whose commands are under cmd/.
func (c *command) warnStray(packages []bridge.Package) {
	stray := c.path(profileName)
	for _, p := range packages {
		if shown(filepath.Join(p.Dir, profileName)) == shown(stray) {
			return
		}
	}
	if here, _ := build.ImportDir(c.path("."), 0); here.Name != "main" && c.inputs == nil {
		if _, err := os.Lstat(stray); err == nil {
			c.warn(stray + misplaced)
		}
	}
}

// shown shortens a path that lies below the current folder.
func shown(path string) string {
	wd, _ := os.Getwd()
	if rel, err := filepath.Rel(wd, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// each calls do for every target. One failure does not stop the others.
func (c *command) each(patterns []string, do func(target) error) error {
	targets, err := c.targets(patterns)
	if err != nil {
		return err
	}
	return c.eachOf(targets, do)
}

func (c *command) eachOf(targets []target, do func(target) error) error {
	if err := c.checkReportsSpare(targets); err != nil {
		return err
	}
	for _, t := range targets {
		if err := c.isolated(t, do); c.ctx.Err() != nil && err != nil {
			return c.ctx.Err()
		} else if err != nil {
			c.fail(err)
		}
	}
	return nil
}

// isolated calls do, and turns a panic into an error.
func (c *command) isolated(t target, do func(target) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.opts.Workspace = new(bridge.Workspace) // What was being loaded may be half made.
			err = fmt.Errorf("%s: %w", strings.Join(t.inputs, ", "), problem.Internal(fmt.Sprint(cause)))
		}
	}()
	return do(t)
}

// carry reads a target's profiles and refreshes them in memory.
func (c *command) carry(t target) (*profile.Profile, report.Result, error) {
	inputs, err := c.read(t)
	if err != nil {
		return nil, report.Result{}, err
	}
	return c.merge(t, inputs)
}

func (c *command) read(t target) (inputs []bridge.Input, err error) {
	for _, file := range t.inputs {
		c.progress.Set("reading " + file)
		p, err := pgofile.Read(file)
		if errors.Is(err, fs.ErrNotExist) && c.inputs == nil {
			err = fmt.Errorf("%s: there is no profile to refresh; %s", file, howToRecord)
		}
		if err != nil {
			return nil, err
		}
		if file, err = filepath.Abs(file); err != nil {
			return nil, err
		}
		inputs = append(inputs, bridge.Input{Profile: p, File: file})
	}
	return inputs, nil
}

// optionsFor returns the library's options for a target.
func (c *command) optionsFor(t target, inputs []bridge.Input) bridge.Options {
	opts := c.options(remembered(inputs))
	opts.Package = t.pkg
	opts.Progress = func(step string) { c.progress.Set(step + " (" + strings.Join(t.inputs, ", ") + ")") }
	return opts
}

func (c *command) merge(t target, inputs []bridge.Input) (*profile.Profile, report.Result, error) {
	files := strings.Join(t.inputs, ", ")
	out, r, err := bridge.Merge(c.ctx, inputs, c.optionsFor(t, inputs))
	c.progress.Clear()
	if err != nil {
		return nil, report.Result{}, fmt.Errorf("%s: %w", files, withFlags(err))
	}
	r.Warnings = warningsWithFlags(r)
	for i, warning := range r.Warnings {
		switch {
		case r.Problems[i].Kind != bridge.OtherEnvironment:
			c.warn(files + ": " + warning)
		case !underGenerate(): // That sets GOOS and GOARCH itself.
			c.note(files + ": " + warning)
		}
	}
	return out, report.Result{Report: r, Inputs: t.inputs, CouldGainMore: c.couldGainMore(remembered(inputs))}, nil
}
