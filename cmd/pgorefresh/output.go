package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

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

// summarize shows one package's result, as a row if it is one of several.
func (c *command) summarize(result report.Result) error {
	return c.print(result, func(p report.Printer, r report.Result) {
		failed := r.Check != nil && !r.Check.OK
		switch {
		case c.quiet && !failed:
		case c.name == "refresh" && underGenerate() && !r.Changed && !c.verbose:
		case c.rowWidth > 0:
			p.Row(r, c.rowWidth)
		default:
			p.Summary(r)
		}
	})
}

// print shows one package's warnings and its result, and keeps that for the reports in files.
func (c *command) print(result report.Result, asText func(report.Printer, report.Result)) (err error) {
	c.progress.Clear()
	for _, w := range result.Warnings {
		switch {
		case w.Kind == bridge.OtherEnvironment && w.Subject != "" && underGenerate(): // go generate has set GOOS and GOARCH, not the user.
		case w.Kind == bridge.OtherEnvironment, w.Kind == bridge.Repeated, w.Kind == problem.SharedFile:
			c.note(w.Error())
		default:
			c.warn(w.Error())
		}
	}
	if c.json {
		err = report.JSON(c.stdout, result)
	} else {
		asText(c.printer(), result)
	}

	// Over many packages, memory must not grow by what no report needs.
	result.Refreshed, result.Given, result.Options = nil, nil, bridge.Options{}
	if c.html == "" {
		result.Functions, result.Plan, result.InferredCalls = nil, nil, nil
	}
	c.results = append(c.results, result)
	return err
}

// writesFolder reports whether -o names a folder, which then gets a profile for each package.
func (c *command) writesFolder() bool {
	return c.output != "" && os.IsPathSeparator(c.output[len(c.output)-1])
}

// outputFor returns the file that -o names for a target. In a folder, it has the path that the target's own profile has from the working folder.
func (c *command) outputFor(t target) string {
	if !c.writesFolder() {
		return c.path(c.output)
	}
	return filepath.Join(c.path(c.output), c.below(t.home))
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
	if !c.writesFolder() {
		add("-o", c.output, nil)
	}
	add("-markdown", c.markdown, func(w io.Writer, results []report.Result) error {
		return report.Markdown(w, c.failures, results, c.diffs)
	})
	add("-html", c.html, report.HTML)
	add("-benchstat", c.benchstat, report.Benchstat)
	return all
}

// checkOutputs refuses an output flag that would destroy a file. A target's default.pgo can be a link to a file of any name.
func (c *command) checkOutputs(targets []target) error {
	inputs := outfile.Inputs{Executables: []string{c.path(c.opts.Binary), c.path(c.opts.OldBinary)}}
	for _, name := range append([]string{c.against}, c.inputs...) {
		inputs.Profiles = append(inputs.Profiles, c.path(name))
	}
	for _, t := range targets {
		inputs.Profiles = append(inputs.Profiles, t.home)
	}
	var files []outfile.File
	for _, o := range c.outputs() {
		files = append(files, o.File)
	}
	if c.writesFolder() {
		for _, t := range targets {
			files = append(files, outfile.File{Flag: "-o", Name: c.outputFor(t), Path: c.outputFor(t), Profile: true})
		}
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
			c.fail(fmt.Errorf("%s %s: not written: %w", o.Flag, o.Name, err), exitFailure)
		}
	}
}
