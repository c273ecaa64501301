package timing

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func near(a, b Saving) bool {
	const tolerance = 0.005
	return math.Abs(a.Percent-b.Percent) < tolerance && math.Abs(a.Margin-b.Margin) < tolerance
}

// simulate returns the times of a baseline and of a build whose time is ratio
// of the baseline's, on a machine whose speed varies threefold between rounds.
func simulate(random *rand.Rand, rounds int, ratio func(round int) float64) (baseline, times Series) {
	for round := range rounds {
		job := float64(time.Second) * (1 + 2*random.Float64())
		baseline = append(baseline, job)
		times = append(times, job*ratio(round))
	}
	return baseline, times
}

func TestSaved(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, test := range []struct {
		name         string
		ratio, swing float64 // The logarithm of the ratio is up and down by swing in turn.
		want         Saving
	}{
		{"the same", 1, 0, Saving{0, 0}},
		{"faster", 0.95, 0, Saving{5, 0}},
		{"slower", 1.1, 0, Saving{-10, 0}},
		// The standard error of ten such rounds is 0.01, and t is 2.262.
		{"noisy", 0.5, 0.03, Saving{50, 50 * math.Expm1(0.02262)}},
	} {
		got := Saved(simulate(random, 10, func(round int) float64 {
			return test.ratio * math.Exp(test.swing*float64(1-2*(round%2)))
		}))
		if !near(got, test.want) {
			t.Errorf("%s: got %+v, want %+v", test.name, got, test.want)
		}
	}
}

func TestMarginHoldsTheTruth(t *testing.T) {
	const trials, truth = 4000, 4.0
	random := rand.New(rand.NewPCG(1, 2))
	noisy := func(int) float64 { return (1 - truth/100) * math.Exp(0.03*random.NormFloat64()) }
	for _, rounds := range []int{MinRounds, 30} {
		held := 0
		for range trials {
			s := Saved(simulate(random, rounds, noisy))
			if math.Abs(s.Percent-truth) <= s.Margin {
				held++
			}
		}
		if share := float64(held) / trials; share < 0.94 || share > 0.96 {
			t.Errorf("with %d rounds, %.3f of the intervals hold the true saving, want 0.95", rounds, share)
		}
	}
}

func TestStudentT(t *testing.T) {
	for degrees, want := range map[int]float64{4: 2.776, 9: 2.262, 29: 2.045, 120: 1.980} {
		if got := studentT(degrees); math.Abs(got-want) > 0.001 {
			t.Errorf("studentT(%d) = %.4f, want %.3f", degrees, got, want)
		}
	}
}

func TestResolvedDoesNotDependOnTheOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		a, b := simulate(random, MinRounds, func(int) float64 { return math.Exp(0.2 + 0.2*random.NormFloat64()) })
		if there, back := Saved(a, b), Saved(b, a); there.Resolved() != back.Resolved() {
			t.Fatalf("one way gives %+v, and the other %+v", there, back)
		}
	}
}
