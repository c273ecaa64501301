package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

// TestMain lets the test binary stand in for pgorefresh, so that these tests
// do not depend on how well it matches. It moves the first call down a line if
// given the old source, and fails on -fail.
func TestMain(m *testing.M) {
	if os.Getenv("EVALUATE_TEST_TOOL") == "" {
		os.Exit(m.Run())
	}
	flags := flag.NewFlagSet("tool", flag.ExitOnError)
	flags.String("C", "", "")
	in, out, old := flags.String("i", "", ""), flags.String("o", "", ""), flags.String("old", "", "")
	_ = flags.Parse(os.Args[1:]) // exits on error
	p, err := pgofile.Read(*in)
	if err == nil {
		if filepath.Base(*old) == "old" {
			p.Sample[0].Location[1].Line[0].Line = 2
		}
		err = pgofile.Write(*out, p)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// calls returns a profile in which main.f calls main.g on each of the lines,
// and the runtime on another.
func calls(lines ...int64) *profile.Profile {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}}
	frame := func(name string, line int64) *profile.Location {
		f := &profile.Function{ID: uint64(len(p.Function) + 1), Name: name, StartLine: 1}
		loc := &profile.Location{ID: f.ID, Line: []profile.Line{{Function: f, Line: line}}}
		p.Function, p.Location = append(p.Function, f), append(p.Location, loc)
		return loc
	}
	add := func(callee string, line int64) {
		p.Sample = append(p.Sample, &profile.Sample{Value: []int64{1}, Location: []*profile.Location{frame(callee, 1), frame("main.f", line)}})
	}
	for _, line := range lines {
		add("main.g", line)
	}
	add("runtime.memmove", 9)
	return p
}

func TestEvaluate(t *testing.T) {
	tool, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("EVALUATE_TEST_TOOL", "1")
	t.Chdir(t.TempDir())
	for _, dir := range []string{"pairs/moved/new", "pairs/same/new", "pairs/notes"} {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for name, stale := range map[string]*profile.Profile{"moved": calls(1, 3), "same": calls(2, 4)} {
		for file, p := range map[string]*profile.Profile{"old": stale, "fresh": calls(2, 4), "fresh2": calls(2, 4)} {
			if err := pgofile.Write(filepath.Join("pairs", name, file+".pprof"), p); err != nil {
				t.Fatal(err)
			}
		}
	}
	invoke := func(args string) (string, int) {
		var out strings.Builder
		status := run(t.Context(), append([]string{"-tool", tool}, strings.Fields(args)...), &out, &out)
		return out.String(), status
	}

	const want = `| Program | Stale coverage | Coverage | Recovery | Overlap | Hot edges | Rest |
|---|---:|---:|---:|---:|---:|---:|
| moved | 0.000 | 0.500 | 0.500 | 0.500 | 1.00 | 1.000 |
| same | 1.000 | 1.000 | - | 1.000 | 1.00 | 1.000 |

Mean recovery of 1: 0.500
`
	if got, status := invoke("pairs"); got != want || status != 0 {
		t.Errorf("status %d, output (-want +got):\n%s", status, cmp.Diff(want, got))
	}
	for _, test := range []struct {
		args, want string
		status     int
	}{
		{"-no-old -only moved pairs", "Mean recovery of 1: 0.000", 0},
		{"-only moved pairs -- -fail", "not defined: -fail", 1},
		{"-only moved,typo pairs", `no pair "typo"`, 1},
		{"pairs/notes", "has no pairs", 1},
		{"-rounds 20 pairs", "need -time", 2},
		{"-time -rounds 4 pairs", "at least 5", 2},
		{"pairs -binaries", "after the flags", 2},
	} {
		if got, status := invoke(test.args); status != test.status || !strings.Contains(got, test.want) {
			t.Errorf("%s: status %d, want %d and %q in:\n%s", test.args, status, test.status, test.want, got)
		}
	}
}
