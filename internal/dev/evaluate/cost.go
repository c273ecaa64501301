package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// A cost is what one command took, with its children.
type cost struct {
	cpu    time.Duration
	memory int64 // the peak of the largest process, in bytes; 0 if unknown
}

// toolRuns is how often the tool is run for the median. The build takes long
// enough to average out the noise by itself.
const toolRuns = 3

func measureCost(cmd *exec.Cmd) (cost, error) {
	if err := execute(cmd); err != nil {
		return cost{}, err
	}
	state := cmd.ProcessState
	return cost{cpu: state.UserTime() + state.SystemTime(), memory: peakMemory(state)}, nil
}

func (e *evaluation) toolCost(ctx context.Context, args ...string) (cost, error) {
	costs := make([]cost, toolRuns)
	for i := range costs {
		cmd := exec.CommandContext(ctx, e.tool, args...)
		cmd.Dir = e.empty
		var err error
		if costs[i], err = measureCost(cmd); err != nil {
			return cost{}, err
		}
	}
	slices.SortFunc(costs, func(a, b cost) int { return int(a.cpu - b.cpu) })
	return costs[toolRuns/2], nil
}

// A pairCosts holds the costs of the build of one pair, and of each way to run the tool before it.
type pairCosts struct {
	build, refresh, plain cost
	unchanged             cost // check with a Markdown report, as CI runs it
	executables           cost // zero if the pair has no old source
}

// shares returns the CPU time of each run of the tool over that of the build.
func (c pairCosts) shares() []float64 {
	var shares []float64
	for _, run := range []cost{c.refresh, c.plain, c.unchanged, c.executables} {
		shares = append(shares, float64(run.cpu)/float64(c.build.cpu))
	}
	return shares
}

// compareCosts prints what the tool costs beside the build that follows it.
func (e *evaluation) compareCosts(ctx context.Context, pairs []pair, stdout io.Writer) error {
	const format = "| %-14s | %7s | %7s | %7s | %8s | %6s | %15s | %15s |\n"
	printHeader(stdout, format, "Pair", "Build", "Refresh", "Memory", "Of build", "-plain", "Nothing changed", "Two executables")
	printRow := func(name, build, refresh, memory string, shares []float64) {
		fmt.Fprintf(stdout, format, name, build, refresh, memory, percent(shares[0]), percent(shares[1]), percent(shares[2]), percent(shares[3]))
	}
	var withSource [][]float64
	for _, p := range pairs {
		c, err := e.costs(ctx, p)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		build, refresh := fmt.Sprintf("%.1f s", c.build.cpu.Seconds()), fmt.Sprintf("%.2f s", c.refresh.cpu.Seconds())
		printRow(p.name, build, refresh, fmt.Sprintf("%d MB", c.refresh.memory/1e6), c.shares())
		if p.hasSource {
			withSource = append(withSource, c.shares())
		}
	}
	if withSource != nil {
		printRow("Geometric mean", "", "", "", geometricMeans(withSource))
	}
	return nil
}

// percent words a share, and leaves out one that was not measured.
func percent(share float64) string {
	if share == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f%%", 100*share)
}

// geometricMeans returns the geometric mean of each column.
func geometricMeans(rows [][]float64) []float64 {
	means := make([]float64, len(rows[0]))
	for column := range means {
		logs := 0.0
		for _, row := range rows {
			logs += math.Log(row[column])
		}
		means[column] = math.Exp(logs / float64(len(rows)))
	}
	return means
}

// costs measures the build, and then each way of running the tool.
func (e *evaluation) costs(ctx context.Context, p pair) (c pairCosts, err error) {
	out, flags, err := e.refresh(ctx, p) // This also downloads the modules.
	if err != nil {
		return c, err
	}
	today := flags[:2] // -C and today's folder

	// A changed profile makes the go command compile every package, as an empty cache does.
	scratch, err := os.MkdirTemp("", "evaluate-cost")
	if err != nil {
		return c, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	build := exec.CommandContext(ctx, "go", "build", "-C", today[1], "-pgo="+out, "-o", filepath.Join(scratch, "out"))
	build.Env = append(build.Environ(), "GOCACHE="+scratch)
	if c.build, err = measureCost(build); err != nil {
		return c, err
	}

	type run struct {
		result *cost
		args   []string
	}
	output := []string{"-o", filepath.Join(scratch, "out.pgo")}
	runs := []run{
		{&c.refresh, slices.Concat(output, flags)},
		{&c.plain, slices.Concat(output, flags, []string{"-plain"})},
		{&c.unchanged, slices.Concat([]string{"check", "-i", out, "-max-lost", "100", "-markdown", filepath.Join(scratch, "check.md")}, today)},
	}
	if p.hasSource {
		withBinaries := *e
		withBinaries.binaries = true
		sides, err := withBinaries.sides(ctx, p)
		if err != nil {
			return c, err
		}
		runs = append(runs, run{&c.executables, slices.Concat(output, sides, []string{"-i", p.stale})})
	}
	for _, r := range runs {
		if *r.result, err = e.toolCost(ctx, r.args...); err != nil {
			return c, err
		}
	}
	return c, nil
}
