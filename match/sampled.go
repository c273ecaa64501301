package match

import (
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Sampled is a function that a profile names, with all its instantiations.
type Sampled struct {
	Name  string // link name without type arguments
	File  string
	Start int
	Calls []Call // by offset

	// Old models the code that was profiled. If it is nil, the calls are all
	// that is known.
	Old *ssacfg.Func

	// Holder names the declared function that a closure lies in, where there is
	// no Old to tell.
	Holder string

	// Settled is today's function, if it is known to be unchanged in text and
	// meaning. It needs no body.
	Settled *ssacfg.Func

	// Unchanged says that its text, the declarations that it depends on and the
	// toolchain are all as they were profiled. Its recorded names then stay.
	Unchanged bool

	// Presumed says that Old is a later version, which can make the sampled calls
	// but may have been edited.
	Presumed bool

	Mode Mode
}

// A Call is a sampled call.
type Call struct {
	Offset int
	Callee *Sampled
}

// A Mode says whether a sampled function is expected in today's code.
type Mode uint8

// The modes.
const (
	Expected Mode = iota // it is stale if it has no match
	Optional             // it passes through if it has no match, as assembly does
	Foreign              // it passes through, as another platform's code does
)

// Fits reports whether f may be the code that was profiled: whether it can
// make every sampled call at the sampled offset.
func (s *Sampled) Fits(f *ssacfg.Func) bool {
	return len(f.Lines) > 0 && !slices.ContainsFunc(s.Calls, func(c Call) bool { return !s.canCall(f, c) })
}

// Anywhere reports whether the compiler may insert a call of callee at any
// line of s, so that finding one there says nothing about the code.
func (s *Sampled) Anywhere(callee *Sampled) bool {
	return compiler.MayInsert(s.Name, callee.Name) && !compiler.IsOperation(callee.Name)
}

// canCall reports whether f can make a sampled call of s at its offset.
func (s *Sampled) canCall(f *ssacfg.Func, c Call) bool {
	name := c.Callee.Name
	l := f.Line(c.Offset)
	if l == nil {
		return compiler.Interrupts(name) || compiler.ComparesValues(name) || (f.Partial && compiler.MayInsert(s.Name, name))
	}
	key := ssacfg.KeyOf(name)
	names := func(l *ssacfg.Line) bool {
		return slices.ContainsFunc(l.Sites, func(site *ssacfg.Site) bool { return site.Key == key && site.Kind != ssacfg.Inserted })
	}
	dynamic := slices.ContainsFunc(l.Sites, func(site *ssacfg.Site) bool { return site.Key == 0 })
	if names(l) || (dynamic && !compiler.OnlyInserted(name)) {
		return true
	}
	if !f.Partial && !compiler.MayInsert(s.Name, name) && slices.ContainsFunc(f.Lines, names) {
		return false // The call has moved to another line.
	}
	for _, site := range l.Sites {
		if site.Kind != ssacfg.Static {
			continue
		}
		// Behind a declaration without a body, a call may go anywhere.
		entersRuntime := compiler.InRuntime(name) && !compiler.InRuntime(s.Name)
		throughTrampoline := trampolines[site.Key] && !compiler.MayInsert(s.Name, name)
		if entersRuntime || throughTrampoline {
			return true
		}
	}
	if c.Callee.Mode != Expected && !compiler.InRuntime(name) {
		return true
	}
	if !compiler.MayInsert(s.Name, name) {
		return false
	}
	// The model shows map, slice and select operations. If it has this one only on other lines, the code has moved.
	if f.Partial || !compiler.IsOperation(name) {
		return true
	}
	makes := func(l *ssacfg.Line) bool {
		return slices.ContainsFunc(l.Sites, func(site *ssacfg.Site) bool {
			return site.Kind == ssacfg.Inserted && compiler.Accounts(site.Callee, name)
		})
	}
	return makes(l) || !slices.ContainsFunc(f.Lines, makes)
}
