package main

import (
	"encoding/json"

	"github.com/pgorefresh/pgorefresh/internal/report"
)

// print shows one package's result and keeps it for the reports in files.
func (c *command) print(result report.Result, quiet bool) error {
	c.results = append(c.results, result)
	if c.json {
		return json.NewEncoder(c.stdout).Encode(result)
	}
	if !quiet {
		report.Printer{W: c.stdout, Verbose: c.verbose}.Summary(result)
	}
	return nil
}

func (c *command) writeReports() error { return nil }
