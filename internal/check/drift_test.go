package check

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

// profileOf returns a profile with the given stacks, each written from its leaf.
func profileOf(stacks map[string]int64) *profile.Profile {
	b := recording.NewBuilder(&profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}})
	for stack, weight := range stacks {
		var lines []profile.Line
		for name := range strings.FieldsSeq(stack) {
			lines = append(lines, profile.Line{Function: b.Unchanged(recording.Function{Name: name, Start: 1}), Line: 3})
		}
		b.Add(&profile.Sample{Location: []*profile.Location{b.Location(nil, 1, lines)}, Value: []int64{weight}})
	}
	return b.Profile
}

func inStd(pkg string) bool { return pkg != "main" }

func TestCompare(t *testing.T) {
	have := profileOf(map[string]int64{"main.old main.main": 1000, "main.cold main.main": 1})
	sample := profileOf(map[string]int64{
		"main.old main.main main.inlinedByPGO": 60,
		"main.new main.main":                   30,
		"main.cold main.main":                  9,
		"main.rare main.main":                  1,
		"runtime.mallocgc main.new":            500,
		"sort.insertion sort.Sort":             500,
	})
	want := Drift{Samples: 100, Missing: 40, AtLeast: 29.4, Calls: []MissingCall{
		{bridge.Site{Caller: "main.main", Offset: 2, Callee: "main.new"}, 30},
		{bridge.Site{Caller: "main.main", Offset: 2, Callee: "main.cold"}, 9},
	}}
	if diff := cmp.Diff(want, Compare(have, sample, inStd), cmpopts.EquateApprox(0, 0.1)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := Compare(have, profileOf(map[string]int64{"sort.insertion sort.Sort": 5}), inStd); got.Samples != 5 || got.Missing != 100 {
		t.Errorf("a sample of only the standard library gives %+v", got)
	}
}

func TestLowerBoundAllowsForNoise(t *testing.T) {
	const trials, truth = 4000, 0.25
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{20, 200} {
		over := 0
		for range trials {
			missing := 0.0
			for range n {
				if random.Float64() < truth {
					missing++
				}
			}
			if lowerBound(missing/float64(n), float64(n)) > truth {
				over++
			}
		}
		if over == 0 || over > trials/50 {
			t.Errorf("with %d samples, the bound is above the truth in %d of %d trials, want about 1%%", n, over, trials)
		}
	}
}
