package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/pgorefresh/pgorefresh/internal/report"
)

func (c *command) printer() report.Printer {
	_, ok := terminal(c.stdout)
	return report.Printer{W: c.stdout, Verbose: c.verbose, Color: ok && os.Getenv("NO_COLOR") == ""}
}

// print shows one package's result and keeps it for the reports in files.
func (c *command) print(result report.Result, quiet bool) error {
	c.progress.Clear()
	c.results = append(c.results, result)
	if c.json {
		return report.JSON(c.stdout, result)
	}
	if !quiet {
		c.printer().Summary(result)
	}
	return nil
}

// writeReports writes the files that the report flags name.
func (c *command) writeReports() {
	for _, form := range []struct {
		flag, file string
		write      func(io.Writer, []report.Result) error
	}{
		{"-markdown", c.markdown, c.writeMarkdown},
		{"-html", c.html, report.HTML},
		{"-benchstat", c.benchstat, report.Benchstat},
	} {
		if form.file == "" || (c.results == nil && c.diffs == nil) {
			continue
		}
		var text bytes.Buffer
		err := form.write(&text, c.results)
		if err == nil {
			err = c.store(c.path(form.file), text.Bytes())
		}
		if err != nil {
			c.fail(fmt.Errorf("%s %s: not written: %w", form.flag, form.file, err))
		}
	}
}

func (c *command) writeMarkdown(w io.Writer, results []report.Result) error {
	return cmp.Or(report.Markdown(w, results), report.DiffMarkdown(w, c.diffs))
}

// store writes a report to a file that checkDestinations has accepted.
func (c *command) store(path string, data []byte) error {
	mode := os.O_TRUNC
	if c.appendsTo(path) {
		mode = os.O_APPEND
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err == nil {
		_, err = f.Write(data)
		err = errors.Join(err, f.Close())
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%w; name a file in a folder that exists, is writable and has space", cause.Err)
	}
	return err
}
