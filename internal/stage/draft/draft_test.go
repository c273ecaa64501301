package draft_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/dev/stagetest"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/stage/draft"
)

// example returns the example's old profile, and the draft of it for the new code.
func example(t *testing.T) (*profile.Profile, draft.Draft) {
	t.Helper()
	p, code := scenario.Example.Profile(t, "old"), stagetest.Load(t, scenario.Example.Path("new"))
	return p, draft.New(stagetest.Carry(t, p, code, scenario.Example.Path("old"), settings.Default()))
}

// encode returns the draft as a profile, after checking that the compiler reads from that what the draft says.
func encode(t *testing.T, d draft.Draft) *profile.Profile {
	t.Helper()
	p, err := d.Encode(recording.State{}, recording.Effect{})
	scenario.Must(t, err)
	if diff := cmp.Diff(d.Edges(), edges.Usable(p)); diff != "" {
		t.Errorf("the edges (-draft +encoded):\n%s", diff)
	}
	return p
}

func TestDraftFitsBetterAndLosesNoWeight(t *testing.T) {
	t.Parallel()
	given, d := example(t)
	if before, after := d.FitOf(t.Context(), []*profile.Profile{given}).Percent(), d.Fit().Percent(); before > 50 || after < 90 || after == 100 {
		t.Errorf("the fit goes from %.1f%% to %.1f%%, though most calls have moved and one is gone", before, after)
	}
	samples := func(p *profile.Profile) (total int64) {
		for _, s := range p.Sample {
			total += s.Value[0]
		}
		return total
	}
	if was, is := samples(given), samples(encode(t, d)); was != is {
		t.Errorf("%d samples have become %d", was, is)
	}
}

func TestWithheldCallIsHiddenButStaysMeasured(t *testing.T) {
	t.Parallel()
	_, d := example(t)
	const spelled = "main.parseLine +9 main.nextField"
	call := edges.Edge{Caller: "main.parseLine", Offset: 9, Callee: "main.nextField"}
	if !slices.Contains(scenario.Calls(encode(t, d)), spelled) {
		t.Fatalf("the draft lacks %s", spelled)
	}
	d.Withheld = map[edges.Site]recording.Reason{call.Site(): recording.LargeFrame}
	if slices.Contains(scenario.Calls(encode(t, d)), spelled) {
		t.Error("the compiler still sees the call")
	}
	if d.Measured().Weights()[call] == 0 {
		t.Error("the call has lost its measured weight")
	}
}
