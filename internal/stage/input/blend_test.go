package input

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
)

const day = 24 * time.Hour

var newest = time.Date(2020, 6, 1, 0, 0, 0, 0, time.UTC)

// recorded returns a profile of the given age, in which the runtime calls each named function that often.
func recorded(age time.Duration, samples map[string]int64) File {
	b := recording.NewBuilder(&profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
		TimeNanos:  newest.Add(-age).UnixNano(),
	})
	location := func(name string) *profile.Location {
		return b.Location(nil, 0, []profile.Line{{Function: b.Unchanged(recording.Function{Name: name, Start: 1}), Line: 2}})
	}
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		b.Add(&profile.Sample{Location: []*profile.Location{location(name), location("runtime.main")}, Value: []int64{samples[name], samples[name] * defaultPeriod}})
	}
	return File{Profile: b.Profile}
}

func one(name string, samples int64) map[string]int64 {
	return map[string]int64{"main." + name: samples}
}

var loadExample = sync.OnceValues(func() (*today.Code, error) {
	return today.Load(context.Background(), new(today.Workspace), today.Request{Command: gotool.Command{Dir: scenario.Example.Path("new")}})
})

// example returns the code of the example pair, whose module is example.com/logstat.
func example(t *testing.T) *today.Code {
	code, err := loadExample()
	scenario.Must(t, err)
	return code
}

func mustSelect(t *testing.T, blend *Blend, given ...File) Selection {
	t.Helper()
	files, err := Check(given)
	scenario.Must(t, err)
	s, err := files.Select(Options{Today: example(t), Blend: blend})
	scenario.Must(t, err)
	return s
}

// shares returns the share of the weight that the calls of each function have.
func shares(s Selection) map[string]float64 {
	all := edges.Weights{}
	for _, b := range s.Builds {
		maps.Copy(all, edges.Of(b.Profile))
	}
	byCallee := map[string]float64{}
	for e, weight := range all {
		byCallee[strings.TrimPrefix(e.Callee, "main.")] = float64(weight) / float64(all.Total())
	}
	return byCallee
}

func dropped(s Selection) []recording.DropReason {
	var list []recording.DropReason
	for _, d := range s.Dropped {
		list = append(list, d.Dropped)
	}
	return list
}

func TestShares(t *testing.T) {
	instance := recorded(0, one("c", 4500))
	instance.SameRecording = true
	misdated, undated := recorded(-3650*day, one("a", 3000)), recorded(0, one("b", 3000))
	undated.Role = New
	undated.Profile.TimeNanos, undated.Now, misdated.Now = 0, newest.Add(day), newest.Add(day)
	mostlyIdle := one("b", 300)
	mostlyIdle["runtime.netpoll"] = 2700
	type byCallee = map[string]float64
	for name, test := range map[string]struct {
		blend   *Blend
		given   []File
		want    byCallee
		dropped []recording.DropReason
	}{
		"no blend adds up":              {nil, []File{recorded(day, one("a", 9000)), recorded(0, one("b", 1000))}, byCallee{"a": 0.9, "b": 0.1}, nil},
		"thorough ones count alike":     {&Blend{}, []File{recorded(0, one("a", 70001)), recorded(0, one("b", 3000))}, byCallee{"a": 0.5, "b": 0.5}, nil},
		"a short one counts for less":   {&Blend{}, []File{recorded(0, one("a", 70001)), recorded(0, one("b", 1000))}, byCallee{"a": 0.75, "b": 0.25}, nil},
		"only samples in the program":   {&Blend{}, []File{recorded(0, one("a", 3000)), recorded(0, mostlyIdle)}, byCallee{"a": 10.0 / 11, "b": 0.1 / 11, "runtime.netpoll": 0.9 / 11}, nil},
		"by default, half in 90 days":   {&Blend{}, []File{recorded(90*day, one("a", 3000)), recorded(0, one("b", 9000))}, byCallee{"a": 1.0 / 3, "b": 2.0 / 3}, nil},
		"by the newest, not the clock":  {&Blend{HalfLife: day}, []File{recorded(900*day, one("a", 5000)), recorded(902*day, one("b", 7000))}, byCallee{"a": 0.8, "b": 0.2}, nil},
		"instances add up":              {&Blend{}, []File{recorded(0, one("a", 3000)), recorded(0, one("b", 1500)), instance}, byCallee{"a": 0.5, "b": 0.125, "c": 0.375}, nil},
		"an impossible time is now":     {&Blend{HalfLife: day}, []File{misdated, undated, recorded(0, one("c", 3000))}, byCallee{"a": 0.4, "b": 0.4, "c": 0.2}, nil},
		"faded away":                    {&Blend{}, []File{recorded(541*day, one("a", 9000)), recorded(0, one("b", 3000))}, byCallee{"b": 1}, []recording.DropReason{recording.Faded}},
		"not beside a short one":        {&Blend{}, []File{recorded(540*day, one("a", 9000)), recorded(0, one("b", 47))}, byCallee{"a": 0.5, "b": 0.5}, nil},
		"the newest stays, though tiny": {&Blend{}, []File{recorded(time.Second, one("a", 3000)), recorded(0, one("b", 3))}, byCallee{"a": 0.999, "b": 0.001}, nil},
		"given twice":                   {&Blend{}, []File{recorded(0, one("a", 9)), recorded(0, one("b", 9)), recorded(0, one("a", 9))}, byCallee{"a": 0.5, "b": 0.5}, nil},
	} {
		s := mustSelect(t, test.blend, test.given...)
		if diff := cmp.Diff(test.want, shares(s), cmpopts.EquateApprox(0.03, 0)); diff != "" || !slices.Equal(dropped(s), test.dropped) {
			t.Errorf("%s: dropped %v, want %v; shares (-want +got):\n%s", name, dropped(s), test.dropped, diff)
		}
	}
}

