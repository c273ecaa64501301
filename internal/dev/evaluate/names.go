package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/dev/oracle"
)

// This file compares the model of the source with the toolchain.

const namesFormat = "| %-10s | %7s | %6s | %7s | %6s | %7s | %6s | %7s | %9s |\n"

func (e *evaluation) compareNames(ctx context.Context, pairs []pair, w io.Writer) error {
	printHeader(w, namesFormat, "Program", "Frames", "Wrong", "Unsure", "Lost", "Sites", "Wrong", "Unsure", "Precision")
	std := pair{name: "std", dir: filepath.Join(e.keep, "std"), hasSource: true}
	if err := writeStdProgram(ctx, std.today()); err != nil {
		return err
	}
	allFrames, allSites := oracle.Tally{}, oracle.Tally{}
	for _, p := range append([]pair{std}, pairs...) {
		frames, sites, err := judgeNames(ctx, gotool.Command{Dir: p.today()})
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		printNames(w, p.name, frames, sites)
		maps.Copy(allFrames, frames)
		maps.Copy(allSites, sites)
	}
	printNames(w, "Distinct", allFrames, allSites)
	if e.verbose {
		for _, v := range []oracle.Verdict{oracle.Wrong, oracle.Lost, oracle.Unsure} {
			for _, text := range allFrames.With(v) {
				fmt.Fprintf(w, "%s frame: %s\n", v, text)
			}
			for _, text := range allSites.With(v) {
				fmt.Fprintf(w, "%s site: %s\n", v, text)
			}
		}
	}
	return nil
}

func judgeNames(ctx context.Context, cmd gotool.Command) (frames, sites oracle.Tally, err error) {
	program, err := oracle.Build(ctx, cmd, ".")
	if err != nil {
		return nil, nil, err
	}
	code, err := today.Load(ctx, new(today.Workspace), today.Request{Command: cmd})
	if err != nil {
		return nil, nil, err
	}
	frames, err = oracle.JudgeFrames(ctx, code, oracle.Profile(program.Binary, func(string) bool { return true }))
	return frames, oracle.JudgeSites(ctx, code, program.Sites), err
}

// printNames prints a row. Its precision is the lower of the two tallies'.
func printNames(w io.Writer, name string, frames, sites oracle.Tally) {
	count := func(t oracle.Tally, v oracle.Verdict) string { return strconv.Itoa(len(t.With(v))) }
	fmt.Fprintf(w, namesFormat, name,
		strconv.Itoa(len(frames)), count(frames, oracle.Wrong), count(frames, oracle.Unsure), count(frames, oracle.Lost),
		strconv.Itoa(len(sites)), count(sites, oracle.Wrong), count(sites, oracle.Unsure),
		fmt.Sprintf("%.3f%%", 100*min(frames.Precision(), sites.Precision())))
}

// writeStdProgram writes a module whose main package imports the whole standard library.
func writeStdProgram(ctx context.Context, dir string) error {
	packages, err := gotool.Command{}.List(ctx, "std")
	if err != nil {
		return err
	}
	source := "package main\n\nfunc main() {}\n"
	for _, p := range packages {
		elements := strings.Split(p.ImportPath, "/")
		if len(p.GoFiles) > 0 && !slices.Contains(elements, "internal") && !slices.Contains(elements, "vendor") {
			source = strings.Replace(source, "\n", "\nimport _ "+strconv.Quote(p.ImportPath)+"\n", 1)
		}
	}
	return errors.Join(
		os.MkdirAll(dir, 0o777),
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/std\n\ngo 1.26\n"), 0o666),
		os.WriteFile(filepath.Join(dir, "main.go"), []byte(source), 0o666),
	)
}
