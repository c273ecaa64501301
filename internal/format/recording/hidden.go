package recording

import (
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// This file describes how a profile hides a measured call from the compiler, while the sample stays
// whole. It shifts the caller's start line, or for -noinline puts a prefix before the callee's name.

// WithheldShift is added to the start line of a frame whose call is withheld.
// The compiler then looks for the call far above the function, while the
// sample keeps its line. It is about 16 million. No source file has even half that many
// lines, so an offset near -WithheldShift can only be that of a withheld call.
const WithheldShift = 1 << 24

// Revealed returns an edge as it would be if it were not hidden.
func Revealed(e edges.Edge) edges.Edge {
	if isShifted(int64(-e.Offset)) {
		e.Offset += WithheldShift
	}
	e.Caller = linkname.Unbarred(e.Caller)
	e.Callee = linkname.Unbarred(e.Callee)
	return e
}

// isShifted reports whether a number of lines includes WithheldShift.
func isShifted(lines int64) bool { return WithheldShift/2 < lines && lines < WithheldShift*3/2 }

// A Reason says why a call is withheld. It is a value of [WithheldLabel]. Package bridge exports the reasons, and describes each.
type Reason string

// The reasons.
const (
	Barred      Reason = "noinline"
	LargeFrame  Reason = "frame"
	LargeCode   Reason = "size"
	CheapCaller Reason = "cheap"
	NoSplit     Reason = "nosplit"
	Guard       Reason = "guard"
	Chosen      Reason = "tuned"
)

// Reasons lists reasons with spaces between them. Unlike a slice, it can be part of the key of a map.
type Reasons string

// With returns the list with one more reason, unless that is empty.
func (list Reasons) With(r Reason) Reasons {
	return Reasons(strings.TrimSpace(string(list) + " " + string(r)))
}
