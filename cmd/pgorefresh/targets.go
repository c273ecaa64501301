package main

import (
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

const profileName = "default.pgo"

// A target is a main package with its profiles. Paths are as the user would
// write them from the current folder.
type target struct {
	pkg    string // empty to let the executable stand for it
	inputs []string
	home   string // its default.pgo
}

// targets finds the main packages that the patterns name and that have a profile.
func (c *command) targets(patterns []string) ([]target, error) {
	var inputs []string
	for _, file := range c.inputs {
		inputs = append(inputs, c.inputPath(file))
	}
	if len(patterns) == 0 {
		here, _ := build.ImportDir(c.path("."), 0) // its name is known even if its files have errors
		needsNoSource := c.opts.Binary != "" && c.opts.Old == ""
		if needsNoSource || here.Name == "main" {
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
		t := target{pkg: p.ImportPath, inputs: inputs, home: shown(filepath.Join(p.Dir, profileName))}
		if !p.Main {
			continue
		}
		if inputs == nil {
			t.inputs = []string{t.home}
		}
		mains = append(mains, t)
		if exists(t.home) {
			profiled = append(profiled, t)
		}
	}
	c.warnMisplaced(packages, mains)
	asked := strings.Join(patterns, " ")
	switch {
	case len(mains) == 0:
		return nil, fmt.Errorf("no main package matches %s; only commands are built with a profile, so name one or run from the module's root", asked)
	case len(mains) == 1:
		return mains, nil
	case c.name == "record" && len(profiled) != 1:
		return nil, usagef("%s matches %d main packages, and record is for one; name it, as in pgorefresh record %s", asked, len(mains), mains[0].pkg)
	case inputs != nil || (c.output != "" && len(profiled) > 1):
		return nil, usagef("%s matches %d main packages, and -i and -o are for one; name it", asked, len(mains))
	case c.against != "" && len(profiled) > 1:
		return nil, usagef("%s matches %d main packages with a profile, and -against is for one; name it", asked, len(profiled))
	case profiled == nil:
		return nil, fmt.Errorf("no main package in %s has a %s; %s", asked, profileName, howToRecord(mains[0]))
	}
	return profiled, nil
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
	if err := c.checkReportsSpareProfiles(targets); err != nil {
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
