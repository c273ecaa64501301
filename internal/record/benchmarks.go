package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// A Benchmark is one that has been recorded.
type Benchmark struct {
	Name    string  `json:"name"`
	Package string  `json:"package"`
	Share   float64 `json:"share"` // its percentage of the samples

	// Untimed is the percentage of its time that went to set-up, which is recorded too.
	Untimed float64 `json:"untimed"`
}

// benchmarks runs benchmarks for about j.Length in all, and returns their profile as the program itself would have given it.
func (j Job) benchmarks(ctx context.Context) (*profile.Profile, []Benchmark, error) {
	builder, err := workload.Open(ctx, j.Workload)
	if err != nil {
		return nil, nil, err
	}
	defer builder.Close() //nolint:errcheck // nothing is lost with its files
	found, err := j.findBenchmarks(ctx, builder)
	if err != nil {
		return nil, nil, err
	}
	var profiles []*profile.Profile
	var recorded []Benchmark
	var total float64
	silent := map[string]bool{}
	for _, b := range found {
		j.Progress("recording " + b.Name + " in " + b.Package)
		runs, err := b.record(ctx, j.Length/time.Duration(len(found)))
		switch {
		case errors.Is(err, errNoProfile):
			if !silent[b.Package] {
				silent[b.Package] = true
				j.Warn(b.Package + " is left out: " + err.Error())
			}
			continue
		case err != nil:
			return nil, nil, err
		}
		for _, p := range runs {
			removeHarness(p, builder)
			b.Share += float64(input.CountSamples(p))
		}
		profiles, recorded, total = append(profiles, runs...), append(recorded, b.Benchmark), total+b.Share
	}
	if total == 0 {
		return nil, nil, ErrOnlyHarness
	}
	for i := range recorded {
		recorded[i].Share *= 100 / total
	}
	sum, err := asProgram(profiles, builder.Program.ImportPath, builder)
	return sum, recorded, err
}

// A test binary counts as hanging after minLimit and patience times the length of the recording.
const (
	minLimit = time.Minute
	patience = 5
)

// A runnable is a benchmark with its test binary.
type runnable struct {
	Benchmark
	binary workload.Invocation
}

// findBenchmarks builds the test binaries, and lists the selected benchmarks in them.
func (j Job) findBenchmarks(ctx context.Context, builder *workload.Builder) ([]*runnable, error) {
	// A build with PGO would inline more, and so show the compiler other calls.
	build, err := builder.Prepare("without PGO", nil)
	if err != nil {
		return nil, err
	}
	var found []*runnable
	for _, target := range builder.Tests {
		j.Progress("building the benchmarks in " + target.ImportPath)
		executable, err := builder.Link(ctx, build, target, workload.UsualLayout)
		if err != nil {
			return nil, err
		}
		all := runnable{Benchmark{Name: "a benchmark", Package: target.ImportPath}, workload.Invocation{Path: executable.Path, Dir: target.Dir, Limit: minLimit + patience*j.Length}}
		run, err := all.run(ctx, workload.ListArgs(j.Workload.Bench))
		if err != nil {
			return nil, err
		}
		for _, result := range run.Results {
			found = append(found, &runnable{Benchmark{Name: result.Name, Package: target.ImportPath}, all.binary})
		}
	}
	if found == nil {
		return nil, workload.NoMatch(j.Workload.Bench)
	}
	return found, nil
}

func (b *runnable) run(ctx context.Context, args []string) (workload.Run, error) {
	in := b.binary
	in.Args = args
	run, err := in.Run(ctx)
	if _, failed := errors.AsType[*workload.Failure](err); failed {
		err = fmt.Errorf("%s in %s %w", b.Name, b.Package, err)
	}
	return run, err
}

var errNoProfile = errors.New("its tests give no CPU profile, as when TestMain takes one itself")

// record runs a benchmark with more and more iterations, until it has had its share of the time, and fills in
// b.Untimed. Package testing would count only the timed part, and let a long set-up take many times that.
func (b *runnable) record(ctx context.Context, share time.Duration) ([]*profile.Profile, error) {
	const maxGrowth, maxIterations, nearEnough = 1000, 1e9, 0.9
	file := b.binary.Path + ".pprof"
	var profiles []*profile.Profile
	var spent, timed, once time.Duration
	for iterations := 1; iterations > 0 && float64(spent) < nearEnough*float64(share); {
		run, err := b.run(ctx, append(workload.BenchmarkArgs(workload.Pattern(b.Name), fmt.Sprint(iterations, "x")), "-test.cpuprofile="+file))
		if err != nil {
			return nil, err
		}
		p, err := pgofile.Read(file)
		if errors.Is(err, os.ErrNotExist) || (err == nil && p.SampleType == nil) {
			return nil, errNoProfile
		} else if err = cmp.Or(err, os.Remove(file)); err != nil {
			return nil, err
		}
		result, _ := run.ResultOf(b.Name) // Without one, none of the time is known to be timed.
		profiles, spent, timed, once = append(profiles, p), spent+run.Wall, timed+result.Timed, cmp.Or(once, run.Wall)

		// What a run takes beyond the first is the work of its iterations. After the first, that may be all of its time.
		each := max(result.Timed, run.Wall-once, 1) / time.Duration(iterations)
		if iterations == 1 {
			each = once
		}
		iterations = int(min(maxIterations, maxGrowth*float64(iterations), float64(share-spent-once)/float64(max(1, each))))
	}
	b.Untimed = max(0, 100*(1-float64(timed)/float64(spent)))
	for _, p := range profiles {
		thin(p, min(1, float64(share)/float64(spent)))
	}
	return profiles, nil
}

// thin keeps a share of a profile's samples, spread evenly over its stacks.
func thin(p *profile.Profile, share float64) {
	due := 0.0
	p.Sample = slices.DeleteFunc(p.Sample, func(s *profile.Sample) bool {
		due += share * float64(s.Value[0])
		kept := math.Floor(due)
		due, s.Value = due-kept, []int64{int64(kept), int64(kept) * p.Period}
		return kept == 0
	})
}
