package input

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

const day = 24 * time.Hour

var newest = time.Date(2020, 6, 1, 0, 0, 0, 0, time.UTC)

// recorded returns a profile of the given age, in which main.main calls each named function that often.
func recorded(age time.Duration, samples map[string]int64) File {
	b := recording.NewBuilder(&profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
		TimeNanos:  newest.Add(-age).UnixNano(),
	})
	location := func(name string) *profile.Location {
		return b.Location(nil, 0, []profile.Line{{Function: b.Unchanged(recording.Function{Name: name, Start: 1}), Line: 2}})
	}
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		b.Add(&profile.Sample{Location: []*profile.Location{location(name), location("main.main")}, Value: []int64{samples[name], samples[name] * defaultPeriod}})
	}
	return File{Profile: b.Profile}
}

func one(name string, samples int64) map[string]int64 { return map[string]int64{name: samples} }

// seenOnce returns the samples of a thin recording.
func seenOnce(n int) map[string]int64 {
	samples := one("main.hot", int64(2*n))
	for i := range n {
		samples[fmt.Sprint("main.f", i)] = 1
	}
	return samples
}

func mustSelect(t *testing.T, blend *Blend, given ...File) Selection {
	t.Helper()
	files, err := Check(given)
	scenario.Must(t, err)
	s, err := files.Select(blend)
	scenario.Must(t, err)
	return s
}

// shares returns the share of the weight that the calls of each function have.
func shares(s Selection) map[string]float64 {
	all := edges.Weights{}
	for _, r := range s.Recordings {
		addCalls(all, edges.Of(r.Profile))
	}
	byCallee := map[string]float64{}
	for e, weight := range all {
		byCallee[e.Callee] = float64(weight) / float64(all.Total())
	}
	return byCallee
}

func reasons(s Selection) []DropReason {
	var list []DropReason
	for _, d := range s.Dropped {
		list = append(list, d.Reason)
	}
	return list
}

func TestShares(t *testing.T) {
	sameBatch := recorded(0, one("c", 300))
	sameBatch.SameBatch = true
	undated, stamped := recorded(0, one("a", 10)), recorded(0, one("b", 10))
	undated.Profile.TimeNanos, stamped.Profile.TimeNanos, stamped.Time = 0, 0, newest.Add(day)
	for name, test := range map[string]struct {
		blend   *Blend
		given   []File
		want    map[string]float64
		dropped []DropReason
	}{
		"no blend adds up":      {nil, []File{recorded(day, one("a", 900)), recorded(0, one("b", 100))}, map[string]float64{"a": 0.9, "b": 0.1}, nil},
		"length does not count": {&Blend{}, []File{recorded(0, one("a", 7001)), recorded(0, one("b", 13))}, map[string]float64{"a": 0.5, "b": 0.5}, nil},
		"by default, half in 90 days": {
			&Blend{}, []File{recorded(90*day, one("a", 10)), recorded(0, one("b", 900))}, map[string]float64{"a": 1.0 / 3, "b": 2.0 / 3}, nil,
		},
		"by the newest, not the clock": {
			&Blend{HalfLife: day}, []File{recorded(900*day, one("a", 50)), recorded(902*day, one("b", 70))}, map[string]float64{"a": 0.8, "b": 0.2}, nil,
		},
		"instances add up": {
			&Blend{}, []File{recorded(0, one("a", 50)), recorded(0, one("b", 100)), sameBatch}, map[string]float64{"a": 0.5, "b": 0.125, "c": 0.375}, nil,
		},
		"without a time": {
			&Blend{HalfLife: day}, []File{undated, recorded(0, one("c", 10)), stamped}, map[string]float64{"a": 0.25, "c": 0.25, "b": 0.5}, nil,
		},
		"faded away": {&Blend{}, []File{recorded(365*day, one("a", 900)), recorded(0, one("b", 300))}, map[string]float64{"b": 1}, []DropReason{Faded}},
		"given twice": {
			&Blend{}, []File{recorded(0, one("a", 9)), recorded(0, one("b", 9)), recorded(0, one("a", 9))}, map[string]float64{"a": 0.5, "b": 0.5}, nil,
		},
	} {
		s := mustSelect(t, test.blend, test.given...)
		if diff := cmp.Diff(test.want, shares(s), cmpopts.EquateApprox(0.03, 0)); diff != "" || !slices.Equal(reasons(s), test.dropped) {
			t.Errorf("%s: dropped %v, want %v; shares (-want +got):\n%s", name, reasons(s), test.dropped, diff)
		}
	}
}

