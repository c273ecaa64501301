package ssacfg

import "github.com/pgorefresh/pgorefresh/internal/compiler/linkname"

// A Hash is a running 32-bit FNV-1a hash, whose zero value is the hash of
// nothing. Hashes are stored in profiles: a change to what is hashed, or how,
// needs a new [Scheme].
type Hash uint32

// The package hash/fnv gives the same function, but only behind an interface
// that allocates, and hashing every instruction is the hot loop of a refresh.
const (
	fnvBasis = 2166136261
	fnvPrime = 16777619
)

// Add returns h extended by s.
func (h Hash) Add(s string) Hash {
	h ^= fnvBasis
	for i := range len(s) {
		h = (h ^ Hash(s[i])) * fnvPrime
	}
	return h.finish()
}

// Mix returns h extended by n.
func (h Hash) Mix(n uint32) Hash {
	h ^= fnvBasis
	for range 4 {
		h = (h ^ Hash(n&0xff)) * fnvPrime
		n >>= 8
	}
	return h.finish()
}

// finish folds the high bits down, since excerpts keep only the low ones.
func (h Hash) finish() Hash { return h ^ h>>15 }

// A Key identifies a callee by its bare name, ignoring its package, receiver,
// case and underscores. It is 0 only for a call that names no callee.
type Key uint16

// KeyOf returns the key of a link name or a bare method name.
func KeyOf(callee string) Key {
	if callee == "" {
		return 0
	}
	return max(1, Key(Hash(0).Add(linkname.Fold(linkname.Bare(callee)))))
}
