package oldcode

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/snapshot"
)

const profiled = `-- go.mod --
module example.com/m

go 1.26
-- main.go --
package main

var sink *string

//go:noinline
func kept(int) { sink = new(string) }

//go:noinline
func misleading() {
	sink = nil
	kept(1)
}

//go:noinline
func shifted() {
	kept(2)
}

func main() {
	misleading()
	shifted()
}
`

// edited returns the program with two edits. One moves a call. The other does too,
// but puts a call of the same function in its place, so the samples still fit.
func edited(t *testing.T) string {
	dir := scenario.Extract(t, profiled)
	scenario.Replace(t, dir, "\tkept(2)", "\n\tkept(2)")
	scenario.Replace(t, dir, "\tsink = nil\n", "\tif sink == nil {\n\t\tkept(0)\n\t}\n")
	return dir
}

// find looks for the old code of a profile, with the program in dir as today's.
func find(t *testing.T, p *profile.Profile, dir, old string, stored *snapshot.Snapshot) *Side {
	t.Helper()
	code, err := today.Load(t.Context(), new(today.Workspace), today.Request{Command: gotool.Command{Dir: dir}})
	scenario.Must(t, err)
	side, err := Find(t.Context(), Subject{Profile: p, Snapshot: stored}, Config{Today: code, Old: old, Progress: func(string) {}})
	scenario.Must(t, err)
	t.Cleanup(side.Close)
	return side
}

func TestOrderOfEvidence(t *testing.T) {
	old, dir := scenario.Extract(t, profiled), edited(t)
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	p, err := scenario.Record(old, nil)
	scenario.Must(t, err)
	exact := find(t, p, old, "", nil).Snapshot()
	guessed := find(t, p, dir, "", nil).Snapshot()
	if exact.Missing != 0 || guessed.Missing != snapshot.MissingHistory {
		t.Errorf("the snapshots miss %b and %b; want nothing and history", exact.Missing, guessed.Missing)
	}

	type result struct {
		Kept, Misleading, Shifted Kind
		Learned                   bool
		Missing                   snapshot.Missing
		Warnings                  int
	}
	for _, c := range []struct {
		name, old string
		stored    *snapshot.Snapshot
		want      result
	}{
		{"no history", "", nil, result{FromToday, FromToday, FromProfile, false, snapshot.MissingHistory, 1}},
		{"still no history", "", guessed, result{FromSnapshot, FromSnapshot, FromProfile, false, snapshot.MissingHistory, 0}},
		{"the profile alone", None, nil, result{FromToday, FromToday, FromProfile, false, snapshot.MissingHistory, 0}},
		{"the profile alone, though it has a snapshot", None, exact, result{FromToday, FromToday, FromProfile, false, 0, 0}},
		{"a snapshot", "", exact, result{FromSnapshot, FromSnapshot, FromSnapshot, false, 0, 0}},
		{"the old source", old, nil, result{FromDir, FromDir, FromDir, false, 0, 0}},
		{"the old source beside its snapshot", old, exact, result{FromDir, FromDir, FromDir, false, 0, 0}},
		{"the old source corrects a guess", old, guessed, result{FromDir, FromDir, FromDir, true, 0, 0}},
		{"today's source does not spoil a snapshot", dir, exact, result{FromDir, FromSnapshot, FromSnapshot, false, 0, 0}},
	} {
		side := find(t, p, dir, c.old, c.stored)
		kinds := map[string]Kind{}
		for f, from := range side.Sources {
			kinds[f.Name] = from.Kind
		}
		got := result{kinds["main.kept"], kinds["main.misleading"], kinds["main.shifted"], side.Learned(), side.Snapshot().Missing, len(side.Warnings)}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

// A function that fits its samples at another line may be an edited version.
func TestPresumed(t *testing.T) {
	old := scenario.Extract(t, profiled)
	p, err := scenario.Record(old, nil)
	scenario.Must(t, err)
	dir := scenario.Extract(t, profiled)
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	scenario.Replace(t, dir, "var sink", "\nvar sink")
	scenario.Replace(t, dir, "\tkept(2)", "\tkept(2)\n\tkept(3)")

	got := map[string]bool{}
	for f := range find(t, p, dir, None, nil).Sources {
		got[f.Name] = f.Presumed
	}
	// The function after misleading has moved just as far, and the one after shifted has not.
	if got["main.misleading"] || !got["main.shifted"] {
		t.Errorf("these are presumed: %v; want shifted, and not misleading", got)
	}
}

func TestExisted(t *testing.T) {
	old, dir := scenario.Extract(t, profiled+"\nfunc unsampled() {}\n"), edited(t)
	scenario.Replace(t, dir, "func main", "func added() {}\n\nfunc main")
	p, err := scenario.Record(old, nil)
	scenario.Must(t, err)
	fromSource := find(t, p, dir, old, nil)
	for name, side := range map[string]*Side{"source": fromSource, "snapshot": find(t, p, dir, "", fromSource.Snapshot())} {
		if !side.Existed("main.unsampled") || side.Existed("main.added") {
			t.Errorf("by the %s, unsampled existed: %v, and added existed: %v", name, side.Existed("main.unsampled"), side.Existed("main.added"))
		}
	}
	if len(fromSource.Removed) != 1 || fromSource.Removed[0].Name != "main.unsampled" {
		t.Errorf("got the removed functions %v, want only main.unsampled", fromSource.Removed)
	}
}
