package oldcode

import (
	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// knownPackages says which packages are known as they were profiled. A function
// that is missing from one of them is known to be new.
type knownPackages struct {
	byLink  map[string]*source.Package
	sameStd bool // the standard library is the profiled one
}

// judgePackages decides which packages are known, from where their sampled
// functions were found. The old tree may be nil.
func judgePackages(q *inquiry, sources map[*match.Sampled]Source, old *oldTree) knownPackages {
	known := knownPackages{byLink: map[string]*source.Package{}, sameStd: true}
	if !q.hasSource {
		return known
	}
	doubted := map[string]bool{} // the packages with a function that is missing or has moved
	for _, f := range q.Samples.Funcs {
		if f.Mode != match.Expected || isAssembly(f) {
			continue
		}
		var p *source.Package
		if f.Old != nil {
			p, _ = q.Today.Loader.Origin(f.Old)
		}
		switch kind := sources[f].Kind; {
		case kind == FromToday && f.Settled != nil:
			known.sameStd = known.sameStd && f.Settled.Start == f.Start
		case kind == FromToday && f.Old.Start == f.Start:
			// Beside a snapshot, today's package is known to be a later one.
			if known.byLink[p.Link()] == nil && q.Snapshot == nil {
				known.byLink[p.Link()] = p
			}
		case kind == FromSnapshot && (p != nil || f.Settled != nil):
			// The function is unchanged, which says nothing about the rest of its package.
		case kind != FromToday && p != nil:
			known.byLink[p.Link()] = p
		default:
			pkg := linkname.Package(f.Name)
			doubted[pkg] = true
			if now := q.Today.Tree.Package(pkg); now != nil && now.Std {
				known.sameStd = false
			}
		}
	}
	for link, p := range known.byLink {
		// One function in doubt does not outweigh an old tree that fits as a whole.
		vouched := old != nil && !old.misfits() && old.Owns(p) && old.Package(link) == p && p != q.Today.Tree.Package(link)
		if (doubted[link] && !vouched) || (p.Std && !known.sameStd) {
			delete(known.byLink, link)
		}
	}
	return known
}

// names returns the functions of the known packages outside the standard library.
func (known knownPackages) names() []string {
	var names []string
	for _, p := range known.byLink {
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
	p := s.known.byLink[linkname.Package(name)]
	if p == nil {
		return nil
	}
	if f := p.Func(linkname.Local(name)); f != nil && !s.inquiry.Today.HasText(f) {
		return f
	}
	return nil
}

// Existed reports whether the profiled program is known to have had a function.
func (s *Side) Existed(name string) bool {
	q, pkg := s.inquiry, linkname.Package(name)
	if p := s.known.byLink[pkg]; p != nil {
		return p.Func(linkname.Local(name)) != nil
	}
	if q.Binary != nil {
		return q.Binary.Instances(name) != nil
	}
	if q.Today.Module(pkg) == "" {
		return s.known.sameStd
	}
	if s.tree != nil && !s.tree.misfits() {
		if p := s.tree.Package(pkg); p != nil && s.tree.Owns(p) {
			// The folder of today's library may have held package main.
			return p.Link() == pkg && p.Func(linkname.Local(name)) != nil
		}
	}
	return q.useSnapshot && q.Snapshot.Names.Has(name)
}
