package main

import (
	"errors"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

const profileName = pgofile.DefaultName

// A target is a main package.
type target struct {
	pkg  string // empty for the one in the folder, or to let the executable stand for it
	home string // its default.pgo, as the user would write it from the current folder
}

// targets finds the main packages that the patterns name and that have a profile.
func (c *command) targets(patterns []string) ([]target, error) {
	if len(patterns) == 0 {
		here, _ := build.ImportDir(c.path("."), 0) // its name is known even if its files have errors
		t := target{home: c.path(profileName)}
		needsNoSource := c.opts.Binary != "" && c.opts.Old == ""
		if here.Name == "main" || (needsNoSource && (c.inputs != nil || exists(t.home))) {
			return []target{t}, nil
		}
		patterns = []string{"./..."}
	}
	c.progress.Set("loading packages")
	packages, err := c.opts.Workspace.Packages(c.ctx, c.opts, patterns...)
	if err != nil {
		return nil, c.diagnose(patterns, problem.WithFlags(err))
	}
	var mains, profiled []target
	for _, p := range packages {
		if t := (target{pkg: p.ImportPath, home: shown(filepath.Join(p.Dir, profileName))}); p.Main {
			mains = append(mains, t)
			if exists(t.home) {
				profiled = append(profiled, t)
			}
		}
	}
	c.warnMisplaced(packages, mains)
	asked := strings.Join(patterns, " ")
	switch {
	case len(mains) != 1 && c.mayHoldSecret(patterns):
		return nil, errStrayWord
	case len(mains) == 0:
		return nil, fmt.Errorf("no main package matches %s; only commands are built with a profile, so name one or run from the module's root", asked)
	case len(mains) == 1:
		return mains, nil
	case c.name == "record" && len(profiled) != 1:
		return nil, problem.Usagef("%s matches %d main packages, and record is for one; name it, as in pgorefresh record %s", asked, len(mains), mains[0].pkg)
	case c.name != "record" && (c.inputs != nil || (c.output != "" && len(profiled) > 1)):
		return nil, problem.Usagef("%s matches %d main packages, and -i and -o are for one; name it", asked, len(mains))
	case c.against != "" && len(profiled) > 1:
		return nil, problem.Usagef("%s matches %d main packages with a profile, and -against is for one; name it", asked, len(profiled))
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
func (c *command) each(patterns []string, do func(target, store.Request) error) error {
	targets, err := c.targets(patterns)
	if err != nil {
		return err
	}
	return c.eachOf(targets, do)
}

func (c *command) eachOf(targets []target, do func(target, store.Request) error) error {
	if err := c.checkOutputs(targets); err != nil {
		return err
	}
	seen := map[string]target{}
	for _, t := range targets {
		file := pgofile.Resolve(t.home)
		if first, shared := seen[file]; shared {
			c.note(t.home + " is the same file as " + first.home)
			continue
		}
		seen[file] = t
		err := c.isolated(func() error {
			req, err := c.request(t)
			if err != nil {
				return err
			}
			return do(t, req)
		})
		switch {
		case err == nil:
		case c.ctx.Err() != nil:
			return err
		case errors.Is(err, store.ErrNoProfile):
			c.fail(fmt.Errorf("%w; %s", err, howToGetProfile(t)))
		case errors.Is(err, problem.ErrInternal):
			c.fail(fmt.Errorf("%s: %w", t.home, err))
		default:
			c.fail(err)
		}
	}
	return nil
}

// isolated calls do, and turns a panic into an error.
func (c *command) isolated(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.opts.Workspace = new(bridge.Workspace) // What was being loaded may be half made.
			err = problem.Internal(fmt.Sprint(cause))
		}
	}()
	return do()
}
