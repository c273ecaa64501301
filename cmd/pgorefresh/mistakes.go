package main

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// This file recognizes slips on the command line, which the go command would take for packages.

// maxTypos is how many edits a misspelled subcommand may be from the right one.
// Two allows for swapped letters.
const maxTypos = 2

// checkProfileNames refuses a URL in place of a file or a package, without showing it, and two uses of standard input.
func (c *command) checkProfileNames() error {
	isURL := regexp.MustCompile(`^https?://|^[^/\\:]{2,}:[^/\\]*@`).MatchString
	switch {
	case isURL(c.against):
		return problem.Usagef("-against takes a file, not a URL; download the profile, or pipe it into -against -")
	case slices.ContainsFunc(slices.Concat(c.inputs, c.args), isURL):
		return problem.Usagef("a URL is neither a file nor a package; to add the profile that it gives, run pgorefresh record -url URL")
	case c.against == stdinName && slices.Contains(c.inputs, stdinName):
		return problem.Usagef("-i and -against cannot both read standard input; name a file for one")
	}
	return nil
}

var errStrayWord = problem.Usagef("a word after -header is neither a flag nor a main package; put the whole line in quotes, as in -header 'Authorization: Bearer TOKEN'")

// mayHoldSecret reports whether one of the words may be the rest of a -header whose quotes were closed too early.
func (c *command) mayHoldSecret(words []string) bool {
	return c.headers != nil && slices.ContainsFunc(words, func(word string) bool { return !strings.HasPrefix(word, "./") && word != "." })
}

// diagnose returns a better error than err, which came from loading the patterns.
func (c *command) diagnose(patterns []string, err error) error {
	if c.mayHoldSecret(patterns) {
		return errStrayWord
	}
	for _, arg := range patterns {
		info, statErr := os.Stat(c.path(arg))
		switch exists := statErr == nil; {
		case !strings.Contains(err.Error(), arg):
		case exists && info.IsDir() && !filepath.IsAbs(arg) && !strings.HasPrefix(arg, "."):
			return problem.Usagef("%s is taken for an import path; write ./%s for the folder", arg, arg)
		case exists && !info.IsDir() && filepath.Ext(arg) != ".go":
			return problem.Usagef("%s is a file, not a package; name its main package, or read it with -i", arg)
		case arg == "true" || arg == "false":
			return problem.Usagef("%s is not a package; join it to its flag, as in -nested=%s", arg, arg)
		case !exists && !strings.ContainsAny(arg, `./\`):
			for _, name := range slices.Sorted(maps.Keys(subcommands())) {
				if levenshtein.ComputeDistance(arg, name) <= maxTypos {
					return problem.Usagef("%s is neither a command nor a package; the nearest command is %s", arg, name)
				}
			}
			return problem.Usagef("%s is neither a command nor a package", arg)
		}
	}
	if strings.Contains(err.Error(), "does not contain main module") {
		return errors.New(strings.Join(patterns, " ") + " is in no Go module; run pgorefresh in your program's module, or name that folder with -C")
	}
	return err
}
