package main

import (
	"fmt"
	"go/build"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/report"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// explain says what becomes of the hot calls of the functions with a given name, and how those
// were matched. Without a name it lists the hot calls that a change of the user's source would let the compiler inline.
func (c *command) explain() error {
	if len(c.args) > 2 {
		return problem.Usagef("explain takes a function's old or new name, or part of one, and at most one package")
	}
	query, patterns := "", c.args
	if len(patterns) > 0 && !c.namesFolder(patterns[0]) {
		query, patterns = linkname.Key(patterns[0]), patterns[1:]
	}
	c.opts.Detail = true
	c.opts.Select = func(all []bridge.Function) []bridge.Function { return named(all, query) }
	found := query == ""
	err := c.each(patterns, func(_ target, req store.Request) error {
		r, err := store.Preview(c.ctx, req)
		if err != nil {
			return err
		}
		if query == "" {
			r.Plan = report.Freeable(r.Plan)
			return c.print(report.Result{Result: r}, report.Printer.Remedies)
		}
		if r.Plan = callsIn(r.Plan, r.Functions, query); len(r.Functions)+len(r.Plan) == 0 {
			return nil
		}
		found = true
		return c.print(report.Result{Result: r}, report.Printer.Explain)
	})
	if err == nil && !found && c.status == exitOK {
		return fmt.Errorf("no hot function has %q in its old or new name; pgorefresh -n -v lists the renames and losses", query)
	}
	return err
}

// namesFolder reports whether an argument is a pattern such as ./cmd/app or ./..., and so no function.
func (c *command) namesFolder(arg string) bool {
	return build.IsLocalImport(arg) && pgofile.Exists(c.path(strings.TrimSuffix(arg, "...")))
}

// callsIn returns the planned calls from and to some sampled functions. Without any, it returns those of the functions that have the query in their names.
func callsIn(plan []bridge.PlannedCall, functions []bridge.Function, query string) []bridge.PlannedCall {
	return slices.DeleteFunc(plan, func(c bridge.PlannedCall) bool {
		if functions == nil {
			return !strings.Contains(bare(c.Host()), bare(query))
		}
		return !slices.ContainsFunc(functions, func(f bridge.Function) bool {
			return f.TodayName() == c.Host() || c.Calls(f.TodayName())
		})
	})
}

// named returns the functions that the query fits best: as a whole name, as
// the end of one, or as any part, in any case.
func named(functions []bridge.Function, query string) []bridge.Function {
	if query == "" {
		return nil
	}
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
