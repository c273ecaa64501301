package match

import (
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// matchNames pairs the declared functions that kept their names. A closure's
// name is only a number, and says nothing.
func (m *matcher) matchNames() {
	for _, n := range m.all {
		if !n.pending() || n.parent != nil {
			continue
		}
		f := m.today.Func(n.name)
		if f == nil && linkname.Package(n.name) == m.Main {
			f = m.today.Func("main." + linkname.Local(n.name))
		}
		if f == nil {
			f = m.today.Func(n.old.Name) // it was recorded under a linked name
		}
		if f != nil && f.Parent == nil {
			m.accept(n, namesake(f), SameName, Precise)
		}
	}
}

// lookup returns today's function or closure with the given name, or nil.
func (m *matcher) lookup(name string) *ssacfg.Func {
	if f := m.today.Func(name); f != nil {
		return f
	}
	n := linkname.Parse(name)
	for _, local := range n.Enclosing() {
		if outer := m.today.Func(linkname.Escape(n.Package) + "." + local); outer != nil {
			m.Model([]*ssacfg.Func{outer})
			for f := range outer.All() {
				if f.Name == name {
					return f
				}
			}
		}
	}
	return nil
}

// namesake returns f as a candidate that its name alone decides.
func namesake(f *ssacfg.Func) Candidate {
	return Candidate{Func: f, Score: 1, Body: -1, Name: 1, Graph: -1}
}
