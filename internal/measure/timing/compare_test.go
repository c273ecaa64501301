package timing

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestComparisonOfSimulatedRace(t *testing.T) {
	// The current profile saves 20% of one benchmark, and the refreshed one of both.
	random := rand.New(rand.NewPCG(1, 2))
	job := func(name string, ratios ...float64) JobTimes {
		j := JobTimes{Benchmark: name, Builds: make([]Series, len(ratios))}
		for range 200 {
			speed := 1 + 2*random.Float64()
			for i, ratio := range ratios {
				j.Builds[i] = append(j.Builds[i], speed*ratio*math.Exp(0.01*random.NormFloat64()))
			}
		}
		return j
	}
	race := Race{Jobs: []JobTimes{job("BenchmarkSlow", 1000, 1000, 800), job("BenchmarkQuick", 1, 0.8, 0.8)}}
	shuffled := Race{Jobs: []JobTimes{job("BenchmarkSlow", 1000, 900, 700)}}
	c := newComparison(race, shuffled, map[BuildName]int{Off: 0, Current: 1, Refreshed: 2, Recorded: 0}, []int64{10, 11, 12})

	half := 100 * (1 - math.Sqrt(0.8))
	for what, test := range map[string]struct {
		got  Saving
		want float64
	}{
		"current":             {c.Builds[1].Saving, half},
		"refreshed":           {c.Builds[2].Saving, 20},
		"the refresh":         {c.Refresh, half},
		"over the recordings": {c.Added, 20},
		"shuffled":            {c.Builds[2].Shuffled, 30},
		"current, slow":       {c.Workloads[0].Current, 0},
		"current, quick":      {c.Workloads[1].Current, 20},
	} {
		if math.Abs(test.got.Percent-test.want) > 0.3 || test.got.Margin > 0.3 || test.got.Resolved() != (test.want > 0) {
			t.Errorf("%s: got %+v, want %.1f", what, test.got, test.want)
		}
	}
	if off := (BuildResult{Name: Off, Size: 10}); c.Builds[0] != off || c.Builds[2].Size != 12 || c.Rounds != 200 || !c.Resolved {
		t.Errorf("got %+v in %d rounds", c.Builds, c.Rounds)
	}
}

func TestFitsAnother(t *testing.T) {
	const each, budget = time.Second, 10 * time.Second
	rounds := 1
	// A round starts once it is linked, which takes about as long as a round does.
	for FitsAnother(rounds, time.Duration(rounds)*each, budget) {
		rounds++
	}
	if end := time.Duration(rounds+1) * each; end != budget {
		t.Errorf("%d rounds end after %v, want %v", rounds, end, budget)
	}
}
