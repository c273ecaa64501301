package bridge_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

// runIn runs a program in dir and returns what it printed.
func runIn(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return strings.TrimSpace(string(out))
}

// executable builds the main package in dir, stripped.
func executable(t *testing.T, dir string, flags ...string) string {
	t.Helper()
	exe := filepath.Join(t.TempDir(), "logstat.exe")
	runIn(t, dir, "go", append([]string{"build", "-pgo=off", "-buildvcs=false", "-ldflags=-s -w", "-o", exe}, flags...)...)
	return exe
}

// profiled runs the example's executable until its profile has the given calls.
// Addresses differ between toolchains and systems, so no stored profile will do.
func profiled(t *testing.T, exe string, calls ...string) *profile.Profile {
	t.Helper()
	file := filepath.Join(t.TempDir(), "cpu.pprof")
	for rounds := 2000; rounds <= 64_000; rounds *= 2 {
		runIn(t, "", exe, "-rounds", fmt.Sprint(rounds), "-cpuprofile", file)
		data, err := os.ReadFile(file)
		scenario.Must(t, err)
		p, err := profile.ParseData(data)
		scenario.Must(t, err)
		if got := scenario.Calls(p); !slices.ContainsFunc(calls, func(c string) bool { return !slices.Contains(got, c) }) {
			return p
		}
	}
	t.Fatalf("no profile of %s has all of %q", exe, calls)
	return nil
}

func sourceOf(r *bridge.Report, kind bridge.SourceKind) (bridge.Source, bool) {
	for _, s := range r.Sources {
		if s.Kind == kind {
			return s, true
		}
	}
	return bridge.Source{}, false
}

func TestBinaries(t *testing.T) {
	pair := scenario.Example
	repo := scenario.Copy(t, pair.Path("old"))
	commit := func() string {
		runIn(t, repo, "git", "add", ".")
		runIn(t, repo, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "-m", "edit")
		return runIn(t, repo, "git", "rev-parse", "HEAD")
	}
	runIn(t, repo, "git", "init")
	revision := commit()
	oldExe, newExe := executable(t, repo, "-buildvcs=true"), executable(t, pair.Path("new"))

	// Calls of the old code, and what they have become.
	recorded := []string{"main.analyze +5 main.parseLine", "main.parseLine +7 main.parseNum"}
	carried := []string{"main.analyze +4 main.parseLine", "main.parseLine +12 main.parseCount"}
	p := profiled(t, oldExe, recorded...)
	checkCarried := func(t *testing.T, out *profile.Profile) {
		t.Helper()
		got := scenario.Calls(out)
		for i := range carried {
			if !slices.Contains(got, carried[i]) || slices.Contains(got, recorded[i]) {
				t.Errorf("%q did not become %q in %q", recorded[i], carried[i], got)
			}
		}
	}

	t.Run("no source", func(t *testing.T) {
		out, report := refresh(t, p, bridge.Options{Dir: t.TempDir(), OldBinary: oldExe, Binary: newExe})
		checkCarried(t, out)
		if _, ok := sourceOf(report, bridge.FromBinary); !ok {
			t.Errorf("the old code came from %v, want the executable", report.Sources)
		}
	})

	t.Run("the profiled executable comes later", func(t *testing.T) {
		opts := bridge.Options{Dir: t.TempDir(), Binary: newExe}
		without, _ := refresh(t, p, opts)
		opts.OldBinary = oldExe
		with, report := refresh(t, without, opts)
		checkCarried(t, with)
		if _, again := refresh(t, with, opts); !report.Changed || again.Changed {
			t.Errorf("it changes the file the first time: %v, and the second: %v", report.Changed, again.Changed)
		}
	})

	t.Run("bare addresses", func(t *testing.T) {
		bare := p.Copy()
		// Now and then the runtime unwinds a stack wrongly. With the build ID that does not matter.
		if exe, err := machine.Open(oldExe); err == nil {
			bare.Mapping[0].BuildID = exe.BuildID
		}
		bare.Function = nil
		for _, loc := range bare.Location {
			loc.Line = nil
		}
		opts := bridge.Options{Dir: pair.Path("old")}
		if _, _, err := bridge.Refresh(t.Context(), bare, opts); !isKind(err, bridge.NoSymbols) {
			t.Errorf("without the executable: got %v, want advice to give it", err)
		}
		opts.OldBinary = oldExe
		out, _ := refresh(t, bare, opts)
		same(t, "edges", own(edges.Of(p)), own(edges.Of(out)))
	})

	t.Run("wrong binary", func(t *testing.T) {
		wrong, err := machine.Open(newExe)
		scenario.Must(t, err)
		stamped := p.Copy()
		stamped.Mapping[0].BuildID = "0123abcd" // only Linux records one
		_, _, err = bridge.Refresh(t.Context(), stamped, bridge.Options{Dir: pair.Path("new"), OldBinary: newExe})
		for _, want := range []string{newExe, wrong.BuildID, "0123abcd"} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error that names %s", err, want)
			}
		}
	})

	t.Run("build info names the commit", func(t *testing.T) {
		// A later commit fits the samples as well, so a search would stop there.
		scenario.Rewrite(t, repo, func(_, text string) string { return text + "\n// The end.\n" })
		commit()
		scenario.Rewrite(t, repo, func(name, _ string) string {
			text, err := os.ReadFile(pair.Path("new/" + name))
			scenario.Must(t, err)
			return string(text)
		})
		commit()
		out, report := refresh(t, p, bridge.Options{Dir: repo, OldBinary: oldExe})
		checkCarried(t, out)
		if s, ok := sourceOf(report, bridge.FromGit); !ok || s.Name == "" || !strings.HasPrefix(revision, s.Name) {
			t.Errorf("the old code came from %v, want commit %s", report.Sources, revision)
		}
	})
}

