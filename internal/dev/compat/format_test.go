package compat

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/snapshot"
)

// recorded are the calls of the old program.
var recorded = []string{
	"main.main +2 main.step", "main.main +3 main.work", "main.main +4 main.gone",
	"main.step +2 main.work", "main.step +4 main.tiny", "main.tiny +1 main.work",
}

func TestEveryFormatOpens(t *testing.T) {
	archive, err := os.ReadFile(filepath.Join("testdata", "program.txtar"))
	scenario.Must(t, err)
	dir := scenario.Extract(t, string(archive))
	old, today := filepath.Join(dir, "old"), filepath.Join(dir, "new")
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
		back, report, err := bridge.Refresh(t.Context(), p, bridge.Options{Dir: old})
		scenario.Must(t, err)
		if got := scenario.Calls(back); !slices.Equal(got, recorded) || report.Hot.Fitting() != report.Hot.Precise {
			t.Errorf("%s, refreshed for the old code, has %q and %+v", file, got, report.Hot)
		}
	}
}
