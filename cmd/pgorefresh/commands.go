package main

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
)

// This file lists the subcommands, and says which flags each takes. It reads that from
// doc.go, so that the help, go doc and the parser never differ.

// A subcommand is a row of the table.
type subcommand struct {
	run func(*command) error

	// sections are the headings in doc.go of the flags that it takes.
	sections []section
}

// A section is a part of doc.go.
type section string

const (
	inputSection      section = "Input"
	oldCodeSection    section = "The profiled code"
	settingsSection   section = "Settings"
	reportsSection    section = "Reports"
	writingSection    section = "Writing"
	checkSection      section = "Check"
	verifySection     section = "Verify"
	recordSection     section = "Record"
	benchmarksSection section = "Benchmarks"
	workloadSection   section = "The workload"
	benchSection      section = "Bench"
	diffSection       section = "Diff"
	showSection       section = "Show"
	tuneSection       section = "Tune"
)

// refreshing returns the sections of a subcommand that refreshes a profile, if only in memory.
func refreshing(own ...section) []section {
	return append(own, inputSection, oldCodeSection, settingsSection, reportsSection)
}

func subcommands() map[string]subcommand {
	return map[string]subcommand{
		"refresh": {(*command).refresh, refreshing(writingSection)},
		"record":  {(*command).record, refreshing(recordSection, benchmarksSection, writingSection)},
		"check":   {(*command).check, refreshing(checkSection)},
		"explain": {(*command).explain, refreshing()},
		"verify":  {(*command).verify, refreshing(verifySection)},
		"bench":   {(*command).bench, refreshing(benchSection, workloadSection, benchmarksSection)},
		"tune":    {(*command).tune, refreshing(tuneSection, workloadSection, benchmarksSection, writingSection)},
		"diff":    {(*command).diff, []section{diffSection}},
		"show":    {(*command).show, []section{showSection}},
	}
}

// universalFlags are accepted by every subcommand, even where they have no effect. Scripts rely on that.
var universalFlags = []string{"n", "max-stale", "max-lost"}

// runsProgram reports whether the arguments after "--" are those of the user's program.
func (s subcommand) runsProgram() bool { return slices.Contains(s.sections, workloadSection) }

// writes reports whether the subcommand writes a profile.
func (s subcommand) writes() bool { return slices.Contains(s.sections, writingSection) }

// takes reports whether the subcommand has a flag.
func (s subcommand) takes(flag string) bool {
	listed := regexp.MustCompile(`(?m)^\t-` + regexp.QuoteMeta(flag) + ` `)
	return slices.Contains(universalFlags, flag) || listed.MatchString(s.flagsHelp())
}

//go:embed doc.go
var doc string

// manual returns the package's documentation.
func manual() string {
	text, _, _ := strings.Cut(strings.ReplaceAll(doc, "\r", ""), "*/")
	return strings.TrimPrefix(text, "/*\n")
}

func (s section) text() string {
	heading := "\n# " + string(s) + "\n"
	_, rest, _ := strings.Cut(manual(), heading)
	body, _, _ := strings.Cut(rest, "\n# ")
	return heading + body
}

func (s subcommand) flagsHelp() string {
	var text strings.Builder
	for _, section := range s.sections {
		text.WriteString(section.text())
	}
	return text.String()
}

// help returns the help for a subcommand, or the whole manual for any other name.
func help(name string) string {
	s, ok := subcommands()[name]
	if !ok {
		return manual()
	}
	usage := regexp.MustCompile(`(?m)^\tpgorefresh \[?` + name + `\b.*\n`).FindString(manual())
	return "Usage:\n\n" + usage + s.flagsHelp()
}
