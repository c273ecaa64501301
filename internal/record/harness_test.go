package record

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

type testFiles struct{}

func (testFiles) OnlyInTests(file string) bool { return strings.HasSuffix(file, "_test.go") }

func (testFiles) TrimPath(file string) string { return path.Base(file) }

func TestAsProgram(t *testing.T) {
	const app = "example.com/app"
	b := recording.NewBuilder(&profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}},
		PeriodType: &profile.ValueType{Type: "cpu", Unit: "nanoseconds"},
	})
	mapping := &profile.Mapping{File: "/private/app.test", BuildID: "abc"}
	// Stacks are from the leaf, with a plus between inlined frames.
	for i, stack := range []string{
		"lib.Scan " + app + ".parse+" + app + ".BenchmarkParse testing.(*B).runN",
		"lib.Scan lib.helperBenchmark lib.Walk " + app + ".BenchmarkParse testing.(*B).runN",
		app + ".BenchmarkParse testing.(*B).runN",
		"runtime.GC testing.(*B).runN",
		"runtime.mark runtime.worker",
		"compress/flate.Write runtime/pprof.profileWriter",
		"lib.Scan runtime/pprof.Do " + app + ".BenchmarkParse testing.(*B).runN",
		"os.Stat " + app + "/pgorefreshrecorder.init.0.func2",
	} {
		s := &profile.Sample{Value: []int64{1 << i}}
		for frames := range strings.FieldsSeq(stack) {
			var lines []profile.Line
			for name := range strings.SplitSeq(frames, "+") {
				file := "/private/a.go"
				if strings.Contains(name, "Benchmark") {
					file = "/private/a_test.go"
				}
				lines = append(lines, profile.Line{Function: b.Unchanged(recording.Function{Name: name, File: file, Start: 1}), Line: 2})
			}
			s.Location = append(s.Location, b.Location(mapping, 1, lines))
		}
		b.Add(s)
	}
	onlyHarness := b.Profile.Copy()
	onlyHarness.Sample = onlyHarness.Sample[2:4]

	p, err := asProgram([]*profile.Profile{b.Profile}, app, testFiles{})
	scenario.Must(t, err)
	scenario.Must(t, p.CheckValid())
	var got []string
	for _, s := range p.Sample {
		stack := fmt.Sprint(s.Value[0])
		for _, loc := range s.Location {
			for _, l := range loc.Line {
				stack += " " + l.Function.Name
			}
		}
		got = append(got, stack)
	}
	if want := []string{"1 lib.Scan main.parse", "2 lib.Scan", "16 runtime.mark runtime.worker", "64 lib.Scan runtime/pprof.Do"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if text := p.String(); strings.Contains(text, "private") || strings.Contains(text, "Benchmark") || p.Mapping[0].BuildID == "" {
		t.Errorf("the profile has a path or a benchmark, or no build ID:\n%s", text)
	}
	if _, err := asProgram([]*profile.Profile{onlyHarness}, app, testFiles{}); !errors.Is(err, ErrOnlyHarness) {
		t.Errorf("a profile of only the harness gives %v", err)
	}
}

func TestThin(t *testing.T) {
	p := &profile.Profile{Period: 10}
	for _, n := range []int64{1, 1, 1, 1, 96} {
		p.Sample = append(p.Sample, &profile.Sample{Value: []int64{n, 10 * n}})
	}
	thin(p, 0.25)
	if len(p.Sample) != 2 || !slices.Equal(p.Sample[0].Value, []int64{1, 10}) || !slices.Equal(p.Sample[1].Value, []int64{24, 240}) {
		t.Errorf("a quarter of the samples are %v", p.Sample)
	}
}
