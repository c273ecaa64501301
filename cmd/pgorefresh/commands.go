package main

import (
	"flag"
	"io"
	"slices"
)

// A subcommand is a row of the table.
type subcommand struct {
	run    func(*command) error
	groups []*group // of the flags that it takes
}

// refreshing returns the groups of a subcommand that refreshes a profile, if only in memory.
func refreshing(own ...*group) []*group {
	return append(own, inputFlags, oldCodeFlags, settingsFlags, reportFlags)
}

func subcommands() map[string]subcommand {
	return map[string]subcommand{
		"refresh": {(*command).refresh, refreshing(writingFlags)},
		"record":  {(*command).record, refreshing(recordFlags, benchmarkFlags, writingFlags)},
		"check":   {(*command).check, refreshing(checkFlags)},
		"explain": {(*command).explain, refreshing()},
		"verify":  {(*command).verify, refreshing(verifyFlags)},
		"bench":   {(*command).bench, refreshing(benchFlags, workloadFlags, benchmarkFlags)},
		"tune":    {(*command).tune, refreshing(tuneFlags, workloadFlags, benchmarkFlags, writingFlags)},
		"diff":    {(*command).diff, []*group{diffFlags}},
		"show":    {(*command).show, []*group{showFlags}},
	}
}

// flagSet returns the subcommand's flags, which store their values in f.
func (s subcommand) flagSet(f *flags) *flag.FlagSet {
	fs := flag.NewFlagSet("pgorefresh", flag.ContinueOnError)
	fs.SetOutput(io.Discard)
	for _, g := range s.groups {
		g.define(f, fs)
	}
	return fs
}

// runsProgram reports whether the arguments after "--" are those of the user's program.
func (s subcommand) runsProgram() bool { return slices.Contains(s.groups, benchmarkFlags) }
