// Evaluate refreshes the stale profile of each version pair in a folder and
// prints how close the results come to fresh profiles, as a Markdown table.
//
// Usage, from inside this module:
//
//	go run ./internal/dev/evaluate [flags] PAIRS [-- pgorefresh flags]
//
// Each folder in PAIRS that holds an old.pprof is a pair:
//
//	old/, new/                  a main package at two versions
//	old.pprof                   recorded from old/
//	fresh.pprof, fresh2.pprof   two recordings of new/
//
// A pair without new/ stands for cmd/compile in GOROOT and is refreshed from
// the profile alone; its stale profile is the one that ships there, unless it
// has an old.pprof, and -binaries skips it. Package score defines the columns.
// The mean leaves out such pairs, and those with next to nothing to recover.
//
// With -decisions it builds each pair that has source three times, and prints
// the share of the fresh profile's PGO inlinings and devirtualizations that the
// stale and the refreshed profile each obtain. It fails if "pgorefresh verify"
// disagrees with those builds.
//
// With -cost it prints the CPU time and peak memory of the tool
// beside those of the "go build -pgo" that follows it.
//
// With -model it builds each pair that has source with the refreshed profile, and
// prints how well package inliner predicts the hot functions' costs, inlinings,
// code and stack frames.
//
// With -names it builds each pair's new side, and the standard library, and compares
// the names and calls in the model of the source with the toolchain's. With -v it lists
// those that differ. With -fit it compares the share of the hot weight that pgorefresh says
// fits with the share that the toolchain confirms. Package oracle describes both.
//
// With -time it builds each pair that has source without PGO and with the
// stale, the fresh and the refreshed profile. It prints the percentage of CPU
// time that each profile saves, with its 95% margin, and the executable's size
// against the fresh profile's. The ratio of the refreshed profile's saving to
// the fresh one's is left out where the latter is no larger than its margin.
// Package timing describes the method, which is that of "pgorefresh bench".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
)

const (
	// defaultRounds gives a pair's saving a margin of about one percent.
	defaultRounds = 30

	// With fewer than minRounds, the margin is usually wider than what a profile saves.
	minRounds = 10
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

type options struct {
	pairs     string
	only      []string
	old       string
	binaries  bool
	strip     bool
	decisions bool
	cost      bool
	time      bool
	model     bool
	names     bool
	fit       bool
	verbose   bool
	rounds    int
	goarch    string
	without   string
	keep      string
	tool      string
	extra     []string
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	o, ok := parseArgs(args, stderr)
	if !ok {
		return 2
	}
	if err := evaluate(ctx, o, stdout); err != nil {
		fmt.Fprintln(stderr, "evaluate:", err)
		return 1
	}
	return 0
}

func parseArgs(args []string, stderr io.Writer) (o options, ok bool) {
	flags := flag.NewFlagSet("evaluate", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprintln(stderr, "usage: evaluate [flags] PAIRS [-- pgorefresh flags]")
		flags.PrintDefaults()
	}
	flags.StringVar(&o.old, "old", "dir", "the old side, `dir|none`: the pair's old source, or the profile alone")
	flags.BoolVar(&o.binaries, "binaries", false, "refresh from the two executables, with no source")
	flags.BoolVar(&o.decisions, "decisions", false, "compare the compiler's decisions, and check pgorefresh verify against them")
	flags.BoolVar(&o.cost, "cost", false, "compare the time and memory of the tool and of the build")
	flags.BoolVar(&o.time, "time", false, "compare the CPU time that each profile saves")
	flags.BoolVar(&o.model, "model", false, "compare the model of the inliner with the compiler")
	flags.BoolVar(&o.names, "names", false, "compare the names and calls in the model with the toolchain's")
	flags.BoolVar(&o.fit, "fit", false, "compare the share that is said to fit with what the toolchain confirms")
	flags.BoolVar(&o.verbose, "v", false, "with -names or -fit, list the differences")
	flags.IntVar(&o.rounds, "rounds", defaultRounds, "with -time, link and run the builds `n` times")
	flags.BoolVar(&o.strip, "strip", false, "with -binaries, strip both executables")
	flags.StringVar(&o.goarch, "goarch", "", "with -binaries, build today's executable for `arch`")
	flags.StringVar(&o.without, "without", "", "leave out these `parts` of the matcher, separated by commas: passes, rules or strategies")
	flags.StringVar(&o.keep, "keep", "", "keep the refreshed profiles and the executables in `dir`")
	flags.StringVar(&o.tool, "tool", "", "run this pgorefresh `executable` in place of building one")
	flags.Func("only", "evaluate only these `pairs`, separated by commas", func(list string) error {
		o.only = strings.Split(list, ",")
		return nil
	})
	if flags.Parse(args) != nil {
		return o, false
	}
	var err error
	switch rest := flags.Args(); {
	case len(rest) == 0 || (len(rest) > 1 && rest[1] != "--"):
		err = errors.New("want one folder of pairs, after the flags")
	case o.old != "dir" && o.old != "none":
		err = errors.New("-old must be dir or none")
	case !o.binaries && (o.strip || o.goarch != ""):
		err = errors.New("-strip and -goarch need -binaries")
	case o.binaries && (o.decisions || o.cost):
		err = errors.New("-decisions and -cost build from source; drop -binaries")
	case len(slices.DeleteFunc([]bool{o.decisions, o.cost, o.time, o.model, o.names, o.fit}, func(on bool) bool { return !on })) > 1:
		err = errors.New("-decisions, -cost, -time, -model, -names and -fit each print a table of their own; give one")
	case !o.time && o.rounds != defaultRounds:
		err = errors.New("-rounds needs -time")
	case o.rounds < minRounds:
		err = fmt.Errorf("-rounds must be at least %d", minRounds)
	case o.tool != "" && o.without != "":
		err = errors.New("-without needs a build of its own; drop -tool")
	default:
		o.pairs, o.extra = rest[0], rest[min(2, len(rest)):]
		return o, true
	}
	fmt.Fprintln(stderr, "evaluate:", err)
	flags.Usage()
	return o, false
}
