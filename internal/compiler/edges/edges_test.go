package edges_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/edgestest"
)

// recorded was written by runtime/pprof for a program that uses google/btree.
const recorded = "testdata/btree.pprof"

func read(t testing.TB, file string) *profile.Profile {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	p, err := profile.ParseData(data)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func checkAgainstPreprofile(t *testing.T, file string) {
	t.Helper()
	want, order := edgestest.Ordered(t, file)
	if len(want) == 0 {
		t.Fatal("the profile has no edges to compare")
	}
	got := edges.Of(read(t, file))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Of (-preprofile +got):\n%s", diff)
	}
	if diff := cmp.Diff(order, got.Sorted()); diff != "" {
		t.Errorf("Sorted (-preprofile +got):\n%s", diff)
	}
}

func TestRecorded(t *testing.T) { checkAgainstPreprofile(t, recorded) }

// random draws from few names, lines and addresses, so that frames coincide.
func random(r *rand.Rand) *profile.Profile {
	p := &profile.Profile{SampleType: []*profile.ValueType{
		{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}, {Type: "cpu", Unit: "count"},
	}}
	r.Shuffle(3, func(i, j int) { p.SampleType[i], p.SampleType[j] = p.SampleType[j], p.SampleType[i] })
	for i := range 4 {
		p.Function = append(p.Function, &profile.Function{
			ID: uint64(i + 1), Name: []string{"p.f", "p.g", "p.F[go.shape.struct { a int }]"}[i%3],
			StartLine: int64(2 * (3 - i)),
		})
	}
	for i := range 40 {
		loc := &profile.Location{ID: uint64(i + 1), Address: r.Uint64N(3)}
		for range []int{0, 1, 1, 1, 2, 3, 40}[r.IntN(7)] {
			loc.Line = append(loc.Line, profile.Line{Function: p.Function[r.IntN(4)], Line: 3 * r.Int64N(3)})
		}
		p.Location = append(p.Location, loc)
	}
	for range 300 {
		s := &profile.Sample{Value: []int64{r.Int64N(4), r.Int64N(1000), r.Int64N(9)}}
		for range r.IntN(5) {
			s.Location = append(s.Location, p.Location[r.IntN(40)])
		}
		p.Sample = append(p.Sample, s)
	}
	return p
}

func TestRandom(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			var buf bytes.Buffer
			if err := random(rand.New(rand.NewPCG(seed, 0))).Write(&buf); err != nil {
				t.Fatal(err)
			}
			file := filepath.Join(t.TempDir(), "random.pprof")
			if err := os.WriteFile(file, buf.Bytes(), 0o666); err != nil {
				t.Fatal(err)
			}
			checkAgainstPreprofile(t, file)
		})
	}
}

func TestWalk(t *testing.T) {
	f := &profile.Function{Name: "f"}
	s := &profile.Sample{Location: []*profile.Location{
		{Line: []profile.Line{{Function: f, Line: 1}, {Function: f, Line: 2}}},
		{Address: 7},
		{Line: []profile.Line{{Function: f, Line: 3}}},
	}}
	var got []edges.Frame
	edges.Walk(s, func(caller, callee edges.Frame) { got = append(got, caller, callee) })
	if want := []edges.Frame{{1, -1}, {0, 1}, {0, 1}, {0, 0}}; !slices.Equal(got, want) {
		t.Errorf("visited %v, want %v", got, want)
	}
	if n := testing.AllocsPerRun(10, func() { edges.Walk(s, func(_, _ edges.Frame) {}) }); n != 0 {
		t.Errorf("Walk allocates %v times, want 0", n)
	}
}

func TestHot(t *testing.T) {
	for _, test := range []struct {
		weights []int64
		hot     int
	}{
		{nil, 0},
		{[]int64{5}, 1},
		{[]int64{99, 1}, 2}, // exactly 99% is not past the cut
		{[]int64{100, 1}, 1},
		{[]int64{197, 1, 1, 1}, 3}, // the cut falls among equals
	} {
		w, want := edges.Weights{}, edges.Weights{}
		for i, v := range test.weights {
			w[edges.Edge{Offset: i}] = v
			if i < test.hot {
				want[edges.Edge{Offset: i}] = v
			}
		}
		if diff := cmp.Diff(want, w.Hot()); diff != "" {
			t.Errorf("Hot of %v (-want +got):\n%s", test.weights, diff)
		}
	}
}

func BenchmarkOf(b *testing.B) {
	p := read(b, recorded)
	b.ReportAllocs()
	for b.Loop() {
		edges.Of(p)
	}
}
