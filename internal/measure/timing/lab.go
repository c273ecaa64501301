// Package timing measures how much CPU time a profile saves a workload, to about
// one percent even on a busy machine.
//
// A [Lab] races builds in rounds. In a round they all run at once on one core, so
// whatever slows the machine slows them alike (Bulej et al., "Duet Benchmarking",
// 2020). A round can link them in a new random order of functions, because the luck
// of one layout is worth a few percent. [Saved] then compares two builds round by round.
//
// Where the builds cannot share a core, they take turns, and the margin is wider.
// The time is that of the whole process, so its start-up counts.
package timing

import (
	"context"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/google/pprof/profile"
	"golang.org/x/sync/errgroup"

	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
)

// Options say what a lab measures, and how.
type Options struct {
	Workload workload.Spec

	// Limit is how long the workload may take on its own before it counts as hanging.
	Limit time.Duration

	// Alternate says whether the builds take turns. If it is nil, the workload decides.
	// If it is false, they still do if they cannot run side by side.
	Alternate *bool

	// SameOutput makes it an error if two builds end their output differently.
	SameOutput bool

	// Progress is told what the lab is doing, and Warn what makes its results doubtful. Either may be nil.
	Progress, Warn func(string)
}

// A Lab builds and races one workload.
type Lab struct {
	opts    Options
	builder *workload.Builder
	cores   []workload.Core
	jobs    []*job          // nil until the first build
	layout  workload.Layout // the last that was used
}

// NewLab returns a lab, which must be closed.
func NewLab(ctx context.Context, opts Options) (*Lab, error) {
	for _, report := range []*func(string){&opts.Progress, &opts.Warn} {
		if *report == nil {
			*report = func(string) {}
		}
	}
	builder, err := workload.Open(ctx, opts.Workload)
	if err != nil {
		return nil, err
	}
	const firstLayouts = 1 << 30
	return &Lab{opts: opts, builder: builder, cores: workload.Cores(), layout: rand.N[workload.Layout](firstLayouts)}, nil
}

// Close removes the lab's files.
func (l *Lab) Close() error { return l.builder.Close() }

// Build compiles the workload with a profile, which is nil for none. The name completes
// "the build ...". The first build is also run, to learn how the workload can be measured.
func (l *Lab) Build(ctx context.Context, name string, p *profile.Profile) (*workload.Build, error) {
	build, err := l.builder.Prepare(name, p)
	if err != nil {
		return nil, err
	}
	l.opts.Progress("building " + name)
	linked, err := l.linkAll(ctx, []*workload.Build{build}, l.nextLayout())
	defer linked.remove()
	if err == nil && l.jobs == nil {
		l.jobs, err = l.findJobs(ctx, build, linked)
	}
	return build, err
}

// targets returns what must be linked for a round.
func (l *Lab) targets() []workload.Target {
	switch {
	case l.builder.Tests == nil:
		return []workload.Target{l.builder.Program}
	case l.jobs == nil:
		return l.builder.Tests
	}
	var targets []workload.Target
	for _, j := range l.jobs {
		targets = append(targets, j.target)
	}
	return slices.Compact(targets)
}

// RunTime estimates how long one build takes in a round. It is 0 before the first build.
func (l *Lab) RunTime() time.Duration {
	var total time.Duration
	for _, j := range l.jobs {
		total += time.Duration(j.repeat) * j.alone.Wall
	}
	return total
}

// Size returns the bytes of the program's executable, linked as usual.
func (l *Lab) Size(ctx context.Context, build *workload.Build) (int64, error) {
	executable, err := l.builder.Link(ctx, build, l.builder.Program, workload.UsualLayout)
	if err != nil {
		return 0, err
	}
	info, err := os.Stat(executable)
	if err != nil {
		return 0, err
	}
	return info.Size(), os.Remove(executable)
}

// nextLayout returns a layout that no round has had.
func (l *Lab) nextLayout() workload.Layout {
	l.layout++
	return l.layout
}

// executables holds the paths of the linked builds of one round.
type executables map[link]string

type link struct {
	build  *workload.Build
	target workload.Target
}

func (all executables) remove() {
	for _, path := range all {
		_ = os.Remove(path) // Closing the lab tries again.
	}
}

// maxLinkers bounds the links that run at once, each of which may take a gigabyte.
const maxLinkers = 4

// linkAll links the builds in one layout.
func (l *Lab) linkAll(ctx context.Context, builds []*workload.Build, layout workload.Layout) (executables, error) {
	linked := executables{}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(maxLinkers, runtime.GOMAXPROCS(0)))
	for _, target := range l.targets() {
		for _, build := range builds {
			group.Go(func() error {
				executable, err := l.builder.Link(ctx, build, target, layout)
				mu.Lock()
				defer mu.Unlock()
				linked[link{build, target}] = executable
				return err
			})
		}
	}
	return linked, group.Wait()
}
