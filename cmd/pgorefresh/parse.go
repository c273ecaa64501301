package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
)

// parse reads the command line. Flags may stand before the subcommand, after it and
// among the arguments.
func (c *command) parse(args []string) error {
	if len(args) == 1 && (args[0] == "-version" || args[0] == "--version") {
		c.name = "version"
		return nil
	}
	fs := c.set()
	for len(args) > 0 {
		err := fs.Parse(args)
		if errors.Is(err, flag.ErrHelp) {
			return err
		}
		if err != nil {
			return usageError{err}
		}
		rest := fs.Args()
		parsed := args[:len(args)-len(rest)]
		if subcommands()[c.name].runsProgram() && len(parsed) > 0 && parsed[len(parsed)-1] == "--" {
			c.programArgs = append([]string{}, rest...)
			break
		}
		args = rest
		if len(args) > 0 {
			c.addArgument(args[0])
			args = args[1:]
		}
	}
	c.name = cmp.Or(c.name, "refresh")
	if err := c.checkFlagsApply(fs); err != nil {
		return err
	}
	if err := c.checkProfileNames(); err != nil {
		return err
	}
	if dir := c.opts.Dir; dir != "" {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return fmt.Errorf("-C %s: no such folder; give the folder of the main package or its module", dir)
		}
	}
	// These reports list the functions, and for that even a profile that is up to date must be matched.
	c.opts.Detail = c.json || c.verbose || c.html != ""
	c.opts.Workspace = new(bridge.Workspace)
	return nil
}

// addArgument takes a word that is no flag. The first may name the subcommand.
func (c *command) addArgument(word string) {
	_, known := subcommands()[word]
	if c.name == "" && c.args == nil && (known || word == "help" || word == "version") {
		c.name = word
		return
	}
	c.args = append(c.args, word)
}

// checkFlagsApply refuses a flag of another subcommand.
func (c *command) checkFlagsApply(fs *flag.FlagSet) (err error) {
	s, ok := subcommands()[c.name]
	fs.Visit(func(f *flag.Flag) {
		if f.Name == "max-missing" && c.against == "" {
			err = usagef("-max-missing is the limit for check -against; add that")
		}
		if !ok || s.takes(f.Name) {
			return
		}
		takers := slices.DeleteFunc(slices.Sorted(maps.Keys(subcommands())), func(name string) bool { return !subcommands()[name].takes(f.Name) })
		err = usagef("%s takes no -%s, which is for %s", c.name, f.Name, strings.Join(takers, ", "))
	})
	return err
}