func TestBinaryParksWhatTheLinkerDropped(t *testing.T) {
	dir := scenario.Copy(t, scenario.Example.Path("old"))
	scenario.Replace(t, dir, "[]Filter{botFilter{}}", "[]Filter{}")
	p, opts := scenario.Example.Profile(t, "old"), bridge.Options{Dir: dir, Old: scenario.Example.Path("old")}
	fromSource, _ := refresh(t, p, opts)
	opts.Binary = executable(t, dir)
	confirmed, _ := refresh(t, p, opts)

	kept := scenario.Calls(confirmed)
	parked := slices.DeleteFunc(scenario.Calls(fromSource), func(call string) bool {
		return !strings.HasPrefix(call, "main.") || slices.Contains(kept, call)
	})
	same(t, "parked calls", []string{"main.botFilter.Skip +2 main.lower", "main.skipped +2 main.botFilter.Skip"}, parked)
	if got, want := edges.Of(confirmed).Total(), edges.Of(p).Total(); got != want {
		t.Errorf("the total weight is %d, want %d", got, want)
	}
}

// Inlining copies a closure into its host and, before Go 1.27, numbers the copies.
func TestBinaryPicksNoCopyAtRandom(t *testing.T) {
	const program = `
-- go.mod --
module example.com/copies

go 1.26
-- main.go --
package main

var (
	sink  *string
	table []func()
)

func first()  { sink = new(string) }
func second() { sink = new(string) }

func wrap(f func()) func() {
	return func() { f() }
}

//go:noinline
func fill() {
	// more
	table = append(table, wrap(first))
	table = append(table, wrap(second))
}

func main() {
	fill()
	for _, f := range table {
		f()
	}
}
`
	before, after := scenario.Extract(t, program), scenario.Extract(t, program)
	scenario.Replace(t, after, "// more", "table = append(table, func() {}, func() {})")
	stale, err := scenario.Record(before, nil)
	scenario.Must(t, err)
	// Without samples of the host, nothing says how its copies were renumbered.
	stale.Sample = slices.DeleteFunc(stale.Sample, func(s *profile.Sample) bool {
		return slices.ContainsFunc(s.Location, func(loc *profile.Location) bool { return loc.Line[len(loc.Line)-1].Function.Name == "main.fill" })
	})
	fresh, err := scenario.Record(after, nil)
	scenario.Must(t, err)
	out, _ := refresh(t, stale.Compact(), bridge.Options{Dir: after, Old: before, Binary: executable(t, after)})
	for _, call := range scenario.Calls(out) {
		if !slices.Contains(scenario.Calls(fresh), call) {
			t.Errorf("wrote %q, and the program makes only %q", call, scenario.Calls(fresh))
		}
	}
}
