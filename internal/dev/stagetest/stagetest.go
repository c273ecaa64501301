// Package stagetest runs the first stages of a refresh, for the tests of those and of the later ones.
package stagetest

import (
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/oldcode"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// Load returns today's code for the main package in dir.
func Load(t testing.TB, dir string) *today.Code {
	t.Helper()
	code, err := today.Load(t.Context(), new(today.Workspace), today.Request{Command: gotool.Command{Dir: dir}})
	scenario.Must(t, err)
	return code
}

// Carry carries a profile to today's code, from the old code as [oldcode.Config] names it.
func Carry(t testing.TB, p *profile.Profile, code *today.Code, old string, chosen settings.Settings) carry.Set {
	t.Helper()
	files, err := input.Check([]input.File{{Profile: p}})
	scenario.Must(t, err)
	selection, err := files.Select(input.Options{Today: code})
	scenario.Must(t, err)
	cfg := carry.Config{Config: oldcode.Config{Today: code, Old: old, Progress: func(string) {}}, Memory: settings.Memory{Settings: chosen}}
	carried, err := carry.All(t.Context(), selection.Builds, cfg)
	scenario.Must(t, err)
	t.Cleanup(carried.Close)
	return carried
}
