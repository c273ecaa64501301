package timing

import (
	"context"
	"maps"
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
)

// A BuildResult says what one build saves against that without PGO.
type BuildResult struct {
	Name BuildName `json:"name"`
	Saving
	Resolved bool  `json:"resolved"`
	Size     int64 `json:"size"` // bytes of the program's executable
}

// A Comparison is the result of [Lab.Compare].
type Comparison struct {
	Builds []BuildResult `json:"-"` // Off, Current and Refreshed

	// Refresh is what the refreshed build saves against the current one. It is zero if
	// Same is set, which says that the compiler reads the same from both profiles.
	Refresh  Saving `json:"refresh"`
	Resolved bool   `json:"resolved"`
	Same     bool   `json:"same,omitempty"`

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

// Compare builds without PGO and with two profiles, and then races the builds for about the given time.
func (l *Lab) Compare(ctx context.Context, current, refreshed *profile.Profile, budget time.Duration) (*Comparison, error) {
	c := &Comparison{Same: maps.Equal(edges.Usable(current), edges.Usable(refreshed))}
	entrants := []struct {
		name    string
		profile *profile.Profile
	}{{"without PGO", nil}, {"with the current profile", current}, {"with the refreshed profile", refreshed}}
	lanes := map[BuildName]int{Off: 0, Current: 1, Refreshed: 2}
	if c.Same {
		entrants, lanes[Refreshed] = entrants[:2], lanes[Current]
	}
	builds, sizes := make([]*workload.Build, len(entrants)), make([]int64, len(entrants))
	for i, e := range entrants {
		var err error
		if builds[i], err = l.Build(ctx, e.name, e.profile); err != nil {
			return nil, err
		}
		if sizes[i], err = l.Size(ctx, builds[i]); err != nil {
			return nil, err
		}
	}

	start := time.Now()
	race, err := l.Race(ctx, builds, func(round int) bool { return FitsAnother(round, time.Since(start), budget) })
	if err != nil {
		return nil, err
	}
	c.describe(race, lanes, sizes)
	return c, nil
}

// FitsAnother reports whether a race has time for another round. The race asks that as
// the given round starts, so there must be time for two. The time that is spent includes
// linking that round, which takes about as long as running one.
func FitsAnother(round int, spent, budget time.Duration) bool {
	return spent+2*spent/time.Duration(round) <= budget
}

// describe fills in the results of a race, given each build's index in it and in sizes.
func (c *Comparison) describe(race Race, lanes map[BuildName]int, sizes []int64) {
	overall := func(name BuildName) Series { return race.Overall(lanes[name]) }
	for _, name := range []BuildName{Off, Current, Refreshed} {
		s := Saved(overall(Off), overall(name))
		c.Builds = append(c.Builds, BuildResult{Name: name, Saving: s, Resolved: s.Resolved(), Size: sizes[lanes[name]]})
	}
	c.Refresh = Saved(overall(Current), overall(Refreshed))
	c.Resolved, c.Rounds = c.Refresh.Resolved(), race.Rounds()
	for _, j := range race.Jobs {
		times := map[BuildName]Series{}
		for name, lane := range lanes {
			times[name] = j.Builds[lane]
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
}
