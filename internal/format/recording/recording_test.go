package recording

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/quality"
)

var (
	mainFunc = Function{Name: "main.main", File: "main.go", Start: 10}
	workFunc = Function{Name: "main.work", File: "main.go", Start: 30}
)

func newTestBuilder() *Builder {
	return NewBuilder(&profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}})
}

// call adds a sample in which the frames of one location call main.work.
func call(b *Builder, weight int64, labels map[string][]string, address uint64, lines ...profile.Line) {
	text := &profile.Mapping{Limit: 100, BuildID: "build"}
	leaf := b.Location(text, 1, []profile.Line{{Function: b.Unchanged(workFunc), Line: 31}})
	b.Add(&profile.Sample{Location: []*profile.Location{leaf, b.Location(text, address, lines)}, Value: []int64{weight}, Label: labels})
}

// reopen annotates a profile, and opens it as it reads back from a file.
func reopen(t *testing.T, p *profile.Profile, recordings ...Build) (*profile.Profile, []Build) {
	t.Helper()
	var file bytes.Buffer
	if err := Annotate(p, State{}, "summary", recordings); err != nil {
		t.Fatal(err)
	}
	if err := p.Write(&file); err != nil {
		t.Fatal(err)
	}
	read, err := profile.Parse(&file)
	if err != nil {
		t.Fatal(err)
	}
	return read, Open(read, ReadState(read))
}

// callers describes the caller's location in each sample of a recording.
func callers(r Build) []string {
	var all []string
	for i, s := range r.Profile.Sample {
		text := fmt.Sprint("part ", r.PartOf(i), " weight ", s.Value[0], " at ", s.Location[1].Address)
		for _, l := range s.Location[1].Line {
			text += fmt.Sprintf(" %s %s:%d:%d", l.Function.Name, l.Function.Filename, l.Function.StartLine, l.Line)
		}
		if len(s.Label) > 0 {
			text += fmt.Sprint(" ", s.Label)
		}
		all = append(all, text)
	}
	return all
}

