package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// explain shows how the functions with a given name were matched.
func (c *command) explain() error {
	if len(c.args) == 0 || len(c.args) > 2 {
		return problem.Usagef("explain takes a function's old or new name, or part of one, and at most one package")
	}
	c.opts.Detail = true
	query, found := c.args[0], false
	err := c.each(c.args[1:], func(_ target, req store.Request) error {
		r, err := store.Preview(c.ctx, req)
		if err != nil {
			return err
		}
		if r.Functions = named(r.Functions, query); r.Functions == nil {
			return nil
		}
		found = true
		return c.print(report.Result{Result: r})
	})
	if err == nil && !found && c.status == exitOK {
		return fmt.Errorf("no sampled function has %q in its old or new name; pgorefresh -n -v lists the renames and losses", query)
	}
	return err
}

// named returns the functions that the query fits best: as a whole name, as
// the end of one, or as any part, in any case.
func named(functions []bridge.Function, query string) []bridge.Function {
	query = linkname.Key(query)
	for _, fits := range []func(name string) bool{
		func(name string) bool { return name == query },
		func(name string) bool {
			return strings.HasSuffix(name, "."+query) || strings.HasSuffix(name, "/"+query)
		},
		func(name string) bool { return strings.Contains(name, query) },
		func(name string) bool { return strings.Contains(bare(name), bare(query)) },
	} {
		var found []bridge.Function
		for _, f := range functions {
			makesCalls := func(c bridge.Call) bool {
				return slices.ContainsFunc(c.Path, func(s bridge.Site) bool { return fits(linkname.Key(s.Caller)) })
			}
			newNameFits := f.Match != nil && fits(f.Match.Name)
			if fits(f.Name) || newNameFits || slices.ContainsFunc(f.Calls, makesCalls) {
				found = append(found, f)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

var punctuation = strings.NewReplacer("(", "", ")", "", "*", "", "%2e", ".")

// bare lets "parser.parse" stand for "(*Parser).Parse".
func bare(name string) string { return strings.ToLower(punctuation.Replace(name)) }
