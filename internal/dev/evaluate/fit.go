package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/oracle"
	"github.com/pgorefresh/pgorefresh/internal/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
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
	before, _, err := confirmed(program, p.stale)
	if err != nil {
		return err
	}
	after, denied, err := confirmed(program, refreshed)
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

// confirmed returns the percentage of a profile's measured hot weight whose calls a
// program makes, and the hot edges that are neither among those nor parked.
func confirmed(program *oracle.Program, file string) (percent float64, denied edges.Weights, err error) {
	p, err := pgofile.Read(file)
	if err != nil {
		return 0, nil, err
	}
	hot, parked := recording.Measured(p).Hot(), recording.Parked(p)
	var found int64
	denied = edges.Weights{}
	for e, weight := range hot {
		switch {
		case program.Confirms(e):
			found += weight
		case parked[e] == 0:
			denied[e] = weight
		}
	}
	return 100 * float64(found) / float64(hot.Total()), denied, nil
}
