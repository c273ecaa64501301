package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pgorefresh/pgorefresh/internal/measure/timing"
)

func TestRefreshWords(t *testing.T) {
	for want, c := range map[string]timing.Comparison{
		"faster: it saves 3.0% ±1.0":                        {Refresh: timing.Saving{Percent: 3, Margin: 1}, Resolved: true},
		"slower: it takes 3.0% ±1.0 more":                   {Refresh: timing.Saving{Percent: -3, Margin: 1}, Resolved: true},
		"not resolved: it saves -0.5% ±1.0":                 {Refresh: timing.Saving{Percent: -0.5, Margin: 1}},
		"luck of this order, since shuffled it saves -1.0%": {Refresh: timing.Saving{Percent: 3}, ShuffledRefresh: timing.Saving{Percent: -1}, Resolved: true},
	} {
		if got := refreshWords(&c); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBenchSummary(t *testing.T) {
	saving := func(percent float64) timing.Saving { return timing.Saving{Percent: percent, Margin: 1} }
	var got strings.Builder
	sections := benchSections(&timing.Comparison{
		Builds: []timing.BuildResult{{Name: timing.Off, Size: 1000}, {Name: timing.Current, Saving: saving(-2), Size: 1010}, {Name: timing.Refreshed, Saving: saving(0.5), Shuffled: saving(1.5), Size: 990},
			{Name: timing.Recorded, Saving: saving(-3), Size: 1000}},
		Added:   saving(3.5),
		Refresh: saving(2.5), Resolved: true, Rounds: 12,
		Workloads: []timing.Workload{
			{Benchmark: "BenchmarkA", Package: "x/p", Current: saving(-4), Refreshed: saving(1)},
			{Benchmark: "BenchmarkB", Package: "x/q", Current: saving(0), Refreshed: saving(0), Alternating: timing.Clash},
		},
	}, plainStyle)
	Printer{W: &got}.sections(sections...)
	const want = `  bench     Build                CPU time saved, as shipped                 Shuffled  Executable
            no PGO                                                                    1000 bytes
            recordings as taken                  -3.0% ±1.0  slower        0.0% ±0.0  1000 bytes (+0.0%)
            current profile                      -2.0% ±1.0  slower        0.0% ±0.0  1010 bytes (+1.0%)
            refreshed profile                     0.5% ±1.0  not resolved  1.5% ±1.0  990 bytes (-1.0%)
  each         Current                Refreshed                Benchmark
            -4.0% ±1.0  slower        1.0% ±1.0  not resolved  p.BenchmarkA
             0.0% ±1.0  not resolved  0.0% ±1.0  not resolved  q.BenchmarkB
  measured  12 rounds of 2 benchmarks, 1 of them in alternating runs with wider margins, since the workload fails or ends early beside a copy of itself; 95% margins
            "shuffled" is the mean over random orders of the functions: free of one order's luck, but scattered functions can raise it
  result    the refreshed profile saves 0.5% ±1.0 of the CPU time (not resolved), and 3.5% ±1.0 against the recordings as they were taken (faster)
            a refresh makes the program faster: it saves 2.5% ±1.0 of the current build's CPU time
`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
