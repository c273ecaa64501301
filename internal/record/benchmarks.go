package record

import (
	"cmp"
	"context"
	"errors"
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
	silent := map[string]bool{}
	for _, b := range found {
		j.Progress("recording " + b.Name + " in " + b.Package)
		switch err := b.record(ctx, j.Length/time.Duration(len(found))); {
		case err == nil:
			profiles = append(profiles, b.runs...)
		case !errors.Is(err, errNoProfile):
			return nil, nil, err
		case !silent[b.Package]:
			silent[b.Package] = true
			j.Warn(b.Package + " is left out: " + err.Error())
		}
	}
	if profiles == nil {
		return nil, nil, ErrOnlyHarness
	}
	sum, err := asProgram(profiles, builder.Program.ImportPath, builder)
	if err != nil {
		return nil, nil, err
	}
	var recorded []Benchmark
	for _, b := range found {
		for _, p := range b.runs { // They have now lost the samples of the tests.
			b.Share += 100 * float64(input.CountSamples(p)) / float64(input.CountSamples(sum))
		}
		if b.runs != nil {
			recorded = append(recorded, b.Benchmark)
		}
	}
	return sum, recorded, nil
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
	runs   []*profile.Profile
}

// findBenchmarks builds the test binaries, and lists the selected benchmarks in them.
func (j Job) findBenchmarks(ctx context.Context, builder *workload.Builder) ([]*runnable, error) {
	// A build with PGO would inline more, and its profile would then have other edges.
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
		invoke := func(name string) workload.Invocation {
			return target.Invoke(name+" in "+target.ImportPath, executable, nil, minLimit+patience*j.Length)
		}
		results, err := invoke("a benchmark").Benchmarks(ctx, j.Workload.Bench)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			found = append(found, &runnable{Benchmark: Benchmark{Name: result.Name, Package: target.ImportPath}, binary: invoke(result.Name)})
		}
	}
	if found == nil {
		return nil, workload.NoMatch(j.Workload.Bench)
	}
	return found, nil
}

var errNoProfile = errors.New("its tests give no CPU profile, as when TestMain takes one itself")

// record runs a benchmark with more and more iterations, until it has had its share of the time, and fills in
// b.runs and b.Untimed. It does not leave that to -benchtime, which counts only the timed part of a
// benchmark: one with a long set-up would get many times its share of the samples.
func (b *runnable) record(ctx context.Context, share time.Duration) error {
	const maxGrowth, maxIterations, nearEnough = 1000, 1e9, 0.9
	file := b.binary.Path + ".pprof"
	var profiles []*profile.Profile
	var spent, timed, once time.Duration
	for iterations := 1; iterations > 0 && float64(spent) < nearEnough*float64(share); {
		b.binary.Args = append(workload.BenchmarkArgs(b.Name, iterations), "-test.cpuprofile="+file)
		run, err := b.binary.Run(ctx)
		if err != nil {
			return err
		}
		p, err := pgofile.Read(file)
		if errors.Is(err, os.ErrNotExist) || (err == nil && p.SampleType == nil) {
			return errNoProfile
		} else if err = cmp.Or(err, os.Remove(file)); err != nil {
			return err
		}
		result, _ := run.ResultOf(b.Name) // Without one, none of the time is known to be timed.
		profiles, spent, timed, once = append(profiles, p), spent+run.Wall, timed+result.Timed, cmp.Or(once, run.Wall)

		// The first run has one iteration, and shows what the set-up takes. Whatever a later run takes beyond that
		// is the work of its iterations. For the first run itself, all of its time is taken for that one iteration.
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
	b.runs = profiles
	return nil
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
