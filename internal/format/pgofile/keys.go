package pgofile

import (
	"encoding/binary"
	"reflect"
	"unsafe"

	"github.com/google/pprof/profile"
)

// Many samples have the same stack, or no labels. This file has the keys and the cache
// with which a result is worked out once for all of them.

// Labels identifies the maps that hold the labels of a sample. Samples with the same Labels have
// the same labels, but samples with equal labels in different maps have different Labels.
type Labels struct{ text, numbers, units unsafe.Pointer }

// LabelsOf returns the identity of the labels of s.
func LabelsOf(s *profile.Sample) Labels {
	return Labels{
		text:    reflect.ValueOf(s.Label).UnsafePointer(),
		numbers: reflect.ValueOf(s.NumLabel).UnsafePointer(),
		units:   reflect.ValueOf(s.NumUnit).UnsafePointer(),
	}
}

// AppendStackKey appends bytes that tell the stack of s from all the others of its profile,
// whose locations must have distinct IDs. They have no terminator, so they must end the key.
func AppendStackKey(key []byte, s *profile.Sample) []byte {
	for _, loc := range s.Location {
		key = binary.AppendUvarint(key, loc.ID)
	}
	return key
}

// A Memo is a cache of bounded size, for results that many samples share. The bound matters
// where each sample has a key of its own, since the map would then cost more than it saves.
type Memo[K comparable, V any] map[K]V

// memoSize is far more than the distinct stacks of an ordinary profile.
const memoSize = 1 << 16

// Remember adds an entry. A full memo first forgets all the others.
func (m Memo[K, V]) Remember(key K, value V) {
	if len(m) >= memoSize {
		clear(m)
	}
	m[key] = value
}