func TestLightestOfNineIsDropped(t *testing.T) {
	given := []File{recorded(60*day, one("production", 70000))}
	for i := range 8 {
		given = append(given, recorded(time.Duration(i)*time.Hour, one(fmt.Sprint("short", i), int64(500+100*i))))
	}
	s := mustSelect(t, &Blend{}, given...)
	if len(s.Dropped) != 1 || s.Dropped[0].Samples != 600 || s.Dropped[0].Dropped != recording.Crowded || len(s.Files) != 8 {
		t.Errorf("dropped %+v, want the lightest but for the newest", s.Dropped)
	}
}

func TestPlatformAndPaths(t *testing.T) {
	files := []struct{ function, recorded, trimmed string }{
		{"runtime.futex", "/home/ann/sdk/go/src/runtime/sys_darwin_arm64.s", "runtime/sys_darwin_arm64.s"},
		{"runtime.memequal", "/home/ann/sdk/go/src/internal/bytealg/equal_arm64.s", "internal/bytealg/equal_arm64.s"},
		{"github.com/Big/lib/sub.F", "/home/ann/app@2/mod/github.com/!big/lib@v1.2.3/sub/f.go", "github.com/Big/lib@v1.2.3/sub/f.go"},
		{"main.main.F.func1", "/home/ann/app@2/mod/github.com/!big/lib@v1.2.3/g.go", "github.com/Big/lib@v1.2.3/g.go"},
		{"example.com/gone.F", `C:\Users\ann\gone\f_test.go`, "example.com/gone/f_test.go"},
		{"main.main", "/home/ann/main.go", "example.com/logstat/main.go"},
		{"main._Cfunc_f", "_cgo_gotypes.go", "_cgo_gotypes.go"},
		{"tcp_sendmsg", "/home/ann/linux/net/tcp.c", "tcp.c"},
	}
	p := recorded(0, one("a", 1)).Profile
	for _, f := range files {
		p.Function = append(p.Function, &profile.Function{Name: f.function, Filename: f.recorded})
	}
	trimmer := newTrimmer(p, example(t))
	for _, f := range files {
		if got := trimmer.trim(&profile.Function{Name: f.function, Filename: f.recorded}); got != f.trimmed {
			t.Errorf("%s becomes %s, want %s", f.recorded, got, f.trimmed)
		}
	}
	if got, want := (Files{{Profile: p}}).Platform(), (gocmd.Command{GOOS: "darwin", GOARCH: "arm64", CGOEnabled: "1"}); got != want {
		t.Errorf("the platform is %+v, want %+v", got, want)
	}
}

func TestDrop(t *testing.T) {
	given := []File{recorded(day, one("a", 9)), recorded(0, one("b", 5))}
	parts := mustSelect(t, nil, given...).Parts()
	s := mustSelect(t, &Blend{Drop: []string{parts[0].ID}}, given...)
	if got := s.Parts(); len(got) != 1 || got[0].ID != parts[1].ID || got[0].Scale != 0 || !slices.Equal(dropped(s), []recording.DropReason{recording.Asked}) {
		t.Errorf("got the parts %+v, and dropped %v", got, dropped(s))
	}
	files, err := Check(given)
	scenario.Must(t, err)
	for want, ids := range map[string][]string{"it has " + parts[1].ID: {"nonesuch"}, "no recording would be left": {parts[0].ID, parts[1].ID}} {
		if _, err := files.Select(Options{Today: example(t), Blend: &Blend{Drop: ids}}); err == nil || !strings.Contains(err.Error(), want) {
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
