package recording

import (
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
)

// This file describes the two ways in which a profile hides a measured call from
// the compiler, while the sample stays whole.

// BarredPrefix comes before the name of a function that the profile must not
// inline, so that the compiler does not find it. The convention is datadog-pgo's.
const BarredPrefix = "DO NOT INLINE: "

// WithheldShift is added to the start line of a frame whose call is withheld.
// The compiler then looks for the call far above the function, while the
// sample keeps its line. No file is half as long.
const WithheldShift = 1 << 24

// Revealed returns an edge as it would be if it were not hidden.
func Revealed(e edges.Edge) edges.Edge {
	if isShifted(int64(-e.Offset)) {
		e.Offset += WithheldShift
	}
	e.Caller = strings.TrimPrefix(e.Caller, BarredPrefix)
	e.Callee = strings.TrimPrefix(e.Callee, BarredPrefix)
	return e
}

// isShifted reports whether a number of lines includes WithheldShift.
func isShifted(lines int64) bool { return WithheldShift/2 < lines && lines < WithheldShift*3/2 }

// A Reason says why a call is withheld. It is a value of [WithheldLabel].
type Reason string

// The reasons.
const (
	Barred     Reason = "noinline" // the user has barred the callee
	LargeFrame Reason = "frame"    // the caller's stack frame would grow too much
	LargeCode  Reason = "size"     // the caller's hot code would grow too much
	Chosen     Reason = "tuned"    // the program was measured to be faster without it
)

// A Withheld is a hot call that the compiler is kept from inlining.
type Withheld struct {
	Caller string `json:"caller"`
	Offset int    `json:"offset"`
	Callee string `json:"callee"`
	Reason Reason `json:"reason"`
	Weight int64  `json:"weight"`
}

// Edge returns the call's edge, as it is when it is not hidden.
func (w Withheld) Edge() edges.Edge {
	return edges.Edge{Caller: w.Caller, Offset: w.Offset, Callee: w.Callee}
}
