// Package timing measures how much CPU time a profile saves a program, to about
// one percent even on a busy machine.
//
// [Compare] builds the program without PGO and with each profile. In a round,
// all the builds run at once on one core, so whatever slows the machine slows
// them alike. Each round links them in a new random order of functions, because
// the luck of one layout is worth a few percent.
//
// The program must take the flag "-for DURATION", repeat its job for that long,
// and print its result and then a line that starts with "BenchmarkJob" and the
// number of jobs. Its start-up counts as part of the jobs. Measuring needs
// Linux, and says nothing of how a program uses several cores.
package timing

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
)

// MinRounds is the least number of rounds that [Compare] accepts. With fewer,
// the margin is usually wider than what a profile saves.
const MinRounds = 10

// A Result compares the build with one profile to the build without PGO.
type Result struct {
	Saving Saving
	Size   int64 // bytes of the stripped executable
}

// Compare measures the main package in dir with each of the profiles, which are
// files, and returns the results in their order. It fails if a profile changes
// the program's result. Its temporary files are gone when it returns.
func Compare(ctx context.Context, dir string, profiles []string, rounds int) (results []Result, err error) {
	if err := CheckSystem(); err != nil {
		return nil, err
	}
	if rounds < MinRounds {
		return nil, fmt.Errorf("%d rounds are too few; ask for at least %d", rounds, MinRounds)
	}
	scratch, err := os.MkdirTemp("", "timing")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	builds, err := newBuilds(scratch, profiles)
	if err != nil {
		return nil, err
	}

	times := make([][]time.Duration, len(builds)) // by build, then by round
	for round := range rounds {
		seed := round + 1 // The linker takes 0 to mean its usual order.
		for _, b := range builds {
			if err := b.link(ctx, dir, seed); err != nil {
				return nil, err
			}
		}
		perJob, err := runTogether(ctx, builds)
		if err != nil {
			return nil, err
		}
		for i := range builds {
			times[i] = append(times[i], perJob[i])
		}
	}

	for i := 1; i < len(builds); i++ {
		info, err := os.Stat(builds[i].executable)
		if err != nil {
			return nil, err
		}
		results = append(results, Result{Saving: saved(times[0], times[i]), Size: info.Size()})
	}
	return results, nil
}
