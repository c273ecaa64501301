package pgofile

import (
	"slices"

	"github.com/google/pprof/profile"
)

// A labelEncoder encodes the labels of samples. It puts their strings at the end of the profile's table.
type labelEncoder struct {
	strings []byte // the fields to add to the table
	next    uint64 // the index of the next string
	indexes Memo[string, uint64]

	keys  []string // scratch space
	label []byte   // likewise
}

// newLabelEncoder returns an encoder for a profile whose table has the given number of strings.
func newLabelEncoder(tableSize int) *labelEncoder {
	return &labelEncoder{next: uint64(tableSize), indexes: Memo[string, uint64]{}}
}

// append appends the labels of s to the sample's message. The text labels come first and then
// the numeric ones, both sorted by key.
func (e *labelEncoder) append(message []byte, s *profile.Sample) []byte {
	e.keys = sortedKeys(e.keys, s.Label)
	for _, key := range e.keys {
		for _, text := range s.Label[key] {
			e.label = appendNumber(e.label[:0], fieldLabelKey, e.indexOf(key))
			e.label = appendNumber(e.label, fieldLabelText, e.indexOf(text))
			message = appendBytes(message, fieldSampleLabel, e.label)
		}
	}
	e.keys = sortedKeys(e.keys, s.NumLabel)
	for _, key := range e.keys {
		units := s.NumUnit[key]
		for i, number := range s.NumLabel[key] {
			e.label = appendNumber(e.label[:0], fieldLabelKey, e.indexOf(key))
			e.label = appendNumber(e.label, fieldLabelNumber, uint64(number))
			if i < len(units) {
				e.label = appendNumber(e.label, fieldLabelUnit, e.indexOf(units[i]))
			}
			message = appendBytes(message, fieldSampleLabel, e.label)
		}
	}
	return message
}

// indexOf returns an index of a string in the table. The format lets a table have a string
// twice, so one that the memo has forgotten is added again.
func (e *labelEncoder) indexOf(text string) uint64 {
	if text == "" {
		return 0 // Every table starts with it.
	}
	index, known := e.indexes[text]
	if !known {
		index = e.next
		e.next++
		e.indexes.Remember(text, index)
		e.strings = appendBytes(e.strings, fieldString, []byte(text))
	}
	return index
}

// sortedKeys returns the keys of some labels in order. It overwrites space to hold them.
func sortedKeys[V string | int64](space []string, labels map[string][]V) []string {
	keys := space[:0]
	for key := range labels {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}
