package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

const start = 10

// profileOf returns a profile with the given edges, whose functions all start on one line.
func profileOf(w edges.Weights) *profile.Profile {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}}
	frame := func(name string, offset int) *profile.Location {
		f := &profile.Function{ID: uint64(len(p.Function) + 1), Name: name, Filename: "app/a.go", StartLine: start}
		loc := &profile.Location{ID: f.ID, Line: []profile.Line{{Function: f, Line: int64(start + offset)}}}
		p.Function, p.Location = append(p.Function, f), append(p.Location, loc)
		return loc
	}
	for _, e := range w.Sorted() {
		p.Sample = append(p.Sample, &profile.Sample{Value: []int64{w[e]}, Location: []*profile.Location{frame(e.Callee, 0), frame(e.Caller, e.Offset)}})
	}
	return p
}

func call(offset int, callee string) edges.Edge {
	return edges.Edge{Caller: "main.f", Offset: offset, Callee: "main." + callee}
}

// compiler devirtualizes each call of T.M in a profile, and inlines the others.
// Its executable is 100 zero bytes, and 10 more for each call.
func compiler(files map[string]bool) Build {
	return func(_ context.Context, executable, file, _ string, w io.Writer) error {
		files[file] = true
		if file == "off" {
			return os.WriteFile(executable, make([]byte, 100), 0o600)
		}
		p, err := pgofile.Read(file)
		if err != nil {
			return err
		}
		fmt.Fprintln(w, "# app")
		for e := range edges.Of(p) {
			at, callee := fmt.Sprintf("./a.go:%d:2", start+e.Offset), e.Callee[len("main."):]
			if callee == "T.M" {
				fmt.Fprintf(w, "%s: PGO devirtualizing interface call x.M to T.M\n", at)
			} else {
				fmt.Fprintf(w, "hot-budget check allows inlining for call %s (cost 99) at %s in function %s\n%[2]s: inlining call to %[4]s\n", e.Callee, at, e.Caller, callee)
			}
		}
		return os.WriteFile(executable, make([]byte, 100+10*len(edges.Of(p))), 0o600)
	}
}

func TestCompare(t *testing.T) {
	stale := edges.Weights{call(1, "kept"): 50, call(2, "g"): 5}
	fresh := edges.Weights{call(1, "kept"): 50, call(3, "g"): 5, call(4, "g"): 2, call(5, "T.M"): 9}
	noStarts := profileOf(stale)
	for _, f := range noStarts.Function {
		f.StartLine = 0
	}
	for _, test := range []struct {
		name               string
		current, refreshed *profile.Profile
		builds             int
		want               Result
	}{
		{"changed", profileOf(stale), profileOf(fresh), 2, Result{
			Current: Counts{2, 0}, Refreshed: Counts{3, 1},
			Gained: []Change{
				{"devirtualize", "app", "./a.go", 15, "main.f", "T.M", 9},
				{"inline", "app", "./a.go", 13, "main.f", "main.g", 5},
				{"inline", "app", "./a.go", 14, "main.f", "main.g", 2},
			},
			Lost: []Change{{"inline", "app", "./a.go", 12, "main.f", "main.g", 5}},
			Size: &Size{120, 140}, FramesUnread: true,
		}},
		{"equal", profileOf(stale), profileOf(stale), 1, Result{
			Current: Counts{2, 0}, Refreshed: Counts{2, 0}, Size: &Size{120, 120}, FramesUnread: true,
		}},
		{"empty", profileOf(nil), profileOf(nil), 0, Result{}},
		{"refused", noStarts, profileOf(edges.Weights{call(1, "g"): 3}), 2, Result{
			Refreshed: Counts{1, 0}, Gained: []Change{{"inline", "app", "./a.go", 11, "main.f", "main.g", 3}},
			Size: &Size{100, 110}, FramesUnread: true,
		}},
		{"off", nil, profileOf(edges.Weights{call(1, "g"): 3}), 2, Result{
			Off: true, Refreshed: Counts{1, 0}, Gained: []Change{{"inline", "app", "./a.go", 11, "main.f", "main.g", 3}},
			Size: &Size{100, 110}, FramesUnread: true,
		}},
		{"off and empty", nil, profileOf(nil), 0, Result{Off: true}},
	} {
		files := map[string]bool{}
		got, err := Compare(t.Context(), compiler(files), test.current, test.refreshed, func(string) {})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(test.want, *got); diff != "" || len(files) != test.builds {
			t.Errorf("%s: %d files built with, want %d\n%s", test.name, len(files), test.builds, diff)
		}
	}
}

func TestInterruptLeavesNoFile(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	var used string
	p := profileOf(edges.Weights{call(1, "g"): 1})
	_, err := Compare(ctx, func(ctx context.Context, _, file, _ string, _ io.Writer) error {
		used = file
		interrupt()
		return ctx.Err()
	}, p, p, func(string) {})
	if _, gone := os.Stat(used); used == "" || !errors.Is(err, context.Canceled) || !errors.Is(gone, os.ErrNotExist) {
		t.Errorf("got error %v, and for the file %q, %v", err, used, gone)
	}
}
