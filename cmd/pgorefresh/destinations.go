package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/git"
)

// This file decides whether the files that -o and the report flags name may be
// written. It does so before any work, so that a refusal changes nothing.

// A format is what an output flag writes.
type format struct {
	flag       string
	noun       string   // what messages call the content
	example    string   // a name to suggest
	extensions []string // the extensions that announce such content
}

var (
	profileFormat   = &format{"-o", "profile", "new.pgo", []string{".pgo", ".pprof", ".prof"}}
	markdownFormat  = &format{"-markdown", "report", "report.md", []string{".md", ".markdown"}}
	htmlFormat      = &format{"-html", "report", "report.html", []string{".html", ".htm"}}
	benchstatFormat = &format{"-benchstat", "report", "bench.txt", []string{".txt", ".bench"}}
)

// announcedBy reports whether a file's extension is one of the format's.
func (f *format) announcedBy(path string) bool { return slices.Contains(f.extensions, extension(path)) }

// A destination is a file that an output flag names.
type destination struct {
	*format
	name string // as on the command line
	path string // with -C applied
}

func (d destination) isReport() bool { return d.format != profileFormat }

// refuse returns the error for a destination that another name would mend.
func (d destination) refuse(cause string) error {
	return fmt.Errorf("%s %s: %s; name another file, such as %s", d.flag, d.name, cause, d.example)
}

// destinations returns the files that the output flags name, the profile
// first. It leaves out the null device, which takes any number of outputs.
func (c *command) destinations() []destination {
	var all []destination
	for _, d := range []destination{
		{format: profileFormat, name: c.output},
		{format: markdownFormat, name: c.markdown},
		{format: htmlFormat, name: c.html},
		{format: benchstatFormat, name: c.benchstat},
	} {
		d.path = c.path(d.name)
		if d.name != "" && !sameFile(d.path, os.DevNull) {
			all = append(all, d)
		}
	}
	return all
}

// checkDestinations returns an error if an output flag would destroy source,
// an input, another output or a file that has nothing to do with pgorefresh.
func (c *command) checkDestinations() error {
	all := c.destinations()
	for i, d := range all {
		if isSource(d.path) {
			return d.refuse("the go command reads that file, so the " + d.noun + " would replace source")
		}
		if err := c.checkNotInput(d); err != nil {
			return err
		}
		for _, earlier := range all[:i] {
			oneAfterTheOther := earlier.isReport() && c.appendsTo(d.path)
			if samePlace(d.path, earlier.path) && !oneAfterTheOther {
				return d.refuse(fmt.Sprintf("%s %s writes to the same file", earlier.flag, earlier.name))
			}
		}
		if err := c.checkContent(d); err != nil {
			return err
		}
	}
	return nil
}

const causeProfile = "that file is a profile, which the report would destroy"

// checkNotInput refuses a destination that another flag names as an input.
// Only a profile may replace the profile that it was made from.
func (c *command) checkNotInput(d destination) error {
	for _, executable := range []string{c.opts.Binary, c.opts.OldBinary} {
		if executable != "" && samePlace(d.path, c.path(executable)) {
			return d.refuse("that file is the executable " + executable + ", which is an input")
		}
	}
	if !d.isReport() {
		return nil
	}
	isInput := slices.ContainsFunc(append([]string{c.against}, c.inputs...), func(input string) bool { return samePlace(d.path, c.path(input)) })
	if isInput || hasName(d.path, profileName) {
		return d.refuse(causeProfile)
	}
	return nil
}

// checkReportsSpareProfiles refuses a report that would land on the default.pgo of a
// target. That can be a link to a file of any name, which may not exist yet.
func (c *command) checkReportsSpareProfiles(targets []target) error {
	for _, d := range c.destinations() {
		isHome := slices.ContainsFunc(targets, func(t target) bool { return samePlace(d.path, t.home) })
		if isHome && d.isReport() {
			return d.refuse(causeProfile)
		}
	}
	return nil
}

// checkContent refuses a destination that holds something worth keeping. An
// earlier output of the same kind is not. Nor is a scratch file, which is one
// that has the format's extension and shows no sign of being the project's.
func (c *command) checkContent(d destination) error {
	info, err := os.Stat(d.path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	if d.isReport() && holdsReport(d.path) {
		return nil
	}
	if pgofile.IsProfile(d.path) {
		if d.isReport() {
			return d.refuse(causeProfile)
		}
		return nil
	}
	if d.isReport() && c.appendsTo(d.path) {
		return nil
	}

	var cause string
	switch file := resolve(d.path); {
	case !d.announcedBy(file):
		cause = "holds something else"
	case hasOtherNames(file):
		cause = "is a hard link to another file"
	case isEmbedded(file):
		cause = "is embedded in a Go package"
	case isDocumentation(file):
		cause = "is the project's documentation"
	case d.isReport() && git.Tracked(c.ctx, file): // A tracked profile may be a Git LFS pointer or in conflict.
		cause = "is tracked by git"
	default:
		return nil
	}
	return fmt.Errorf("%s %s: that file is not a %s and %s; name another file, such as %s, or remove it first",
		d.flag, d.name, d.noun, cause, d.example)
}

// appendsTo reports whether a report is added to the end of a file and does not
// replace it. Other commands write to a step's summary in GitHub Actions, and
// this one has written to its own standard output and standard error.
func (c *command) appendsTo(path string) bool {
	summary := os.Getenv("GITHUB_STEP_SUMMARY")
	isSummary := summary != "" && samePlace(path, summary)
	return isSummary || writesTo(c.stdout, path) || writesTo(c.stderr, path)
}

// reserveStdout sends the summary and the JSON to standard error if the
// profile goes to standard output, where any other byte would damage it.
func (c *command) reserveStdout() error {
	path := c.path(c.output)
	if c.output == "" || c.dryRun || sameFile(path, os.DevNull) || !writesTo(c.stdout, path) {
		return nil
	}
	if writesTo(c.stderr, path) {
		return fmt.Errorf("-o %s: standard output and standard error both go there, so messages would damage the profile; redirect only standard output, or name a file such as %s",
			c.output, profileFormat.example)
	}
	c.stdout = c.stderr
	return nil
}