func TestThinRecordingDisplacesNoThoroughOne(t *testing.T) {
	old, thin := recorded(999*day, one("a", 5000)), recorded(0, seenOnce(60))
	s := mustSelect(t, &Blend{}, old, thin)
	if got := shares(s); math.Abs(got["a"]-1.0/3) > 0.01 || len(got) != 62 {
		t.Errorf("the old recording has %.2f, and there are %d calls; want the third that the new one has not seen, and 62", got["a"], len(got))
	}
	if s := mustSelect(t, &Blend{HalfLife: defaultHalfLife}, old, thin); !slices.Equal(reasons(s), []DropReason{Faded}) {
		t.Errorf("with a half-life that the user chose, dropped %v", reasons(s))
	}
}

func TestThoroughRecordingKeepsItsRoom(t *testing.T) {
	thorough := seenOnce(40)
	thorough["main.hot"] = 5000
	s := mustSelect(t, &Blend{}, recorded(500*day, thorough), recorded(14*day, seenOnce(40)), recorded(7*day, seenOnce(40)), recorded(0, seenOnce(40)))
	var ages []time.Duration
	for _, part := range s.Parts() {
		ages = append(ages, newest.Sub(time.Unix(0, part.TimeNanos)))
	}
	if want := []time.Duration{500 * day, 0}; !slices.Equal(ages, want) {
		t.Errorf("the recordings that are kept have the ages %v, want %v", ages, want)
	}
}

func TestCrowdedRecordingsAreDropped(t *testing.T) {
	for apart, want := range map[time.Duration]int{7 * day: 2, time.Hour: 6} {
		var given []File
		for i := range 6 {
			given = append(given, recorded(time.Duration(i)*apart, seenOnce(100)))
		}
		s := mustSelect(t, &Blend{}, given...)
		if parts := s.Parts(); len(parts) != want || len(s.Files) != want || parts[0].TimeNanos != newest.UnixNano() || slices.Contains(reasons(s), Faded) {
			t.Errorf("%v apart: %d are kept, want the newest %d; dropped %v", apart, len(parts), want, reasons(s))
		}
	}
}

func TestDrop(t *testing.T) {
	given := []File{recorded(day, one("a", 9)), recorded(0, one("b", 5))}
	parts := mustSelect(t, nil, given...).Parts()
	s := mustSelect(t, &Blend{Drop: []string{parts[0].ID}}, given...)
	if got := s.Parts(); len(got) != 1 || got[0].ID != parts[1].ID || got[0].Scale != 0 || !slices.Equal(reasons(s), []DropReason{Asked}) {
		t.Errorf("got the parts %+v, and dropped %v", got, reasons(s))
	}
	files, err := Check(given)
	scenario.Must(t, err)
	for want, ids := range map[string][]string{"it has " + parts[1].ID: {"nonesuch"}, "no recording would be left": {parts[0].ID, parts[1].ID}} {
		if _, err := files.Select(&Blend{Drop: ids}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("dropping %v gives %v, want %q", ids, err, want)
		}
	}
}

func TestCountSamples(t *testing.T) {
	const ms = 1_000_000
	for name, test := range map[string]struct {
		types         []string
		period, value int64
		want          int64
	}{
		"a true period":             {[]string{"cpu/nanoseconds"}, 50 * ms, 1000 * ms, 20},
		"a second for a period":     {[]string{"cpu/nanoseconds"}, 1000 * ms, 1000 * ms, 100},
		"a nanosecond for a period": {[]string{"cpu/nanoseconds"}, 1, 1000 * ms, 100},
		"less than the usual one":   {[]string{"cpu/nanoseconds"}, 0, 2 * ms, 1},
		"perf":                      {[]string{"cycles:u_event/count", "cycles:u_sample/count"}, 0, 7, 7},
		"perf's clock":              {[]string{"cpu-clock_sample/count"}, 0, 7, 7},
	} {
		p := &profile.Profile{Period: test.period, PeriodType: &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}}
		values := make([]int64, len(test.types))
		values[len(values)-1] = test.value
		for _, text := range test.types {
			typ, unit, _ := strings.Cut(text, "/")
			p.SampleType = append(p.SampleType, &profile.ValueType{Type: typ, Unit: unit})
		}
		p.Sample = []*profile.Sample{{Value: values}}
		if got := CountSamples(p); got != test.want {
			t.Errorf("%s: got %d samples, want %d", name, got, test.want)
		}
	}
}
