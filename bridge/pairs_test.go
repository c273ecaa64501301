package bridge_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/compiler/decisions"
	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
	"github.com/pgorefresh/pgorefresh/internal/dev/edgestest"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/dev/score"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

var pairs = []scenario.Pair{scenario.Example, scenario.Moves}

// forward returns the options that carry a pair's old profile to its new code.
func forward(pair scenario.Pair) bridge.Options {
	return bridge.Options{Dir: pair.Path("new"), Old: pair.Path("old")}
}

func encode(t testing.TB, p *profile.Profile) []byte {
	t.Helper()
	data, err := pgofile.Encode(p)
	scenario.Must(t, err)
	return data
}

// plain turns off the planning that the options do not name, as the flag -plain does.
func plain(opts bridge.Options) bridge.Options {
	for _, on := range []**bool{&opts.Guess, &opts.Nested, &opts.Withhold} {
		if *on == nil {
			*on = new(false)
		}
	}
	return opts
}

// refresh returns the refreshed profile as it reads back from a file, and
// checks that p is left alone. It plans a new profile only as far as the options say.
func refresh(t testing.TB, p *profile.Profile, opts bridge.Options) (*profile.Profile, *bridge.Report) {
	t.Helper()
	if recording.States(p) == nil {
		opts = plain(opts)
	}
	before := encode(t, p)
	out, report, err := bridge.Refresh(t.Context(), p, opts)
	scenario.Must(t, err)
	if !bytes.Equal(before, encode(t, p)) {
		t.Error("Refresh changed its input")
	}
	out, err = pgofile.Decode(encode(t, out))
	scenario.Must(t, err)
	return out, report
}

func same[T edges.Weights | []string | map[string]int64](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func warned(r *bridge.Report, text string) bool {
	return slices.ContainsFunc(r.Warnings, func(w *bridge.Error) bool { return strings.Contains(w.Error(), text) })
}

func TestScores(t *testing.T) {
	t.Parallel()
	const minRecovery, minOverlap, maxSize = 0.97, 0.85, 1.15
	for _, pair := range pairs {
		stale, fresh, fresh2 := pair.Profile(t, "old"), edges.Of(pair.Profile(t, "fresh")), edges.Of(pair.Profile(t, "fresh2"))
		check := func(evidence string, p *profile.Profile, opts bridge.Options) {
			out, report := refresh(t, p, opts)
			got := score.Of(edges.Of(stale), fresh, fresh2, edgestest.Preprofile(t, scenario.Save(t, out)))
			if !(got.Recovery >= minRecovery && got.Overlap >= minOverlap && got.Size <= maxSize) || report.Warnings != nil {
				t.Errorf("%s from %s: got %+v with warnings %q; want recovery %v, overlap %v, size at most %v",
					pair, evidence, got, report.Warnings, minRecovery, minOverlap, maxSize)
			}
		}
		check("the old source", stale, forward(pair))
		check("the profile alone", stale, bridge.Options{Dir: pair.Path("new"), Old: "none"})
		stamped, _ := refresh(t, stale, bridge.Options{Dir: pair.Path("old"), Old: "."})
		check("the snapshot", stamped, bridge.Options{Dir: scenario.Copy(t, pair.Path("new"))})
	}
}

func TestFreshProfileKeepsItsEdges(t *testing.T) {
	t.Parallel()
	for _, pair := range pairs {
		fresh := pair.Profile(t, "fresh")
		out, report := refresh(t, fresh, bridge.Options{Dir: pair.Path("new"), Old: "."})
		same(t, string(pair), edges.Of(fresh).Hot(), edges.Of(out).Hot())
		if report.Before != 100 || report.After != 100 || report.Hot.Adjusted+report.Hot.Guessed > 0 {
			t.Errorf("%s: got %+v, want all of it precise", pair, report)
		}
	}
}

func TestCompilerOptimizesAgain(t *testing.T) {
	t.Parallel()
	pair := scenario.Example
	decided := func(version string, p *profile.Profile) (inlined, devirtualized bool) {
		all, err := decisions.Parse(strings.NewReader(compiletest.Compile(t, pair.Path(version), scenario.Save(t, p), strings.Fields(decisions.Flags)...)))
		scenario.Must(t, err)
		for _, d := range all {
			inlined = inlined || d.Kind == decisions.Inline && d.Caller == "main.analyze" && d.Callee == "main.skipped"
			devirtualized = devirtualized || d.Kind == decisions.Devirtualize && d.Calls("main.botFilter.Skip")
		}
		return inlined, devirtualized
	}
	stale := pair.Profile(t, "old")
	refreshed, _ := refresh(t, stale, forward(pair))
	for _, c := range []struct {
		name, version string
		profile       *profile.Profile
		want          bool
	}{{"recorded", "old", stale, true}, {"stale", "new", stale, false}, {"refreshed", "new", refreshed, true}} {
		if inlined, devirtualized := decided(c.version, c.profile); inlined != c.want || devirtualized != c.want {
			t.Errorf("%s profile: inlined %v, devirtualized %v; want both %v", c.name, inlined, devirtualized, c.want)
		}
	}
}

func BenchmarkRefresh(b *testing.B) {
	stale := scenario.Example.Profile(b, "old")
	for b.Loop() {
		_, _, err := bridge.Refresh(b.Context(), stale, forward(scenario.Example))
		scenario.Must(b, err)
	}
}
