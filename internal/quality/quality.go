// Package quality grades how a count got to its place in today's code. The matcher
// gives the grades, and the file format stores them.
package quality

import (
	"fmt"
	"slices"
)

// A Quality says how a count got to where it is, after GCC's profile counts.
// Better qualities are greater, so counts combine with min.
type Quality uint8

// The qualities.
const (
	Unmatched Quality = iota // it has no place in today's code
	Guessed                  // a weak match, or inferred
	Adjusted                 // moved or renamed, on structural evidence
	Precise                  // its site is unchanged
	Unchecked                // passed through, because the code cannot be seen
)

var qualityNames = []string{"unmatched", "guessed", "adjusted", "precise", "unchecked"}

func (q Quality) String() string {
	if int(q) >= len(qualityNames) {
		return fmt.Sprintf("Quality(%d)", uint8(q))
	}
	return qualityNames[q]
}

// MarshalText returns the quality's name.
func (q Quality) MarshalText() ([]byte, error) { return []byte(q.String()), nil }

// UnmarshalText reads a quality's name.
func (q *Quality) UnmarshalText(text []byte) error {
	i := slices.Index(qualityNames, string(text))
	if i < 0 {
		return fmt.Errorf("unknown quality %q: use precise, adjusted or guessed", text)
	}
	*q = Quality(i)
	return nil
}
