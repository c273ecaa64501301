package bridge_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/stage/input"
)

// merge returns the sum of the profiles as it reads back from a file.
func merge(t *testing.T, opts bridge.Options, profiles ...*profile.Profile) *profile.Profile {
	t.Helper()
	var inputs []bridge.Input
	for _, p := range profiles {
		inputs = append(inputs, bridge.Input{Profile: p})
	}
	out, _, err := bridge.Merge(t.Context(), inputs, opts)
	scenario.Must(t, err)
	out, err = pgofile.Decode(encode(t, out))
	scenario.Must(t, err)
	return out
}

func TestRecordingsKeepTheirTimes(t *testing.T) {
	t.Parallel()
	pair := scenario.Example
	opts := forward(pair)
	opts.Workspace = new(bridge.Workspace)
	// The last two are of one executable, and two have the same time.
	want := []recording.Part{{TimeNanos: 1e18, DurationNanos: 10e9}, {TimeNanos: 1e18, DurationNanos: 20e9}, {TimeNanos: 2e18, DurationNanos: 40e9}}
	var recorded []*profile.Profile
	for i, name := range []string{"old", "fresh", "fresh2"} {
		p := pair.Profile(t, name)
		p.TimeNanos, p.DurationNanos = want[i].TimeNanos, want[i].DurationNanos
		want[i].ID, want[i].Samples = recording.IDOf(p, p.TimeNanos), input.CountSamples(p)
		recorded = append(recorded, p)
	}
	a, b, c := recorded[0], recorded[1], recorded[2]
	for order, out := range map[string]*profile.Profile{
		"a b c":   merge(t, opts, a, b, c),
		"(a b) c": merge(t, opts, merge(t, opts, a, b), c),
		"a (c b)": merge(t, opts, a, merge(t, opts, c, b)),
		"c (b a)": merge(t, opts, c, merge(t, opts, b, a)),
	} {
		if out.TimeNanos != 2e18 || out.DurationNanos != 70e9 {
			t.Errorf("%s: the file has the time %d and the duration %v", order, out.TimeNanos, time.Duration(out.DurationNanos))
		}
		var got []recording.Part
		for _, r := range recording.Open(out, recording.ReadState(out)) {
			for _, part := range r.Parts {
				part.Idle = 0 // It depends on the toolchain.
				got = append(got, part)
			}
		}
		slices.SortFunc(got, func(x, y recording.Part) int { return cmp.Compare(x.DurationNanos, y.DurationNanos) })
		if !slices.Equal(got, want) {
			t.Errorf("%s: got the parts %v, want %v", order, got, want)
		}
	}
}

// scatter deals each unit of a profile's weight to one of n profiles.
func scatter(p *profile.Profile, n int, r *rand.Rand) []*profile.Profile {
	pieces := make([]*profile.Profile, n)
	for i := range pieces {
		pieces[i] = p.Copy()
		for _, s := range pieces[i].Sample {
			clear(s.Value)
		}
	}
	for i, s := range p.Sample {
		for range s.Value[0] {
			values := pieces[r.IntN(n)].Sample[i].Value
			values[0]++
			values[1] += p.Period
		}
	}
	for _, piece := range pieces {
		piece.Sample = slices.DeleteFunc(piece.Sample, func(s *profile.Sample) bool { return s.Value[0] == 0 })
	}
	return pieces
}

func TestOneInputOrTwelve(t *testing.T) {
	forSeeds(t, 1, func(t *testing.T, pair scenario.Pair, r *rand.Rand) {
		opts := forward(pair)
		opts.Guess, opts.Nested, opts.Workspace = new(true), new(true), new(bridge.Workspace)
		whole := merge(t, opts, pair.Profile(t, "old"))
		if inferred(whole, "nested") == nil {
			t.Fatal("nothing is inferred from the whole profile")
		}
		pieces := scatter(pair.Profile(t, "old"), 12, r)
		merged := merge(t, opts, pieces...)
		same(t, "edges from twelve inputs", edges.Of(whole), edges.Of(merged))

		// The merged file gives them again, from the one snapshot that its parts share.
		dir := padded(t, pair.Path("new"), r)
		same(t, "edges after an edit", edges.Of(merge(t, bridge.Options{Dir: dir}, whole)), edges.Of(merge(t, bridge.Options{Dir: dir}, merged)))

		// Without build IDs the inputs are matched one by one, and the passes still see their sum.
		pieces = scatter(pair.Profile(t, "fresh"), 12, r)
		for _, piece := range pieces {
			for _, m := range piece.Mapping {
				m.BuildID = ""
			}
		}
		opts.Old = "."
		same(t, "edges without build IDs", edges.Of(merge(t, opts, pair.Profile(t, "fresh"))), edges.Of(merge(t, opts, pieces...)))
	})
}
