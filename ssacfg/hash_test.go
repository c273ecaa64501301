package ssacfg

import (
	"encoding/binary"
	"hash/fnv"
	"testing"
)

// addWithFNV is [Hash.Add] by way of package hash/fnv, which takes up a running hash only in its marshalled form.
func addWithFNV(tb testing.TB, h Hash, s string) Hash {
	state := fnv.New32a()
	marshalled := binary.BigEndian.AppendUint32([]byte("fnv\x02"), uint32(h)^fnvBasis)
	if err := state.(interface{ UnmarshalBinary([]byte) error }).UnmarshalBinary(marshalled); err != nil {
		tb.Fatal(err)
	}
	state.Write([]byte(s))
	return Hash(state.Sum32()).finish()
}

// words are of the kind that the instructions of a block give.
var words = []string{"FieldAddr", "count", "UnOp", "*", "BinOp", "+", "1", "Store"}

func TestHashIsFNV(t *testing.T) {
	var got, want Hash
	for _, word := range words {
		got, want = got.Add(word), addWithFNV(t, want, word)
		if got != want {
			t.Fatalf("after %q the hash is %x, want %x", word, got, want)
		}
	}
}

func BenchmarkHash(b *testing.B) {
	var h Hash
	b.Run("inline", func(b *testing.B) {
		for b.Loop() {
			for _, word := range words {
				h = h.Add(word)
			}
		}
	})
	b.Run("fnv", func(b *testing.B) {
		for b.Loop() {
			for _, word := range words {
				h = addWithFNV(b, h, word)
			}
		}
	})
}
