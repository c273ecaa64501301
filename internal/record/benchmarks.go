package record

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
)

// Benchmarks runs benchmarks for about the given time in all, and returns their
// profile as the program itself would have given it.
func Benchmarks(ctx context.Context, spec workload.Spec, length time.Duration, progress func(string)) (*profile.Profile, error) {
	builder, err := workload.Open(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer builder.Close() //nolint:errcheck // nothing is lost with its files
	r := benchmarkRecorder{Builder: builder, pattern: spec.Bench, limit: minLimit + patience*length, progress: progress}
	suites, total, err := r.findSuites(ctx)
	if err != nil {
		return nil, err
	}
	var profiles []*profile.Profile
	for _, s := range suites {
		progress(fmt.Sprintf("recording the benchmarks in %s", s.target.ImportPath))
		p, err := r.record(ctx, s, length/time.Duration(total))
		if err != nil {
			return nil, err
		}
		profiles = append(profiles, p)
	}
	return asProgram(profiles, builder.Program.ImportPath, builder)
}

// A test binary counts as hanging after minLimit and patience times the length of the recording.
// Package testing runs a benchmark several times to find its number of iterations.
const (
	minLimit = time.Minute
	patience = 5
)

type benchmarkRecorder struct {
	*workload.Builder
	pattern  string
	limit    time.Duration
	progress func(string)
}

// A suite is a test binary with selected benchmarks.
type suite struct {
	target     workload.Target
	executable string
}

// findSuites builds the test binaries, and counts the benchmarks in all of them.
func (r benchmarkRecorder) findSuites(ctx context.Context) (suites []suite, benchmarks int, err error) {
	// A build with PGO would inline more, and so show the compiler other calls.
	build, err := r.Prepare("without PGO", nil)
	if err != nil {
		return nil, 0, err
	}
	for _, target := range r.Tests {
		r.progress("building the benchmarks in " + target.ImportPath)
		executable, err := r.Link(ctx, build, target, workload.UsualLayout)
		if err != nil {
			return nil, 0, err
		}
		s := suite{target, executable.Path}
		run, err := r.run(ctx, s, workload.ListArgs(r.pattern))
		if err != nil {
			return nil, 0, err
		}
		if len(run.Results) > 0 {
			suites = append(suites, s)
			benchmarks += len(run.Results)
		}
	}
	if suites == nil {
		return nil, 0, workload.NoMatch(r.pattern)
	}
	return suites, benchmarks, nil
}

func (r benchmarkRecorder) run(ctx context.Context, s suite, args []string) (workload.Run, error) {
	run, err := workload.Invocation{Path: s.executable, Dir: s.target.Dir, Args: args, Limit: r.limit}.Run(ctx)
	if _, failed := errors.AsType[*workload.Failure](err); failed {
		err = fmt.Errorf("a benchmark in %s %w", s.target.ImportPath, err)
	}
	return run, err
}

// record runs each benchmark of a suite for the given time.
func (r benchmarkRecorder) record(ctx context.Context, s suite, each time.Duration) (*profile.Profile, error) {
	file := s.executable + ".pprof"
	if _, err := r.run(ctx, s, append(workload.BenchmarkArgs(r.pattern, each.String()), "-test.cpuprofile="+file)); err != nil {
		return nil, err
	}
	return pgofile.Read(file)
}
