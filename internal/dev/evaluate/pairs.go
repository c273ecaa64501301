package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

const module = "github.com/pgorefresh/pgorefresh"

// compilerPair is the name of the pair whose program is the toolchain's compiler.
const compilerPair = "compile"

type pair struct {
	name, dir string
	today     string // the folder of the new main package
	stale     string // the profile to refresh
}

func (p pair) file(name string) string { return filepath.Join(p.dir, name) }

// findPairs returns the selected pairs in order of name.
func findPairs(ctx context.Context, o options) ([]pair, error) {
	root, err := filepath.Abs(o.pairs)
	if err != nil {
		return nil, err
	}
	env, err := gotool.Command{}.Env(ctx)
	if err != nil {
		return nil, err
	}
	fresh, err := filepath.Glob(filepath.Join(root, "*", "fresh.pprof"))
	if err != nil {
		return nil, err
	}
	var pairs []pair
	for _, file := range fresh {
		dir := filepath.Dir(file)
		p := pair{name: filepath.Base(dir), dir: dir, today: filepath.Join(dir, "new"), stale: filepath.Join(dir, "old.pprof")}
		if p.name == compilerPair {
			p.today = filepath.Join(env.GOROOT, "src", "cmd", "compile")
			p.stale = filepath.Join(p.today, pgofile.DefaultName)
		}
		if o.only == nil || slices.Contains(o.only, p.name) {
			pairs = append(pairs, p)
		}
	}
	for _, name := range o.only {
		if !slices.ContainsFunc(pairs, func(p pair) bool { return p.name == name }) {
			return nil, fmt.Errorf("%s has no pair %q; check -only", o.pairs, name)
		}
	}
	if len(pairs) == 0 {
		return nil, fmt.Errorf("%s has no pairs; name the folder that holds NAME/fresh.pprof", o.pairs)
	}
	return pairs, nil
}

// An evaluation is one run of the command. Its tool is set, as an absolute path.
type evaluation struct {
	options
	scratch string // a folder in no module
}

func evaluate(ctx context.Context, o options, stdout io.Writer) (err error) {
	pairs, err := findPairs(ctx, o)
	if err != nil {
		return err
	}
	e := evaluation{options: o}
	if e.scratch, err = os.MkdirTemp("", "evaluate"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(e.scratch)) }()
	if e.tool == "" {
		e.tool = filepath.Join(e.scratch, "pgorefresh.exe")
		_, err = execute(exec.CommandContext(ctx, "go", "build", "-o", e.tool, "-ldflags=-X="+module+"/match.without="+e.without, module+"/cmd/pgorefresh"))
	} else {
		e.tool, err = filepath.Abs(e.tool)
	}
	switch {
	case err != nil:
		return err
	case e.time:
		return e.compareTimes(ctx, pairs, stdout)
	}
	return e.compareEdges(ctx, pairs, stdout)
}

// measureAll measures each pair and prints its row at once. A pair that fails does not stop the others.
func measureAll[Row fmt.Stringer](ctx context.Context, pairs []pair, w io.Writer, measure func(context.Context, pair) (Row, error)) ([]Row, error) {
	var rows []Row
	var failures []error
	for _, p := range pairs {
		switch row, err := measure(ctx, p); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			failures = append(failures, fmt.Errorf("%s: %w", p.name, err))
		default:
			fmt.Fprint(w, row)
			rows = append(rows, row)
		}
	}
	return rows, errors.Join(failures...)
}

// tableRow returns a row of a Markdown table.
func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// tableHead returns the head of a table in which all columns but the first are numbers.
func tableHead(titles ...string) string {
	return tableRow(titles...) + "|---|" + strings.Repeat("---:|", len(titles)-1) + "\n"
}

// refresh returns the file of the refreshed profile, and the CPU time that it took to make.
func (e *evaluation) refresh(ctx context.Context, p pair) (out string, took time.Duration, err error) {
	code, err := e.codeFlags(ctx, p)
	if err != nil {
		return "", 0, err
	}
	out = filepath.Join(e.scratch, p.name+".pgo")
	if err := os.RemoveAll(out); err != nil {
		return "", 0, err
	}
	cmd := exec.CommandContext(ctx, e.tool, slices.Concat(code, []string{"-i", p.stale, "-o", out}, e.extra)...)
	cmd.Dir = e.scratch
	took, err = execute(cmd)
	return out, took, err
}

// codeFlags returns the flags that name today's code and the old.
func (e *evaluation) codeFlags(ctx context.Context, p pair) (flags []string, err error) {
	today, old := []string{"-C", p.today}, []string{"-old", p.file("old")}
	hasOld := !e.noOld && p.name != compilerPair
	if !hasOld {
		old[1] = "none"
	}
	if e.binaries {
		today[0] = "-binary"
		today[1], err = e.buildAsProfiled(ctx, today[1], "new")
	}
	if e.binaries && hasOld && err == nil {
		old[0] = "-old-binary"
		old[1], err = e.buildAsProfiled(ctx, old[1], "old")
	}
	return append(today, old...), err
}

// buildAsProfiled builds a main package with the flags that the pairs were profiled with, and returns the executable's path.
func (e *evaluation) buildAsProfiled(ctx context.Context, dir, name string) (string, error) {
	out := filepath.Join(e.scratch, name)
	_, err := execute(exec.CommandContext(ctx, "go", "build", "-C", dir, "-trimpath", "-buildvcs=false", "-pgo=off", "-o", out))
	return out, err
}

// execute runs cmd and returns its CPU time, with that of its children. It shows the output only if cmd fails.
func execute(cmd *exec.Cmd) (time.Duration, error) {
	if out, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}
