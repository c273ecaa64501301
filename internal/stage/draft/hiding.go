package draft

import (
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

// A hiding says which calls are hidden from the compiler. The zero value hides none.
type hiding struct {
	barred map[string]bool // by name without type arguments
	sites  map[edges.Site]recording.Reason
}

func (d Draft) hiding() hiding { return hiding{d.Carried.Bars.Today, d.Withheld} }

// reason says why a written edge is hidden, or returns "".
func (h hiding) reason(written edges.Edge) recording.Reason {
	if strings.HasPrefix(written.Callee, linkname.BarredPrefix) {
		return recording.Barred
	}
	return h.sites[recording.Revealed(written).Site()]
}

// name returns the name under which a function is written.
func (h hiding) name(function string) string {
	if len(h.barred) > 0 && h.barred[linkname.Key(function)] {
		return linkname.BarredPrefix + function
	}
	return function
}

// apply returns a measured edge as the compiler reads it.
func (h hiding) apply(e edges.Edge) edges.Edge {
	if h.sites[e.Site()] != "" {
		e.Offset -= recording.WithheldShift
	}
	e.Caller, e.Callee = h.name(e.Caller), h.name(e.Callee)
	return e
}
