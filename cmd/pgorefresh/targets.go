package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

const profileName = pgofile.DefaultName

// A target is a main package.
type target struct {
	pkg    string // empty for the one in the working folder, or if -binary is given in place of source
	module string // the folder of its module, if the working folder is in none
	home   string // its default.pgo, as the user would write it from the current folder
}

const everyPackage = "./..."

// targets finds the main packages that the patterns name and that have a profile, or must have one.
func (c *command) targets(patterns []string) ([]target, error) {
	if len(patterns) == 0 {
		t := target{home: c.path(profileName)}
		needsNoSource := c.opts.Binary != "" && c.opts.Old == ""
		if pgofile.IsCommand(c.path(".")) || (needsNoSource && (c.inputs != nil || pgofile.Exists(t.home))) {
			c.warnPassedOver(".", []target{t})
			return []target{t}, nil
		}
		patterns = []string{everyPackage}
	}
	mains, err := c.mainPackages(patterns)
	if err != nil {
		return nil, c.diagnose(patterns, problem.WithFlags(err))
	}
	for _, pattern := range patterns {
		if dir, sweeps := strings.CutSuffix(pattern, "/..."); sweeps && build.IsLocalImport(dir) {
			c.warnPassedOver(dir, mains)
		}
	}
	profiled := slices.DeleteFunc(slices.Clone(mains), func(t target) bool { return !pgofile.Exists(t.home) && !c.require })
	outside := slices.IndexFunc(profiled, func(t target) bool { return !filepath.IsLocal(c.below(t.home)) })
	switch asked := strings.Join(patterns, " "); {
	case len(mains) != 1 && c.mayHoldSecret(patterns):
		return nil, errStrayWord
	case len(mains) == 0:
		return nil, fmt.Errorf("no main package matches %s; only commands are built with a profile, so name one or run from the module's root", asked)
	case c.writesFolder() && outside >= 0:
		return nil, problem.Usagef("-o %s gets the paths below the working folder, and %s is not there; run from a folder above it", c.output, profiled[outside].home)
	case len(mains) == 1:
		return mains, nil
	case c.name == "record" && len(profiled) != 1:
		return nil, problem.Usagef("%s matches %d main packages, and record is for one; name it, as in pgorefresh record %s", asked, len(mains), mains[0].pkg)
	case c.name != "record" && c.inputs != nil:
		return nil, problem.Usagef("%s matches %d main packages, and -i is for one; name it", asked, len(mains))
	case c.output != "" && !c.writesFolder() && len(profiled) > 1:
		return nil, problem.Usagef("%s matches %d main packages with a profile, and -o FILE is for one; name it, or give -o DIR/", asked, len(profiled))
	case c.against != "" && len(profiled) > 1:
		return nil, problem.Usagef("%s matches %d main packages with a profile, and -against is for one; name it", asked, len(profiled))
	case len(profiled) == 0:
		return nil, fmt.Errorf("no main package in %s has a %s; %s", asked, profileName, howToRecord(mains[0]))
	}
	return profiled, nil
}

// mainPackages returns the main packages that the patterns name. In a folder that is in no
// module, such as the top of a workspace, ./... stands for the modules below it that have a profile, or must have one.
func (c *command) mainPackages(patterns []string) ([]target, error) {
	c.progress.Set("loading packages")
	var modules []string
	if top := c.absolute("."); slices.Equal(patterns, []string{everyPackage}) && pgofile.ModuleRoot(top) == "" {
		files := c.finder.Below(top)
		if c.require {
			files = pgofile.ModuleFiles(top)
		}
		for _, file := range files {
			if module := pgofile.ModuleRoot(filepath.Dir(file)); module != "" && !slices.Contains(modules, module) {
				modules = append(modules, module)
			}
		}
	}
	if modules == nil {
		modules = []string{""}
	}
	var all []bridge.Package
	var mains []target
	for _, module := range modules {
		packages, err := c.opts.Workspace.Packages(c.ctx, c.optionsIn(module), patterns...)
		if err != nil {
			return nil, err
		}
		for _, p := range packages {
			if all = append(all, p); p.Main {
				mains = append(mains, target{pkg: p.ImportPath, module: module, home: shown(filepath.Join(p.Dir, profileName))})
			}
		}
	}
	c.warnMisplaced(all, mains)
	return mains, nil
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
	several := len(targets) > 1 && !c.json && (c.name == "refresh" || c.name == "check")
	if several && !c.verbose {
		for _, t := range targets {
			c.rowWidth = max(c.rowWidth, len(t.pkg))
		}
	}
	seen := map[string]target{}
	for _, t := range targets {
		file := pgofile.Resolve(t.home)
		if first, shared := seen[file]; shared && !c.writesFolder() {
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
		if err != nil && c.ctx.Err() != nil {
			return err
		} else if err != nil {
			c.failTarget(t, err)
		}
	}
	if several && (!c.quiet || c.status != exitOK) {
		c.printer().Verdict(c.results, len(c.failures))
	}
	return nil
}

// failTarget reports why a target has no result, and keeps that for the reports.
func (c *command) failTarget(t target, err error) {
	status := exitFailure
	switch {
	case errors.Is(err, store.ErrNoProfile) && c.require:
		err = fmt.Errorf("%s is missing, and -require asks for it; restore it from git, or %s", t.home, howToGetProfile(t))
		status = cmp.Or(c.status, exitStale)
	case errors.Is(err, store.ErrNoProfile):
		err = fmt.Errorf("%w; %s", err, howToGetProfile(t))
	case errors.Is(err, problem.ErrInternal):
		err = fmt.Errorf("%s: %w", t.home, err)
	}
	c.fail(err, status)
	c.failures = append(c.failures, report.Failure{Profile: t.home, Message: err.Error()})
}

// isolated calls do, and turns a panic into an error.
func (c *command) isolated(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.opts.Workspace = new(bridge.Workspace) // The panic may have left a package half loaded.
			err = problem.Internal(fmt.Sprint(cause))
		}
	}()
	return do()
}
