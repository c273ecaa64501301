// Package count does arithmetic on sample counts without overflowing, losing
// weight or rounding a count away.
//
// Counts are never negative; a negative argument is a bug and panics.
package count

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"slices"
)

// Add returns a+b, or [math.MaxInt64] if that is less.
func Add(a, b int64) int64 {
	if a < 0 || b < 0 {
		panic("count.Add: negative count")
	}
	return a + min(b, math.MaxInt64-a)
}

// Scale returns n*num/den, rounded to the nearest and at most [math.MaxInt64].
// The result is zero only if n or num is. The divisor den must be positive.
func Scale(n, num, den int64) int64 {
	if n < 0 || num < 0 || den <= 0 {
		panic("count.Scale: negative count or zero divisor")
	}
	if n == 0 || num == 0 {
		return 0
	}
	hi, lo := bits.Mul64(uint64(n), uint64(num))
	lo, carry := bits.Add64(lo, uint64(den/2), 0)
	hi += carry
	if hi >= uint64(den) {
		return math.MaxInt64
	}
	q, _ := bits.Div64(hi, lo, uint64(den))
	return int64(min(max(q, 1), math.MaxInt64))
}

// Split divides n in proportion to shares, or evenly if they are all zero. The
// parts add up to n, and each is its exact value rounded up or down: the largest
// remainders round up, and among equals the earliest. So a part can be zero
// though its share is not. With no shares Split returns nil.
func Split(n int64, shares []int64) []int64 {
	if len(shares) == 0 {
		return nil
	}
	if n < 0 || slices.Min(shares) < 0 {
		panic("count.Split: negative count")
	}
	if slices.Max(shares) == 0 {
		shares = slices.Repeat([]int64{1}, len(shares))
	}
	var total, x big.Int // the shares alone can add up to more than 64 bits
	for _, share := range shares {
		total.Add(&total, x.SetInt64(share))
	}
	parts, order := make([]int64, len(shares)), make([]int, len(shares))
	remainders := make([]big.Int, len(shares))
	whole, left := big.NewInt(n), n
	for i, share := range shares {
		x.Mul(whole, x.SetInt64(share)).QuoRem(&x, &total, &remainders[i])
		parts[i], order[i] = x.Int64(), i
		left -= parts[i]
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(remainders[j].Cmp(&remainders[i]), i-j) })
	for _, i := range order[:left] {
		parts[i]++
	}
	return parts
}
