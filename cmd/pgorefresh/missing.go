package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/report"
)

// This file says what to do about a profile that is missing, or lies where the go command does not look.

// howToRecord returns the commands that make a target's first profile.
func howToRecord(t target) string {
	pkg := ""
	if t.pkg != "" {
		pkg = " " + t.pkg
	}
	return fmt.Sprintf("record one from a run of the program with \"pgorefresh record%s -- ARGS\", or from a server with net/http/pprof with \"pgorefresh record -url http://localhost:6060%[1]s\"", pkg)
}

// howToGetProfile returns the advice for a target without a profile. That is to move one from a folder
// above it in its module, where the go command ignores it, or else to record one.
func howToGetProfile(t target) string {
	dir, _ := filepath.Abs(filepath.Dir(t.home)) // Without that, no folder is above it.
	for !pgofile.Exists(filepath.Join(dir, "go.mod")) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		above := filepath.Join(dir, profileName)
		if !pgofile.IsCommand(dir) && pgofile.Exists(above) {
			return "go build ignores the one that is not beside a main package, so if that is for this one, move it: " + moveCommand(above, t.home)
		}
	}
	return howToRecord(t)
}

// warnMisplaced warns of the profiles that lie in other packages than main ones, or in the
// current folder if no package is there, as at the top of a module whose commands are under cmd/.
func (c *command) warnMisplaced(packages []bridge.Package, mains []target) {
	var candidates []string
	for _, p := range packages {
		if !p.Main {
			candidates = append(candidates, shown(filepath.Join(p.Dir, profileName)))
		}
	}
	here := c.path(profileName)
	isHere := func(file string) bool { return pgofile.SameFile(file, here) }
	if !pgofile.IsCommand(c.path(".")) && c.inputs == nil && !slices.ContainsFunc(candidates, isHere) {
		candidates = append(candidates, here)
	}

	home := filepath.Join("DIR", profileName)
	if i := slices.IndexFunc(mains, func(t target) bool { return !pgofile.Exists(t.home) }); i >= 0 {
		home = mains[i].home
	}
	for _, file := range candidates {
		if pgofile.Exists(file) {
			c.warn(file + " is not beside a main package, so go build ignores it; move it to the command that it is for: " + moveCommand(file, home))
		}
	}
}

// moveCommand returns the command that moves a file, with paths from the current folder.
func moveCommand(from, to string) string { return "git mv " + shellWord(from) + " " + shellWord(to) }

func shellWord(file string) string {
	wd, _ := os.Getwd() // Without it, the path stays as it is.
	if rel, err := filepath.Rel(wd, file); err == nil {
		file = rel
	}
	return report.ShellWord(filepath.ToSlash(file))
}

// warnPassedOver warns of each command below a folder that has a profile and is not among the targets, as one
// in a nested module is not. Only refresh, check and verify do so, since users expect those to cover everything.
func (c *command) warnPassedOver(folder string, targets []target) {
	if !slices.Contains([]string{"refresh", "check", "verify"}, c.name) || underGenerate() || c.inputs != nil || c.opts.Binary != "" {
		return
	}
	covered := map[string]bool{}
	for _, t := range targets {
		covered[pgofile.Resolve(t.home)] = true
	}
	top := c.absolute(folder)
	for _, file := range c.finder.Below(top) {
		if covered[pgofile.Resolve(file)] {
			continue
		}
		dir, wayOut := filepath.Dir(file), "name the packages ./..."
		if pgofile.ModuleRoot(dir) != pgofile.ModuleRoot(top) || len(c.args) > 0 {
			wayOut = "run again with -C " + shellWord(dir)
		}
		if pgofile.IsCommand(dir) {
			c.warn(shown(file) + " was not looked at; to include it, " + wayOut)
		}
	}
}
