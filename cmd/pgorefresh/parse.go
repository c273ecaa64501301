package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// parse reads the command line. Flags may stand before the subcommand, after it and
// among the arguments.
func (c *command) parse(args []string) error {
	if len(args) == 1 && (args[0] == "-version" || args[0] == "--version") {
		c.name = "version"
		return nil
	}
	c.name, args = cutSubcommand(args)
	s := subcommands()[cmp.Or(c.name, "refresh")]
	fs := s.flagSet(&c.flags)
	for len(args) > 0 {
		if err := fs.Parse(args); err != nil {
			return c.explainFlagError(err)
		}
		rest := fs.Args()
		parsed := args[:len(args)-len(rest)]
		if s.runsProgram() && len(parsed) > 0 && parsed[len(parsed)-1] == "--" {
			c.programArgs = append([]string{}, rest...)
			break
		}
		if args = rest; len(args) > 0 {
			c.args, args = append(c.args, args[0]), args[1:]
		}
	}
	c.name = cmp.Or(c.name, "refresh")
	if err := cmp.Or(c.checkFlagsHaveEffect(fs), c.checkProfileNames()); err != nil {
		return err
	}
	if dir := c.opts.Dir; dir != "" {
		if !pgofile.IsFolder(dir) {
			return fmt.Errorf("-C %s: no such folder; give the folder of the main package or its module", dir)
		}
	}
	if c.plain != nil {
		o, plans := &c.opts, new(!*c.plain)
		o.Guess, o.Nested, o.Withhold = cmp.Or(o.Guess, plans), cmp.Or(o.Nested, plans), cmp.Or(o.Withhold, plans)
	}
	// These reports list the functions or the renames, and for that even a profile that is up to date must be matched.
	c.opts.Detail = c.json || c.verbose || c.html != ""
	if !c.json && c.html == "" {
		c.opts.Select = func([]bridge.Function) []bridge.Function { return nil }
	}
	c.opts.Workspace = new(bridge.Workspace)
	return nil
}

// cutSubcommand returns the subcommand that the first word after the flags names, or "", and the other arguments.
func cutSubcommand(args []string) (name string, rest []string) {
	for i := 0; i < len(args); i++ {
		word := args[i]
		if !strings.HasPrefix(word, "-") {
			if _, known := subcommands()[word]; known || word == "help" || word == "version" {
				return word, slices.Delete(slices.Clone(args), i, i+1)
			}
			break
		}
		if f, _ := lookUpFlag(strings.TrimLeft(word, "-")); f != nil && !isSwitch(f) {
			i++ // The next word is its value.
		}
	}
	return "", args
}

func isSwitch(f *flag.Flag) bool {
	value, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok && value.IsBoolFlag()
}

// lookUpFlag returns the flag with a name and the subcommands that take it, or nil if none does.
func lookUpFlag(name string) (found *flag.Flag, takers []string) {
	all := subcommands()
	for _, subcommand := range slices.Sorted(maps.Keys(all)) {
		if f := all[subcommand].flagSet(new(flags)).Lookup(name); f != nil {
			found, takers = f, append(takers, subcommand)
		}
	}
	return found, takers
}

// explainFlagError says which subcommands take a flag that this one lacks.
func (c *command) explainFlagError(err error) error {
	name, undefined := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	_, takers := lookUpFlag(name)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return err
	case undefined && takers != nil:
		return problem.Usagef("%s takes no -%s, which is for %s", cmp.Or(c.name, "refresh"), name, strings.Join(takers, ", "))
	case c.headers != nil && !strings.HasPrefix(err.Error(), "invalid "):
		return errStrayWord
	}
	return problem.Usagef("%w", err)
}

// checkFlagsHaveEffect refuses a flag that does nothing without another.
func (c *command) checkFlagsHaveEffect(fs *flag.FlagSet) (err error) {
	fs.Visit(func(f *flag.Flag) {
		switch {
		case f.Name == "max-missing" && c.against == "":
			err = problem.Usagef("-max-missing is the limit for check -against; add that")
		case f.Name == "q" && (c.verbose || (c.name != "refresh" && c.name != "check" && c.name != "record")):
			err = problem.Usagef("-q is for refresh, record and check, without -v; drop it")
		case f.Name == "keep-labels" && c.inputs == nil && c.urls == nil && c.benchmarks == "" && c.programArgs == nil:
			err = problem.Usagef("-keep-labels is for new recordings, and there is none; those in default.pgo keep their labels")
		}
	})
	return err
}
