package report

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestPartsOfWhole(t *testing.T) {
	for _, test := range []struct {
		parts []float64
		want  []string
	}{
		{[]float64{53.56, 34.37, 8.07, 4}, []string{"53.6%", "34.3%", "8.1%", "4.0%"}},
		{[]float64{100, 0, 0}, []string{"100.0%", "0.0%", "0.0%"}},
		{[]float64{99.99, 0, 0.01}, []string{"99.9%", "0.0%", "0.1%"}},
		{[]float64{0.01, 99.99}, []string{"<0.1%", "100.0%"}},
	} {
		if got := partsOfWhole(test.parts...); !slices.Equal(got, test.want) {
			t.Errorf("the figures for %v are %q, want %q", test.parts, got, test.want)
		}
	}
}

func TestPartsAddUp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		a := 100 * random.Float64()
		b := (100 - a) * random.Float64()
		parts, sum := []float64{a, b, 100 - a - b}, 0.0
		for i, figure := range partsOfWhole(parts...) {
			shown, _ := strconv.ParseFloat(strings.TrimSuffix(figure, "%"), 64) // "<0.1" counts as 0.
			if math.Abs(shown-parts[i]) > 0.15 {
				t.Fatalf("%v of %v is shown as %s", parts[i], parts, figure)
			}
			sum += shown
		}
		if math.Abs(sum-100) > 1e-9 {
			t.Fatalf("the figures for %v add up to %v", parts, sum)
		}
	}
}
