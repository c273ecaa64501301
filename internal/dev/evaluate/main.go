// Evaluate refreshes the stale profile of each version pair in a folder, and
// prints a Markdown table of how good the results are.
//
// Usage, from inside this module:
//
//	go run ./internal/dev/evaluate [flags] PAIRS [-- pgorefresh flags]
//
// Each folder in PAIRS is a pair:
//
//	old/, new/                  a main package at two versions
//	old.pprof                   recorded from old/
//	fresh.pprof, fresh2.pprof   two recordings of new/
//
// The pair "compile" has only the fresh profiles. Its program is cmd/compile in GOROOT,
// and its stale profile is the default.pgo that ships there. It has no old source.
//
// By default the table compares the edges of the refreshed profile with those of
// the fresh ones; package score defines the columns. With -time it has the CPU time that each
// profile saves, the size of the executable, and what the refresh and the builds cost.
// Package timing describes that method, which is the one of "pgorefresh bench".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

type options struct {
	pairs    string
	only     []string
	noOld    bool
	binaries bool
	time     bool
	rounds   int
	chart    string
	without  string
	tool     string
	extra    []string // for pgorefresh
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

// defaultRounds gives a program's saving a margin of about one and a half percent.
const defaultRounds = 16

func parseArgs(args []string, stderr io.Writer) (o options, ok bool) {
	flags := flag.NewFlagSet("evaluate", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprintln(stderr, "usage: evaluate [flags] PAIRS [-- pgorefresh flags]")
		flags.PrintDefaults()
	}
	flags.BoolVar(&o.noOld, "no-old", false, "refresh from the profile alone, without the old code")
	flags.BoolVar(&o.binaries, "binaries", false, "refresh from executables, with no source")
	flags.BoolVar(&o.time, "time", false, "measure the CPU time that each profile saves, and what it costs")
	flags.IntVar(&o.rounds, "rounds", defaultRounds, "with -time, link and run the builds `n` times")
	flags.StringVar(&o.chart, "chart", "", "with -time, draw the savings in this SVG `file`")
	flags.StringVar(&o.without, "without", "", "leave out these `parts` of the matcher, separated by commas: passes, rules or strategies")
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
	case !o.time && (o.rounds != defaultRounds || o.chart != ""):
		err = errors.New("-rounds and -chart need -time")
	case o.rounds < timing.MinRounds:
		err = fmt.Errorf("-rounds must be at least %d", timing.MinRounds)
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
