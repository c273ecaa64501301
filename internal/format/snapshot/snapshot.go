// Package snapshot stores, in a few bytes a line, what the matcher needs to
// know of the code that was profiled. It holds hashes and the names of
// functions, and no source text. docs/format.md gives the layout.
package snapshot

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Snapshot describes the profiled code.
type Snapshot struct {
	Missing Missing

	Entries map[ID]*Entry
	Names   NameSet
}

// Missing is the set of evidence that could not be had when a snapshot was made.
// While it is not empty, entries may describe later code that merely fits the
// samples, and it is worth looking for the profiled code again.
type Missing uint8

// The kinds of missing evidence. Their values are part of the format.
const (
	MissingSource  Missing = 1 << iota // an old version of a dependency; in format version 1, anything
	MissingHistory                     // the project's own old source, as git history has it

	allMissing = MissingSource | MissingHistory
)

// An ID identifies a sampled function by its recorded name and start line.
type ID uint32

// IDOf returns the ID of a sampled function.
func IDOf(name string, start int) ID { return ID(ssacfg.Hash(0).Add(name).Mix(uint32(start))) }

// An Entry describes one sampled function.
type Entry struct {
	// Sum hashes the exact text of its declaration, and Context the
	// declarations that this depends on. Context is 0 if unknown.
	Sum, Context ssacfg.Hash

	// Func is an excerpt, with the functions around it as its parents. It may
	// have no lines. Its Name is empty if it is the recorded one, and its File always is.
	Func *ssacfg.Func
}

// A NameSet answers whether the profiled program had a function of some name.
// It is wrong for about one name in 256 that the program did not have.
type NameSet struct{ sorted []uint32 }

// The names are hashed into slotsPerName times as many slots, so another name hits a used slot once in 256 times.
const slotsPerName = 256

// NewNameSet returns the set of the given distinct names.
func NewNameSet(names []string) NameSet {
	s := NameSet{make([]uint32, len(names))}
	for i, name := range names {
		s.sorted[i] = s.slot(name)
	}
	slices.Sort(s.sorted)
	return s
}

func (s NameSet) slot(name string) uint32 {
	return uint32(uint64(ssacfg.Hash(0).Add(name)) % (uint64(len(s.sorted)) * slotsPerName))
}

// Len returns the number of names.
func (s NameSet) Len() int { return len(s.sorted) }

// Has reports whether name is in the set.
func (s NameSet) Has(name string) bool {
	if len(s.sorted) == 0 {
		return false
	}
	_, ok := slices.BinarySearch(s.sorted, s.slot(name))
	return ok
}
