package count

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

const limit = math.MaxInt64

func TestAdd(t *testing.T) {
	for _, c := range [][3]int64{{0, 0, 0}, {2, 3, 5}, {limit - 2, 1, limit - 1}, {limit, 1, limit}, {limit, limit, limit}} {
		if got := Add(c[0], c[1]); got != c[2] {
			t.Errorf("Add(%d, %d) = %d, want %d", c[0], c[1], got, c[2])
		}
	}
}

func TestScale(t *testing.T) {
	for _, c := range [][4]int64{
		{0, 5, 3, 0}, {5, 0, 3, 0}, {10, 1, 3, 3}, {10, 2, 3, 7}, {3, 1, 2, 2},
		{1, 1, limit, 1}, {limit, limit, limit, limit}, {limit, limit - 1, limit, limit - 1},
		{limit, 2, 1, limit}, {limit, limit, 1, limit}, {limit - 1, 3, 6, limit / 2},
	} {
		if got := Scale(c[0], c[1], c[2]); got != c[3] {
			t.Errorf("Scale(%d, %d, %d) = %d, want %d", c[0], c[1], c[2], got, c[3])
		}
	}
}

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		n            int64
		shares, want []int64
	}{
		{5, nil, nil},
		{5, []int64{0, 0}, []int64{3, 2}},
		{10, []int64{1, 0, 2}, []int64{3, 0, 7}},
		{1, []int64{1, 2, 2}, []int64{0, 1, 0}},
		{limit, []int64{limit, limit, limit}, []int64{limit/3 + 1, limit / 3, limit / 3}},
	} {
		if got := Split(c.n, c.shares); !slices.Equal(got, c.want) {
			t.Errorf("Split(%d, %d) = %d, want %d", c.n, c.shares, got, c.want)
		}
	}
}

func TestAgainstExactArithmetic(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func() int64 {
		n := r.Int64N(limit) >> r.IntN(63)
		return []int64{n + 1, limit - n}[r.IntN(2)]
	}
	// near reports whether got is within a tolerance of n*num/den.
	near := func(got, n, num int64, den *big.Int, tolerance *big.Rat) bool {
		x := new(big.Rat).SetFrac(new(big.Int).Mul(big.NewInt(n), big.NewInt(num)), den)
		x.Sub(x, big.NewRat(got, 1))
		return got == 1 && x.Sign() < 0 || got == limit && x.Sign() > 0 || x.Abs(x).Cmp(tolerance) <= 0
	}
	for range 3000 {
		n, a, b := draw(), draw(), draw()
		if got := Scale(n, a, b); got == 0 || !near(got, n, a, big.NewInt(b), big.NewRat(1, 2)) {
			t.Fatalf("Scale(%d, %d, %d) = %d", n, a, b, got)
		}
		got, total := Split(n, []int64{a, b}), new(big.Int).Add(big.NewInt(a), big.NewInt(b))
		if slices.Min(got) < 0 || got[0]+got[1] != n || !near(got[0], n, a, total, big.NewRat(1, 2)) {
			t.Fatalf("Split(%d, [%d %d]) = %d", n, a, b, got)
		}
	}
}
