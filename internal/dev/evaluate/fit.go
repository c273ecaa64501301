package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os/exec"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/dev/oracle"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/match"
)

// This file compares the share of the hot weight that is said to fit with the toolchain's answer.

const fitFormat = "| %-10s | %11s | %9s | %15s | %9s |\n"

func (e *evaluation) compareFits(ctx context.Context, pairs []pair, w io.Writer) error {
	printHeader(w, fitFormat, "Pair", "Stale, said", "Confirmed", "Refreshed, said", "Confirmed")
	for _, p := range pairs {
		if err := e.compareFit(ctx, p, w); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}

func (e *evaluation) compareFit(ctx context.Context, p pair, w io.Writer) error {
	refreshed, flags, err := e.refresh(ctx, p)
	if err != nil {
		return err
	}
	output, err := exec.CommandContext(ctx, e.tool, append([]string{"-n", "-json"}, flags...)...).Output()
	if err != nil {
		return err
	}
	var said bridge.Report
	if err := json.Unmarshal(output, &said); err != nil {
		return err
	}
	program, err := oracle.Build(ctx, gotool.Command{Dir: p.today()}, ".")
	if err != nil {
		return err
	}
	code, err := today.Load(ctx, new(today.Workspace), today.Request{Command: gotool.Command{Dir: p.today()}})
	if err != nil {
		return err
	}
	judge := fitJudge{program, code, uncheckedCalls(said)}
	before, _, err := judge.confirmed(p.stale)
	if err != nil {
		return err
	}
	after, denied, err := judge.confirmed(refreshed)
	if err != nil {
		return err
	}
	percent := func(x float64) string { return fmt.Sprintf("%.1f%%", x) }
	fmt.Fprintf(w, fitFormat, p.name, percent(said.Before), percent(before), percent(said.After), percent(after))
	if e.verbose {
		for _, edge := range denied.Sorted() {
			fmt.Fprintf(w, "%6d %s %+d %s\n", denied[edge], edge.Caller, edge.Offset, edge.Callee)
		}
	}
	return nil
}

// uncheckedCalls returns the calls that a report leaves out of its percentages, with
// their callers' names without type arguments.
func uncheckedCalls(r bridge.Report) map[edges.Edge]bool {
	calls := map[edges.Edge]bool{}
	for _, f := range r.Functions {
		for _, c := range f.Calls {
			if c.Quality != match.Unchecked {
				continue
			}
			for _, s := range append(c.Path, bridge.Site{Caller: f.Name, Offset: c.Offset, Callee: c.Callee}) {
				calls[edges.Edge{Caller: linkname.Key(s.Caller), Offset: s.Offset, Callee: s.Callee}] = true
			}
		}
	}
	return calls
}

// A fitJudge asks the toolchain about the calls that pgorefresh makes a claim about.
type fitJudge struct {
	program   *oracle.Program
	code      *today.Code
	unchecked map[edges.Edge]bool
}

// confirmed returns the percentage of a profile's measured hot weight whose calls the
// program makes, and the hot edges that are neither among those nor parked.
func (j fitJudge) confirmed(file string) (percent float64, denied edges.Weights, err error) {
	p, err := pgofile.Read(file)
	if err != nil {
		return 0, nil, err
	}
	hot, parked := recording.Measured(p).Hot(), recording.Parked(p)
	maps.DeleteFunc(hot, func(e edges.Edge, _ int64) bool {
		e.Caller = linkname.Key(e.Caller)
		return j.unchecked[e]
	})
	var found int64
	denied = edges.Weights{}
	for e, weight := range hot {
		switch {
		case j.program.Confirms(e, j.code):
			found += weight
		case parked[e] == 0:
			denied[e] = weight
		}
	}
	return 100 * float64(found) / float64(hot.Total()), denied, nil
}