func check[T []string | []Part | [][]int](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestOpenUndoesEveryChange(t *testing.T) {
	b := newTestBuilder()
	marked := Mark{Quality: quality.Adjusted}.Labels()
	moved := b.Function(Function{Name: "lib.Run", File: "lib.go", Start: 50}, Origin{Function: mainFunc})
	helper := b.Function(Function{Name: "lib.helper", File: "lib.go", Start: 70}, Origin{Added: true})
	folded := b.Function(workFunc, Origin{Function: mainFunc, Folded: true, Address: 5})
	call(b, 1, marked, 2, profile.Line{Function: moved, Line: 52})
	call(b, 2, marked, 3, profile.Line{Function: helper, Line: 71}, profile.Line{Function: moved, Line: 59, Column: 13})
	call(b, 4, marked, 3, profile.Line{Function: moved, Line: 61, Column: 13}) // the other piece of a divided sample
	call(b, 8, marked, 4, profile.Line{Function: moved, Column: 14})           // parked
	call(b, 16, marked, 1, profile.Line{Function: folded, Line: 31, Column: 15})
	call(b, 32, Nested.Labels(), 6, profile.Line{Function: moved, Line: 1})

	_, got := reopen(t, b.Profile, Build{Parts: []Part{{TimeNanos: 7, DurationNanos: 9}}, Snapshot: []byte("snapshot")})
	check(t, "samples", []string{
		"part 0 weight 1 at 2 main.main main.go:10:12",
		"part 0 weight 6 at 3 main.main main.go:10:13",
		"part 0 weight 8 at 4 main.main main.go:10:14",
		"part 0 weight 16 at 5 main.main main.go:10:15",
	}, callers(got[0]))
	check(t, "parts", []Part{{TimeNanos: 7, DurationNanos: 9}}, got[0].Parts)
	if len(got) != 1 || string(got[0].Snapshot) != "snapshot" {
		t.Errorf("got %d recordings, the first with the snapshot %q", len(got), got[0].Snapshot)
	}
}

func TestPartsShareASnapshot(t *testing.T) {
	b := newTestBuilder()
	for part := 1; part <= 3; part++ {
		call(b, int64(part), Mark{Part: part}.Labels(), 2, profile.Line{Function: b.Unchanged(mainFunc), Line: 12})
	}
	want := []Build{{Parts: []Part{{TimeNanos: 5, DurationNanos: 1}}, Snapshot: []byte("a")}, {Parts: []Part{{TimeNanos: 9, DurationNanos: 2}, {TimeNanos: 7, DurationNanos: 4}}, Snapshot: []byte("b")}}
	file, got := reopen(t, b.Profile, want...)
	if len(got) != len(want) || file.TimeNanos != 9 || file.DurationNanos != 7 {
		t.Fatalf("got %d recordings in a file of time %d and duration %d", len(got), file.TimeNanos, file.DurationNanos)
	}
	for i, r := range got {
		check(t, "parts", want[i].Parts, r.Parts)
		check(t, "snapshot", []string{string(want[i].Snapshot)}, []string{string(r.Snapshot)})
	}
	check(t, "samples", []string{"part 0 weight 2 at 2 main.main main.go:10:12", "part 1 weight 3 at 2 main.main main.go:10:12"}, callers(got[1]))

	// Version 1 lists no parts. Each is a recording then, and the duration still adds up.
	state := ReadState(file)
	state.StoredParts = nil
	var parts []Part
	for _, r := range Open(file, state) {
		parts = append(parts, r.Parts...)
	}
	check(t, "parts of version 1", []Part{{TimeNanos: 9, DurationNanos: 7}, {TimeNanos: 9, DurationNanos: 0}, {TimeNanos: 9, DurationNanos: 0}}, parts)
}

func TestEditedFileCountsAsRecorded(t *testing.T) {
	b := newTestBuilder()
	moved := b.Function(Function{Name: "lib.Run", File: "lib.go", Start: 50}, Origin{Function: mainFunc})
	call(b, 1, Mark{Quality: quality.Guessed}.Labels(), 2, profile.Line{Function: moved, Line: 52})
	file, _ := reopen(t, b.Profile, Build{Parts: []Part{{}}, Snapshot: []byte("snapshot")})

	file.Sample[0].Value[0] *= 2
	got := Open(file, ReadState(file))[0]
	check(t, "samples", []string{"part 0 weight 2 at 2 lib.Run lib.go:50:52 map[pgorefresh.inherited:[guessed]]"}, callers(got))
	if ceiling := Ceiling(got.Profile.Sample[0]); ceiling != quality.Guessed || got.Snapshot != nil {
		t.Errorf("got the ceiling %v and the snapshot %q; want guessed and none", ceiling, got.Snapshot)
	}
}

func TestJoinRecordingsOfOneBuild(t *testing.T) {
	var all []Build
	for i, build := range []string{"a", "", "b", "a", "", "redacted", "redacted"} {
		b := newTestBuilder()
		call(b, int64(1+i), nil, 2, profile.Line{Function: b.Unchanged(mainFunc), Line: 12})
		b.Profile.Mapping[0].BuildID, b.Profile.DurationNanos = build, int64(1+i)
		all = slices.Concat(all, Open(b.Profile, nil))
	}
	check(t, "groups", [][]int{{0, 3}, {1}, {2}, {4}, {5}, {6}}, SameExecutable(all, func(Build) bool { return true }))

	joined := Join([]Build{all[0], all[3]})
	check(t, "samples", []string{"part 0 weight 1 at 2 main.main main.go:10:12", "part 1 weight 4 at 2 main.main main.go:10:12"}, callers(joined))
	check(t, "parts", []Part{{TimeNanos: 0, DurationNanos: 1}, {TimeNanos: 0, DurationNanos: 4}}, joined.Parts)
	if p := joined.Profile; len(p.Location) != 2 || len(p.Mapping) != 1 {
		t.Errorf("got %d locations and %d mappings; want those of one recording", len(p.Location), len(p.Mapping))
	}
}
