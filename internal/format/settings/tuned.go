package settings

import (
	"encoding/binary"
	"slices"
)

// A Choice says what is inlined into one function, whatever the other settings say.
type Choice string

// The choices. Package bridge exports them, and describes each.
const (
	Usual   Choice = "usual" // never stored
	Full    Choice = "full"
	Limited Choice = "limited"
	Flat    Choice = "flat"
	None    Choice = "none"
)

// Choices lists all the choices.
var Choices = []Choice{Usual, Full, Limited, Flat, None}

// Tuned is what a profile remembers of a function that has a choice.
type Tuned struct {
	Followed

	// Lines describes the function as it was when the choice was made. It is empty
	// if its source has not been seen.
	Lines Sketch `json:"lines,omitempty"`

	// Changed says that the function has changed much since. It is set if Gone is.
	Changed bool `json:"changed,omitempty"`
	Gone    bool `json:"gone,omitempty"`
}

// A Sketch is a sample of a function's lines: the smallest of their 16-bit hashes,
// in order and big-endian. Two sketches tell how much two versions have in common
// (Broder, "On the resemblance and containment of documents", 1997).
type Sketch []byte

// sketchSize is the most hashes in a sketch. It gives a resemblance to within about 0.06.
const sketchSize = 64

// NewSketch returns the sketch of the lines with the given hashes.
func NewSketch(hashes []uint16) Sketch {
	var s Sketch
	for _, h := range smallest(hashes) {
		s = binary.BigEndian.AppendUint16(s, h)
	}
	return s
}

func smallest(hashes []uint16) []uint16 {
	distinct := slices.Compact(slices.Sorted(slices.Values(hashes)))
	return distinct[:min(len(distinct), sketchSize)]
}

func (s Sketch) hashes() []uint16 {
	var hashes []uint16
	for ; len(s) >= 2; s = s[2:] {
		hashes = append(hashes, binary.BigEndian.Uint16(s))
	}
	return hashes
}

// Resemblance estimates the share of the lines of either version that both have.
func (s Sketch) Resemblance(other Sketch) float64 {
	own, others := s.hashes(), other.hashes()
	either := smallest(slices.Concat(own, others))
	both := 0
	for _, h := range either {
		if slices.Contains(own, h) && slices.Contains(others, h) {
			both++
		}
	}
	return float64(both) / float64(max(1, len(either)))
}
