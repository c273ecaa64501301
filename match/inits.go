package match

import (
	"path"
	"slices"
	"strconv"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// An init function's name is only its number in the package. Many of them do no more
// than register a closure, so they differ only in their closures.

// renumbering is the name by which the evaluation command leaves out what this file does.
const renumbering = "renumbered-init"

// initsBeside returns today's init functions in the package and the file of an old one.
func (m *pairer) initsBeside(n *node) (inits []*ssacfg.Func) {
	prefix := linkname.Escape(linkname.Package(n.name)) + ".init."
	for number := range maxListed {
		f := m.today.Func(prefix + strconv.Itoa(number))
		if f == nil {
			break
		}
		if path.Base(f.File) == path.Base(n.old.File) {
			inits = append(inits, f)
		}
	}
	return inits
}

// matchUnchangedInits follows the init functions that have another number and are otherwise unchanged.
func (m *pairer) matchUnchangedInits() {
	for _, n := range m.all {
		if !n.pending() || n.parent != nil || n.old.Text == 0 || !compiler.IsNumberedInit(n.name) || off(renumbering) {
			continue
		}
		inits := m.initsBeside(n)
		same := slices.DeleteFunc(inits, func(f *ssacfg.Func) bool { return m.claimed[f] != nil || !unchangedThroughout(n.old, m.body(f)) })
		if len(same) == 1 && same[0].Name != n.name {
			m.accept(n, identical(same[0]), Position, Adjusted)
		}
	}
}

// unchangedThroughout reports whether a function and all its closures are unchanged.
func unchangedThroughout(old, f *ssacfg.Func) bool {
	return unchanged(old, f) && slices.EqualFunc(old.Closures, f.Closures, unchangedThroughout)
}

// inUnknownInit reports whether n is a closure of an init function of which only the number is known.
func inUnknownInit(n *node) bool {
	outer := n.outermost()
	return outer != n && outer.old.Scheme == "" && !outer.settled && compiler.IsNumberedInit(outer.name) && !off(renumbering)
}

// inLikeInit reports whether inUnknownInit holds for n, and f lies in an init function of the same file.
func inLikeInit(n *node, f *ssacfg.Func) bool {
	outer := f.Outermost()
	return inUnknownInit(n) && compiler.IsNumberedInit(outer.Name) && samePackage(n.old, outer) && path.Base(n.old.File) == path.Base(outer.File)
}

// closuresOfLikeInits returns the closures for which inLikeInit holds, if they are few.
func (m *pairer) closuresOfLikeInits(n *node) (closures []*ssacfg.Func) {
	if !inUnknownInit(n) {
		return nil
	}
	for _, f := range m.initsBeside(n.outermost()) {
		closures = append(closures, m.closuresOf(f).byStart...)
	}
	return few(closures)
}
