package bridge_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

// drawn returns n random samples of a profile, as recorded some weeks later.
func drawn(p *profile.Profile, n, weeks int) *profile.Profile {
	p = p.Copy()
	var all []*profile.Sample
	for _, s := range p.Sample {
		all = append(all, slices.Repeat([]*profile.Sample{s}, int(s.Value[0]))...)
		clear(s.Value)
	}
	random := rand.New(rand.NewPCG(uint64(weeks), 1))
	for range n {
		s := all[random.IntN(len(all))]
		s.Value[0]++
		s.Value[1] += p.Period
	}
	p.TimeNanos += int64(weeks) * int64(7*24*time.Hour)
	return p.Compact()
}

func blend(t *testing.T, opts bridge.Options, profiles ...*profile.Profile) (*profile.Profile, *bridge.Report) {
	t.Helper()
	var inputs []bridge.Input
	for _, p := range profiles {
		inputs = append(inputs, bridge.Input{Profile: p, Role: bridge.New})
	}
	inputs[0].Role, opts = bridge.Held, plain(opts)
	opts.Blend = cmp.Or(opts.Blend, new(bridge.Blend))
	out, report, err := bridge.Merge(t.Context(), inputs, opts)
	scenario.Must(t, err)
	if report.Changed {
		out, err = pgofile.Decode(encode(t, out))
		scenario.Must(t, err)
	}
	return out, report
}

func TestBlendKeepsEveryRecording(t *testing.T) {
	t.Parallel()
	dir := scenario.Copy(t, scenario.Example.Path("new"))
	opts := bridge.Options{Dir: dir, Old: scenario.Example.Path("old"), Blend: &bridge.Blend{HalfLife: 1000 * 24 * time.Hour}}
	old, short := scenario.Example.Profile(t, "old"), drawn(scenario.Example.Profile(t, "fresh"), 30, 1)
	alone, _ := refresh(t, old, bridge.Options{Dir: dir, Old: opts.Old})
	out, report := blend(t, opts, alone, short)
	if list := report.Recordings; len(list) != 2 || list[0].Samples != 30 || list[0].Share > 10 {
		t.Fatalf("the recordings are %+v, want the short one first, with little weight", list)
	}

	// Neither a refresh nor the same recording once more changes the shares.
	scenario.Replace(t, dir, "var size, millis string", "var size string\n\tvar millis string")
	out, moved := refresh(t, out, bridge.Options{Dir: dir})
	if !moved.Changed || !slices.Equal(moved.Recordings, report.Recordings) {
		t.Errorf("after an edit the recordings are %+v, want %+v", moved.Recordings, report.Recordings)
	}
	if _, again := blend(t, bridge.Options{Dir: dir}, out, short); again.Changed || !warned(again, "counts once") {
		t.Errorf("the same recording again changes the profile: %v, with the warnings %q", again.Changed, again.Warnings)
	}
	for i, r := range recording.Open(out, recording.ReadState(out)) {
		same(t, "a recording in the blend", edges.Of([]*profile.Profile{old, short}[i]), edges.Of(r.Profile))
	}

	left, report := blend(t, bridge.Options{Dir: dir, Blend: &bridge.Blend{Drop: []string{report.Recordings[0].ID}}}, out)
	alone, _ = refresh(t, alone, bridge.Options{Dir: dir})
	same(t, "edges once the short one is dropped", edges.Of(alone), edges.Of(left))
	if len(report.Dropped) != 1 || report.Dropped[0].Dropped != bridge.DroppedAsked {
		t.Errorf("dropped %+v", report.Dropped)
	}
}

