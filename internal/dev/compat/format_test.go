package compat

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/format/snapshot"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// recorded are the calls of the old program.
var recorded = []string{
	"main.main +2 main.step", "main.main +3 main.work", "main.main +4 main.gone",
	"main.step +2 main.work", "main.step +4 main.tiny", "main.tiny +1 main.work",
}

// program returns the folders of the program that was profiled, and of its next version.
func program(t *testing.T) (old, today string) {
	archive, err := os.ReadFile(filepath.Join("testdata", "program.txtar"))
	scenario.Must(t, err)
	dir := scenario.Extract(t, string(archive))
	return filepath.Join(dir, "old"), filepath.Join(dir, "new")
}

func TestEveryFormatOpens(t *testing.T) {
	old, today := program(t)
	for version := 1; version <= recording.FormatVersion; version++ {
		file := filepath.Join("testdata", fmt.Sprintf("v%d.pgo", version))
		if _, err := os.Stat(file); err != nil && *update && version == recording.FormatVersion {
			p, err := scenario.Record(old, nil, "-trimpath")
			scenario.Must(t, err)
			p.Mapping[0].File = "kept"
			p, _, err = bridge.Refresh(t.Context(), p, bridge.Options{Dir: today, Old: old, Guess: new(true), Tags: new("kept")})
			scenario.Must(t, err)
			scenario.Must(t, pgofile.Write(file, p))
		}
		p, err := pgofile.Read(file)
		scenario.Must(t, err)

		state := recording.ReadState(p)
		if state == nil || state.Version != version || state.Refreshes != 1 || !state.Settings.Guess || state.Settings.Tags != "kept" || state.Totals.Flow == 0 {
			t.Fatalf("%s has the state %+v", file, state)
		}
		parts := recording.Open(p, state)
		if diff := cmp.Diff(recorded, scenario.Calls(parts[0].Profile)); diff != "" {
			t.Errorf("%s gives another recording (-want +got):\n%s", file, diff)
		}
		if stored, err := snapshot.Decode(parts[0].Snapshot); err != nil || !stored.Names.Has("main.gone") {
			t.Errorf("%s: the snapshot gives %v, or lacks a name", file, err)
		}

		// With no old source, only the stored hashes can show that step is advance.
		_, report, err := bridge.Refresh(t.Context(), p, bridge.Options{Dir: today, Detail: true})
		scenario.Must(t, err)
		for _, fn := range report.Functions {
			if fn.Name == "main.step" && (fn.Source != bridge.FromSnapshot || fn.Match == nil || fn.Match.Name != "main.advance" || fn.Match.Body < 0.5) {
				t.Errorf("%s: main.step has %+v from %s", file, fn.Match, fn.Source)
			}
		}
		back, report, err := bridge.Refresh(t.Context(), p, bridge.Options{Dir: old, Guess: new(false), Nested: new(false)})
		scenario.Must(t, err)
		if got := scenario.Calls(back); !slices.Equal(got, recorded) || report.Hot.Fitting() != report.Hot.Precise {
			t.Errorf("%s, refreshed for the old code, has %q and %+v", file, got, report.Hot)
		}
	}
}

// TestRewriteKeepsAll has the store rewrite files with several recordings, labels and every kind of setting.
func TestRewriteKeepsAll(t *testing.T) {
	for file, c := range map[string]struct {
		recordings []string
		gained     []settings.Difference
	}{
		"v1-sum.pgo": {
			[]string{"a3bac7325f 1620 75%", "497b780c96 540 25%"},
			[]settings.Difference{{Name: "-guess", New: "on"}, {Name: "-nested", New: "on"}, {Name: "-withhold", New: "on"}},
		},
		"v2-blend.pgo": {[]string{"497b780c96 1620 67%", "afbdc4d6a2 1620 33%"}, nil},
	} {
		_, today := program(t)
		before, err := pgofile.Read(filepath.Join("testdata", file))
		scenario.Must(t, err)
		home := filepath.Join(today, pgofile.DefaultName)
		scenario.Must(t, pgofile.Write(home, before))
		scenario.Replace(t, today, "\t\tadvance(i)", "\n\t\tadvance(i)")
		r, err := store.Update(t.Context(), store.Request{Home: home, Options: bridge.Options{Dir: today}})
		scenario.Must(t, err)
		after, err := pgofile.Read(home)
		scenario.Must(t, err)

		var recordings []string
		for _, x := range r.Recordings {
			recordings = append(recordings, fmt.Sprintf("%s %d %.0f%%", x.ID, x.Samples, x.Share))
		}
		was, is := recording.ReadState(before), recording.ReadState(after)
		changes := settings.Differences(was.Settings.Values(), is.Settings.Values())
		if is.Version != recording.FormatVersion || !slices.Equal(recordings, c.recordings) || !slices.Equal(changes, c.gained) {
			t.Errorf("%s is now version %d, with the recordings %q and the changes %+v", file, is.Version, recordings, changes)
		}
		if diff := cmp.Diff(was.Tuned, is.Tuned); diff != "" {
			t.Errorf("%s: the tuning differs (-before +after):\n%s", file, diff)
		}
		for i, b := range recording.Open(after, is) {
			want := recording.Open(before, was)[i]
			if !maps.Equal(edges.Of(b.Profile), edges.Of(want.Profile)) || len(b.Snapshot) == 0 {
				t.Errorf("%s: build %d has other samples, or no snapshot", file, i)
			}
		}
		if !slices.ContainsFunc(after.Sample, func(s *profile.Sample) bool { return s.HasLabel("tenant", "a") }) {
			t.Errorf("%s has lost its labels", file)
		}
	}
}
