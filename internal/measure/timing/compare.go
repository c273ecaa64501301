package timing

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/measure/workload"
)

// A BuildName names one of the builds that [Lab.Compare] races.
type BuildName string

// The builds.
const (
	Off       BuildName = "off"
	Current   BuildName = "current"
	Refreshed BuildName = "refreshed"
	Recorded  BuildName = "recorded" // with the recordings as they were taken
)

var buildNames = []BuildName{Off, Current, Refreshed, Recorded}

// A BuildResult says what one build saves against that without PGO, with its functions in the order in which the user ships them.
type BuildResult struct {
	Name BuildName `json:"name"`
	Saving
	Resolved bool  `json:"resolved"`
	Size     int64 `json:"size"` // bytes of the program's executable

	// Shuffled is the mean saving over random orders of the functions. It is free of one order's luck,
	// but tends to be too high: calls between scattered functions cost more, so inlining them saves more.
	Shuffled Saving `json:"shuffled"`
}

// A Comparison is the result of [Lab.Compare].
type Comparison struct {
	Builds []BuildResult `json:"-"` // in the order of buildNames

	// Refresh is what the refreshed build saves against the current one. It is zero if
	// Same is set, which says that the compiler reads the same from both profiles.
	Refresh  Saving `json:"refresh"`
	Resolved bool   `json:"resolved"`
	Same     bool   `json:"same,omitempty"`

	// Added is what the refreshed build saves against that with the recordings as they were taken.
	Added Saving `json:"added"`

	// ShuffledRefresh is like Refresh, over random orders.
	ShuffledRefresh Saving `json:"shuffledRefresh"`

	Rounds    int        `json:"rounds"`
	Workloads []Workload `json:"workloads"`
}

// A Workload is the program or one benchmark, with what the profiles save it.
type Workload struct {
	Benchmark   string `json:"benchmark,omitempty"`
	Package     string `json:"package"`
	Alternating Reason `json:"alternating,omitempty"` // why the builds took turns
	Current     Saving `json:"current"`
	Refreshed   Saving `json:"refreshed"`

	Times map[BuildName]Series `json:"-"`
}

// Profiles are those that [Lab.Compare] builds with.
type Profiles struct {
	Current, Refreshed, Recorded *profile.Profile
}

// Compare builds without PGO and with each profile, and then races the builds for about the given time:
// for half of it in the order of functions that the user ships, and for half in random ones.
func (l *Lab) Compare(ctx context.Context, with Profiles, budget time.Duration) (*Comparison, error) {
	variants := map[BuildName]struct {
		words   string
		profile *profile.Profile
	}{
		Off: {"without PGO", nil}, Current: {"with the current profile", with.Current},
		Refreshed: {"with the refreshed profile", with.Refreshed}, Recorded: {"with the recordings as they were taken", with.Recorded},
	}
	var builds []*workload.Build
	var sizes []int64
	var told []edges.Weights
	indexes := map[BuildName]int{}
	for _, name := range buildNames {
		// Profiles from which the compiler reads the same share a build.
		e, calls := variants[name], edges.Usable(variants[name].profile)
		if indexes[name] = slices.IndexFunc(told, func(w edges.Weights) bool { return maps.Equal(w, calls) }); indexes[name] >= 0 {
			continue
		}
		build, err := l.Build(ctx, e.words, e.profile)
		if err != nil {
			return nil, err
		}
		size, err := l.Size(ctx, build)
		if err != nil {
			return nil, err
		}
		indexes[name], builds, sizes, told = len(builds), append(builds, build), append(sizes, size), append(told, calls)
	}

	var races [2]Race
	for i, layout := range []func() workload.Layout{func() workload.Layout { return workload.ShippedOrder }, l.nextLayout} {
		var err error
		start := time.Now()
		if races[i], err = l.race(ctx, builds, layout, func(round int) bool { return FitsAnother(round, time.Since(start), budget/2) }); err != nil {
			return nil, err
		}
	}
	return newComparison(races[0], races[1], indexes, sizes), nil
}

// FitsAnother reports whether a race has time for a round after the given one. The race asks
// as that round starts, so two rounds must fit. By then it has run round-1 rounds and linked
// once more, which takes about as long as a round, so a round takes spent/round.
func FitsAnother(round int, spent, budget time.Duration) bool {
	return spent+2*spent/time.Duration(round) <= budget
}

// newComparison sums up the races in the shipped order and in random ones, given each build's index in them and in sizes.
func newComparison(shipped, shuffled Race, indexes map[BuildName]int, sizes []int64) *Comparison {
	saved := func(race Race, baseline, name BuildName) Saving {
		return Saved(race.Overall(indexes[baseline]), race.Overall(indexes[name]))
	}
	c := &Comparison{
		Refresh: saved(shipped, Current, Refreshed), ShuffledRefresh: saved(shuffled, Current, Refreshed), Added: saved(shipped, Recorded, Refreshed),
		Same: indexes[Current] == indexes[Refreshed], Rounds: shipped.Rounds(),
	}
	c.Resolved = c.Refresh.Resolved()
	for _, name := range buildNames {
		s := saved(shipped, Off, name)
		c.Builds = append(c.Builds, BuildResult{Name: name, Saving: s, Resolved: s.Resolved(), Size: sizes[indexes[name]], Shuffled: saved(shuffled, Off, name)})
	}
	for _, j := range shipped.Jobs {
		times := map[BuildName]Series{}
		for name, index := range indexes {
			times[name] = j.Builds[index]
		}
		c.Workloads = append(c.Workloads, Workload{
			Benchmark:   j.Benchmark,
			Package:     j.Package,
			Alternating: j.Turns,
			Current:     Saved(times[Off], times[Current]),
			Refreshed:   Saved(times[Off], times[Refreshed]),
			Times:       times,
		})
	}
	return c
}
