package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/score"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

const module = "github.com/pgorefresh/pgorefresh"

type pair struct {
	name, dir string
	hasSource bool
	stale     string // the profile to refresh
}

func (p pair) file(name string) string { return filepath.Join(p.dir, name) }

// today returns the folder of the pair's new main package.
func (p pair) today() string {
	if !p.hasSource {
		return compilerDir()
	}
	return p.file("new")
}

// compilerDir returns the folder of cmd/compile. If the go command fails, the
// folder does not exist, which the first use reports.
func compilerDir() string {
	goroot, _ := exec.Command("go", "env", "GOROOT").Output()
	return filepath.Join(strings.TrimSpace(string(goroot)), "src", "cmd", "compile")
}

// findPairs returns the selected pairs in order of name.
func findPairs(o options) ([]pair, error) {
	root, err := filepath.Abs(o.pairs)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(root)
	if err != nil {
		return nil, err
	}
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	needsSource := o.binaries || o.decisions || o.time || o.model
	var pairs []pair
	for _, e := range entries {
		p := pair{name: e.Name(), dir: filepath.Join(root, e.Name())}
		p.hasSource = exists(p.file("new"))
		p.stale = p.file("old.pprof")
		if !p.hasSource && !exists(p.stale) && exists(p.file("fresh.pprof")) {
			p.stale = filepath.Join(compilerDir(), "default.pgo")
		}
		if exists(p.stale) && (p.hasSource || !needsSource) && (o.only == nil || slices.Contains(o.only, p.name)) {
			pairs = append(pairs, p)
		}
	}
	for _, name := range o.only {
		if !slices.ContainsFunc(pairs, func(p pair) bool { return p.name == name }) {
			return nil, fmt.Errorf("%s has no usable pair %q; check -only", o.pairs, name)
		}
	}
	if len(pairs) == 0 {
		return nil, fmt.Errorf("%s has no pairs; name the folder that holds NAME/old.pprof", o.pairs)
	}
	return pairs, nil
}

// evaluate prints each row as it gets it. A pair that fails does not stop the
// others, but leaves the table without a mean.
func evaluate(ctx context.Context, o options, stdout io.Writer) (err error) {
	pairs, err := findPairs(o)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "evaluate")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	e := evaluation{options: o, empty: filepath.Join(scratch, "empty")}
	if err := e.prepare(ctx, scratch); err != nil {
		return err
	}

	if o.names {
		return e.compareNames(ctx, pairs, stdout)
	}
	if o.fit {
		return e.compareFits(ctx, pairs, stdout)
	}
	if o.model {
		return e.compareModel(ctx, pairs, stdout)
	}
	if o.cost {
		return e.compareCosts(ctx, pairs, stdout)
	}
	if o.time {
		return e.compareTimes(ctx, pairs, stdout)
	}
	if o.decisions {
		return e.compareDecisions(ctx, pairs, stdout)
	}
	printHeader(stdout, rowFormat, "Pair", "Stale coverage", "Coverage", "Recovery", "Overlap (stale)", "Size", "Rest (stale)")
	var rows []row
	var failures []error
	for _, p := range pairs {
		r, err := e.measure(ctx, p)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", p.name, err))
			continue
		}
		r.print(stdout)
		rows = append(rows, r)
	}
	if failures == nil {
		printMean(stdout, rows)
	}
	return errors.Join(failures...)
}

type evaluation struct {
	options
	empty string // a folder with nothing in it
}

// prepare makes the folders and the tool, and leaves their paths absolute.
func (e *evaluation) prepare(ctx context.Context, scratch string) (err error) {
	if e.keep == "" {
		e.keep = scratch
	} else if e.keep, err = filepath.Abs(e.keep); err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(e.keep, 0o777), os.Mkdir(e.empty, 0o777)); err != nil {
		return err
	}
	if e.tool != "" {
		e.tool, err = filepath.Abs(e.tool)
		return err
	}
	e.tool = filepath.Join(scratch, "pgorefresh")
	if runtime.GOOS == "windows" {
		e.tool += ".exe"
	}
	args := []string{"build", "-o", e.tool}
	if e.without != "" {
		args = append(args, "-ldflags=-X="+module+"/match.without="+e.without)
	}
	return execute(exec.CommandContext(ctx, "go", append(args, module+"/cmd/pgorefresh")...))
}

// refresh returns the refreshed profile's file, and the flags that named the inputs.
func (e *evaluation) refresh(ctx context.Context, p pair) (out string, flags []string, err error) {
	sides, err := e.sides(ctx, p)
	if err != nil {
		return "", nil, err
	}
	// A file kept from an earlier run must not pass for this run's.
	out = filepath.Join(e.keep, p.name+".pgo")
	if err := os.Remove(out); err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", nil, err
	}
	flags = slices.Concat(sides, []string{"-i", p.stale}, e.extra)
	cmd := exec.CommandContext(ctx, e.tool, append([]string{"-o", out}, flags...)...)
	cmd.Dir = e.empty
	return out, flags, execute(cmd)
}

func (e *evaluation) measure(ctx context.Context, p pair) (row, error) {
	out, _, err := e.refresh(ctx, p)
	if err != nil {
		return row{}, err
	}
	var w []edges.Weights
	for _, file := range []string{p.stale, p.file("fresh.pprof"), p.file("fresh2.pprof"), out} {
		profile, err := pgofile.Read(file)
		if err != nil {
			return row{}, err
		}
		w = append(w, edges.Of(profile))
	}
	of := func(got edges.Weights) score.Score { return score.Of(w[0], w[1], w[2], got) }
	return row{pair: p, stale: of(w[0]), fresh: of(w[2]), got: of(w[3])}, nil
}

// sides returns the flags that name the old code and today's.
func (e *evaluation) sides(ctx context.Context, p pair) ([]string, error) {
	if !p.hasSource {
		return []string{"-C", compilerDir(), "-old", "none"}, nil
	}
	today, old := []string{"-C", p.file("new")}, []string{"-old", p.file("old")}
	var err error
	if e.binaries {
		today[0], old[0] = "-binary", "-old-binary"
		if today[1], err = e.build(ctx, p, "new", e.goarch); err == nil && e.old == "dir" {
			old[1], err = e.build(ctx, p, "old", "")
		}
	}
	if e.old == "none" {
		old = []string{"-old", "none"}
	}
	return append(today, old...), err
}

// build builds one side of a pair with the flags it was profiled with.
func (e *evaluation) build(ctx context.Context, p pair, side, goarch string) (string, error) {
	out := filepath.Join(e.keep, p.name+"-"+side)
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-pgo=off", "-o", out)
	cmd.Dir = p.file(side)
	if e.strip {
		cmd.Args = append(cmd.Args, "-ldflags=-s -w")
	}
	if goarch != "" {
		cmd.Env = append(cmd.Environ(), "GOARCH="+goarch)
	}
	return out, execute(cmd)
}

// execute runs cmd and shows its output only if it fails.
func execute(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
