package main

import (
	"errors"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// This file recognizes slips on the command line, which the go command would
// take for packages, and which would otherwise write files with odd names.

// maxTypos is how many edits a misspelled subcommand may be from the right one.
// Two allows for swapped letters.
const maxTypos = 2

// fileFlag stores a file's name. It refuses what looks like a flag, since
// "-html -n" would otherwise drop the -n and rewrite the profile.
func fileFlag(fs *flag.FlagSet, name string, set func(string)) {
	fs.Func(name, "", func(file string) error { return setFile(file, set) })
}

// profileFlag is like fileFlag, and also takes the name of standard input.
func profileFlag(fs *flag.FlagSet, name string, set func(string)) {
	fs.Func(name, "", func(file string) error {
		if file == stdinName {
			set(file)
			return nil
		}
		return setFile(file, set)
	})
}

func setFile(file string, set func(string)) error {
	if strings.HasPrefix(file, "-") {
		return errors.New("want a file's name; write ./" + file + " if that is one")
	}
	set(file)
	return nil
}

// checkProfileNames refuses a URL in place of a file or a package, without showing it, and two uses of standard input.
func (c *command) checkProfileNames() error {
	isURL := regexp.MustCompile(`^https?://|^[^/\\:]{2,}:[^/\\]*@`).MatchString
	switch {
	case isURL(c.against):
		return usagef("-against takes a file, not a URL; download the profile, or pipe it into -against -")
	case slices.ContainsFunc(slices.Concat(c.inputs, c.args), isURL):
		return usagef("a URL is neither a file nor a package; to add the profile that it gives, run pgorefresh record -url URL")
	case c.against == stdinName && slices.Contains(c.inputs, stdinName):
		return usagef("-i and -against cannot both read standard input; name a file for one")
	}
	return nil
}

// diagnose returns a better error than err, which came from loading the patterns.
func (c *command) diagnose(patterns []string, err error) error {
	for _, arg := range patterns {
		info, statErr := os.Stat(c.path(arg))
		switch exists := statErr == nil; {
		case !strings.Contains(err.Error(), arg):
		case exists && info.IsDir() && !filepath.IsAbs(arg) && !strings.HasPrefix(arg, "."):
			return usagef("%s is taken for an import path; write ./%s for the folder", arg, arg)
		case exists && !info.IsDir() && filepath.Ext(arg) != ".go":
			return usagef("%s is a file, not a package; name its main package, or read it with -i", arg)
		case arg == "true" || arg == "false":
			return usagef("%s is not a package; join it to its flag, as in -nested=%s", arg, arg)
		case !exists && !strings.ContainsAny(arg, `./\`):
			for _, name := range slices.Sorted(maps.Keys(subcommands())) {
				if levenshtein.ComputeDistance(arg, name) <= maxTypos {
					return usagef("%s is neither a command nor a package; the nearest command is %s", arg, name)
				}
			}
			return usagef("%s is neither a command nor a package", arg)
		}
	}
	if strings.Contains(err.Error(), "does not contain main module") {
		return errors.New(strings.Join(patterns, " ") + " is in no Go module; run pgorefresh in your program's module, or name that folder with -C")
	}
	return err
}
