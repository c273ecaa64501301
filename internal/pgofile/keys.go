package pgofile

import (
	"encoding/binary"
	"reflect"
	"unsafe"

	"github.com/google/pprof/profile"
)

// This file has the means to work once on what many samples share.

// Labels identifies the maps that hold the labels of a sample. Samples with the same Labels have
// the same labels, so what follows from those need be worked out only once.
type Labels struct{ text, numbers, units unsafe.Pointer }

// LabelsOf returns the identity of the labels of s.
func LabelsOf(s *profile.Sample) Labels {
	return Labels{
		text:    reflect.ValueOf(s.Label).UnsafePointer(),
		numbers: reflect.ValueOf(s.NumLabel).UnsafePointer(),
		units:   reflect.ValueOf(s.NumUnit).UnsafePointer(),
	}
}

// AppendStackKey appends bytes that tell the stack of s from all the others of its profile.
func AppendStackKey(key []byte, s *profile.Sample) []byte {
	for _, loc := range s.Location {
		key = binary.AppendUvarint(key, loc.ID)
	}
	return key
}

// A Memo remembers what has been worked out for the pieces that samples share. Where each
// sample has a piece of its own, remembering all would cost more than it saves.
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