func TestWeeklyRecordingsStayBounded(t *testing.T) {
	t.Parallel()
	opts := bridge.Options{Dir: scenario.Example.Path("new"), Old: "none", Workspace: new(bridge.Workspace)}
	fresh := scenario.Example.Profile(t, "fresh")
	for _, newBuilds := range []bool{false, true} {
		p, _ := blend(t, opts, drawn(fresh, 500, 0))
		for week := 1; week <= 9; week++ {
			next := drawn(fresh, 500, week)
			if newBuilds {
				next.Mapping[0].BuildID = fmt.Sprint(week)
			}
			var report *bridge.Report
			p, report = blend(t, opts, p, next)
			if len(report.Recordings) != min(week+1, 8) || report.Recorded.UnixNano() != next.TimeNanos {
				t.Fatalf("new builds %v, week %d: the recordings are %+v", newBuilds, week, report.Recordings)
			}
		}
	}
}

func TestThinRecordingGivesCallsFromFurtherUp(t *testing.T) {
	t.Parallel()
	dir := nestedProgram(t, "")
	p := record(t, dir)
	deepest := slices.MaxFunc(p.Sample, func(a, b *profile.Sample) int { return len(a.Location) - len(b.Location) })
	deepest.Location = slices.DeleteFunc(deepest.Location, func(loc *profile.Location) bool { return !strings.HasPrefix(loc.Line[0].Function.Name, "main.") })
	for samples, wantMore := range map[int64]bool{1: true, 500: false} {
		p.Sample, deepest.Value = []*profile.Sample{deepest}, []int64{samples, samples * p.Period}
		out, _ := blend(t, bridge.Options{Dir: dir, Old: ".", Guess: new(true)}, p)
		if more := len(edges.Of(out)) > len(edges.Of(p)); more != wantMore {
			t.Errorf("with %d samples the edges are %v, and were %v", samples, edges.Of(out), edges.Of(p))
		}
	}
}

func TestNewRecordingKeepsTheSettings(t *testing.T) {
	t.Parallel()
	dir := scenario.Extract(t, goMod+"-- main.go --\npackage main\n\nvar sink *string\n"+twoChains())
	opts := choose("main.outer", bridge.InlineNone)
	opts.Dir, opts.Old, opts.Nested, opts.Tags = dir, ".", new(true), new("prod")
	opts.NoInline, opts.Renames = map[string]bool{"main.inner": true}, map[string]string{"main.other": ""}
	earlier, had := refresh(t, record(t, dir), opts)
	for old, with := range map[string]string{"outer(": "entry(", "inner(": "core(", "other(": "second("} {
		scenario.Replace(t, dir, old, with)
	}
	earlier, _ = refresh(t, earlier, bridge.Options{Dir: dir})

	inputs := []bridge.Input{{Profile: record(t, dir), Role: bridge.New}, {Profile: earlier, Role: bridge.Replaced}}
	out, report, err := bridge.Merge(t.Context(), inputs, bridge.Options{Dir: dir, Old: "."})
	scenario.Must(t, err)
	if list := report.Settings; len(list) != 1 || list[0].Name != "-rename main.other" || list[0].Why != bridge.SettingObsolete {
		t.Errorf("the changed settings are %+v, want only the obsolete rename", list)
	}
	if s := recording.ReadState(out).Settings; !s.Nested || s.Tags != "prod" || s.Renames != nil || report.Warnings != nil {
		t.Errorf("the settings are %v, with the warnings %q", s, report.Warnings)
	}
	same(t, "the choices", []string{"main.entry none changed=false gone=false"}, tunedOf(report))
	if got := withheldCalls(report); !slices.Contains(got, "main.middle -> main.core: noinline") {
		t.Errorf("the withheld calls are %q, want those of main.core", got)
	}
	if list := report.Dropped; len(list) != 1 || list[0].ID != had.Recordings[0].ID || list[0].Dropped != bridge.DroppedReplaced {
		t.Errorf("dropped %+v, want %+v", list, had.Recordings)
	}
}

func TestDefaultsPlan(t *testing.T) {
	t.Parallel()
	dir := nestedProgram(t, "")
	_, report, err := bridge.Refresh(t.Context(), record(t, dir), bridge.Options{Dir: dir, Old: "."})
	scenario.Must(t, err)
	if report.Inferred.Nested == 0 {
		t.Errorf("without options, nothing is nested: %+v", report)
	}
}
