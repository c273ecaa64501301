package oldcode

import (
	"maps"

	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file finds the packages of which the profiled version is at hand in full. A function
// that is missing from such a known package is new, and so may be another's new name.

// findKnownPackages decides which packages are known, from where their sampled functions were found.
func (s *Side) findKnownPackages() {
	s.known, s.knownStd = map[string]*source.Package{}, true
	if s.code.Tree == nil {
		return
	}
	doubted := map[string]bool{} // the packages with a function that is missing or has moved
	for _, f := range s.Samples.Funcs {
		if !isExpected(f) {
			continue
		}
		var p *source.Package
		if f.Old != nil {
			p, _ = s.code.Loader.Origin(f.Old)
		}
		switch kind := s.Sources[f].Kind; {
		case kind == FromToday && f.Settled != nil:
			s.knownStd = s.knownStd && f.Settled.Start == f.Start
		case kind == FromToday && f.Old.Start == f.Start:
			// Today's package passes for the profiled one in a first refresh. If there is a
			// snapshot, the profile has been refreshed before, and the package may have gained functions since.
			if s.known[p.Link()] == nil && s.stored == nil {
				s.known[p.Link()] = p
			}
		case kind == FromSnapshot && (p != nil || f.Settled != nil):
			// The function is unchanged, which says nothing about the rest of its package.
		case kind != FromToday && p != nil:
			s.known[p.Link()] = p
		default:
			pkg := linkname.Package(f.Name)
			doubted[pkg] = true
			if now := s.todaysPackage(pkg); now != nil && now.Std {
				s.knownStd = false
			}
		}
	}
	maps.DeleteFunc(s.known, func(link string, p *source.Package) bool {
		// One function in doubt does not outweigh an old tree that fits as a whole.
		return (doubted[link] && (s.inFittingTree(link) != p || p == s.todaysPackage(link))) || (p.Std && !s.knownStd)
	})
}

// inFittingTree returns the old tree's own version of a package. It returns nil if there is none, or the tree is not the profiled one.
func (s *Side) inFittingTree(pkg string) *source.Package {
	if s.tree != nil && !s.tree.misfits() {
		if p := s.tree.Package(pkg); p != nil && s.tree.Owns(p) {
			return p
		}
	}
	return nil
}

// knownNames returns the functions of the known packages outside the standard library.
func (s *Side) knownNames() []string {
	var names []string
	for _, p := range s.known {
		if !p.Std {
			for _, f := range p.Funcs {
				names = append(names, f.Name)
			}
		}
	}
	return names
}

// Edited returns a function of a known package as it was profiled, if it has other text today. It may have no body yet.
func (s *Side) Edited(name string) *ssacfg.Func {
	p := s.known[linkname.Package(name)]
	if p == nil {
		return nil
	}
	if f := p.Func(linkname.Local(name)); f != nil && !s.code.HasText(f) {
		return f
	}
	return nil
}

// Existed reports whether the profiled program is known to have had a function.
func (s *Side) Existed(name string) bool {
	pkg := linkname.Package(name)
	if p := s.known[pkg]; p != nil {
		return p.Func(linkname.Local(name)) != nil
	}
	if s.binary != nil {
		return s.binary.Instances(name) != nil
	}
	if s.code.Module(pkg) == "" {
		return s.knownStd
	}
	if p := s.inFittingTree(pkg); p != nil {
		// The folder of today's library may have held package main.
		return p.Link() == pkg && p.Func(linkname.Local(name)) != nil
	}
	return s.usesSnapshot() && s.stored.Names.Has(name)
}
