package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/outfile"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/report"
)

func (c *command) printer() report.Printer {
	_, ok := terminal(c.stdout)
	return report.Printer{W: c.stdout, Verbose: c.verbose, Color: ok && os.Getenv("NO_COLOR") == ""}
}

// print shows one package's result with its warnings, and keeps it for the reports in files.
func (c *command) print(result report.Result) error {
	c.progress.Clear()
	for _, w := range result.Warnings {
		switch {
		case w.Kind == bridge.OtherEnvironment && w.Subject != "" && underGenerate(): // It sets GOOS and GOARCH itself.
		case w.Kind == bridge.OtherEnvironment, w.Kind == bridge.Repeated, w.Kind == problem.SharedFile:
			c.note(w.Error())
		default:
			c.warn(w.Error())
		}
	}
	result.Refreshed, result.Given = nil, nil // No report needs the profiles, which are large.
	c.results = append(c.results, result)
	switch {
	case c.json:
		return report.JSON(c.stdout, result)
	case c.name == "explain":
		c.printer().Explain(result.Functions)
	case c.name != "refresh" || !underGenerate() || result.Changed || c.verbose:
		c.printer().Summary(result)
	}
	return nil
}

// An output is a file that a flag names.
type output struct {
	outfile.File
	render func(io.Writer, []report.Result) error // nil for the profile
}

// outputs returns the files that the flags name, the profile first.
func (c *command) outputs() []output {
	var all []output
	add := func(flag, name string, render func(io.Writer, []report.Result) error) {
		if name != "" {
			all = append(all, output{outfile.File{Flag: flag, Name: name, Path: c.path(name), Profile: render == nil}, render})
		}
	}
	add("-o", c.output, nil)
	add("-markdown", c.markdown, func(w io.Writer, results []report.Result) error {
		return cmp.Or(report.Markdown(w, results), report.DiffMarkdown(w, c.diffs))
	})
	add("-html", c.html, report.HTML)
	add("-benchstat", c.benchstat, report.Benchstat)
	return all
}

// checkOutputs refuses an output flag that would destroy a file. A target's default.pgo can be a link to a file of any name.
func (c *command) checkOutputs(targets []target) error {
	var inputs outfile.Inputs
	for _, name := range append([]string{c.against}, c.inputs...) {
		inputs.Profiles = append(inputs.Profiles, c.path(name))
	}
	for _, t := range targets {
		inputs.Profiles = append(inputs.Profiles, t.home)
	}
	for _, name := range []string{c.opts.Binary, c.opts.OldBinary} {
		if name != "" {
			inputs.Executables = append(inputs.Executables, c.path(name))
		}
	}
	var files []outfile.File
	for _, o := range c.outputs() {
		files = append(files, o.File)
	}
	return outfile.Check(files, inputs)
}

// reserveStdout sends the summary and the JSON to standard error if the
// profile goes to standard output, where any other byte would damage it.
func (c *command) reserveStdout() error {
	path := c.path(c.output)
	if c.output == "" || c.dryRun || pgofile.SameFile(path, os.DevNull) || !outfile.IsOpenAs(c.stdout, path) {
		return nil
	}
	if outfile.IsOpenAs(c.stderr, path) {
		return fmt.Errorf("-o %s: standard output and standard error both go there, so messages would damage the profile; redirect only standard output, or name a file such as new.pgo", c.output)
	}
	c.stdout = c.stderr
	return nil
}

// writeReports writes the files that the report flags name.
func (c *command) writeReports() {
	for _, o := range c.outputs() {
		if o.render == nil || (c.results == nil && c.diffs == nil) {
			continue
		}
		var text bytes.Buffer
		err := o.render(&text, c.results)
		if err == nil {
			err = o.WriteReport(text.Bytes())
		}
		if err != nil {
			c.fail(fmt.Errorf("%s %s: not written: %w", o.Flag, o.Name, err))
		}
	}
}
