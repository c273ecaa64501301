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
	cpu, wall time.Duration
	memory    int64 // the peak of the largest process, in bytes; 0 if unknown
}

// toolRuns is how often the tool is run for the median. The build takes long
// enough to average out the noise by itself.
const toolRuns = 3

func measureCost(cmd *exec.Cmd) (cost, error) {
	start := time.Now()
	if err := execute(cmd); err != nil {
		return cost{}, err
	}
	state := cmd.ProcessState
	return cost{cpu: state.UserTime() + state.SystemTime(), wall: time.Since(start), memory: peakMemory(state)}, nil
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

// compareCosts prints what the tool costs beside the build that follows it.
func (e *evaluation) compareCosts(ctx context.Context, pairs []pair, stdout io.Writer) error {
	const format = "| %-8s | %-13s | %7s | %7s | %7s | %9s |\n"
	printHeader(stdout, format, "Pair", "Run", "CPU", "Wall", "Memory", "Of build")
	logs, n := 0.0, 0
	for _, p := range pairs {
		runs, err := e.costs(ctx, p)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		for i, run := range runs {
			ratio := float64(run.cpu) / float64(runs[0].cpu)
			fmt.Fprintf(stdout, format, p.name, run.name, fmt.Sprintf("%.2f s", run.cpu.Seconds()), fmt.Sprintf("%.2f s", run.wall.Seconds()),
				fmt.Sprintf("%d MB", run.memory/1e6), fmt.Sprintf("%.1f%%", 100*ratio))
			if i == 1 && p.hasSource {
				logs, n = logs+math.Log(ratio), n+1
			}
		}
	}
	if n > 0 {
		fmt.Fprintf(stdout, "\nGeometric mean of a refresh from source over %d pairs: %.1f%% of the build's CPU time\n", n, 100*math.Exp(logs/float64(n)))
	}
	return nil
}

type namedCost struct {
	name string
	cost
}

// costs measures the build, and then each way of running the tool.
func (e *evaluation) costs(ctx context.Context, p pair) (runs []namedCost, err error) {
	out, flags, err := e.refresh(ctx, p) // this also downloads the modules
	if err != nil {
		return nil, err
	}
	today := flags[:2]
	// A changed profile makes the go command compile every package, as an empty cache does.
	cache, err := os.MkdirTemp("", "evaluate-cache")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(cache)) }()
	build := exec.CommandContext(ctx, "go", "build", "-C", today[1], "-pgo="+out, "-o", filepath.Join(cache, "out"))
	build.Env = append(build.Environ(), "GOCACHE="+cache)
	c, err := measureCost(build)
	if err != nil {
		return nil, err
	}
	runs = append(runs, namedCost{"go build", c})

	scratch := []string{"-o", filepath.Join(cache, "out.pgo")}
	type way struct {
		name string
		args []string
	}
	ways := []way{
		{"refresh", slices.Concat(scratch, flags)},
		{"nothing to do", slices.Concat([]string{"check", "-i", out}, today)},
	}
	if p.hasSource {
		with := *e
		with.binaries = true
		sides, err := with.sides(ctx, p)
		if err != nil {
			return nil, err
		}
		ways = append(ways, way{"both binaries", slices.Concat(scratch, sides, []string{"-i", p.stale})})
	}
	for _, w := range ways {
		if c, err = e.toolCost(ctx, w.args...); err != nil {
			return nil, err
		}
		runs = append(runs, namedCost{w.name, c})
	}
	return runs, nil
}
