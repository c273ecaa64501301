package oldside

import (
	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
)

// judgePackages decides which packages are known as they were profiled, so
// that a function missing from one is known to be new.
func (f *finder) judgePackages() {
	f.stdIntact = true
	if f.Today.Tree == nil {
		return
	}
	doubted := map[string]bool{}
	for _, s := range f.rec.Funcs {
		if s.Mode != match.Expected {
			continue
		}
		link, kind := linkname.Package(s.Name), f.Sources[s].Kind
		var p *source.Package
		if s.Old != nil {
			p, _ = f.Today.Loader.Origin(s.Old)
		}
		switch {
		case kind == Unchanged && s.Settled != nil:
			f.stdIntact = f.stdIntact && s.Settled.Start == s.Start
		case p != nil && kind != Unchanged && kind != Snapshot:
			f.trusted[p.Link()] = p
		case kind == Unchanged && s.Old.Start == s.Start:
			if f.trusted[p.Link()] == nil && f.Snapshot == nil {
				f.trusted[p.Link()] = p
			}
		case kind == Snapshot && (p != nil || s.Settled != nil):
		default:
			doubted[link] = true
			if now := f.Today.Tree.Package(link); now != nil && now.Std {
				f.stdIntact = false
			}
		}
	}
	for link, p := range f.trusted {
		owned := f.old != nil && f.old.Owns(p) && f.old.Package(link) == p
		if doubted[link] && (!owned || f.oldMisfits || p == f.Today.Tree.Package(link)) || p.Std && !f.stdIntact {
			delete(f.trusted, link)
		}
	}
}

// Existed reports whether the profiled program is known to have had a function.
func (s *Side) Existed(name string) bool {
	f, link := s.f, linkname.Package(name)
	if p := f.trusted[link]; p != nil {
		return p.Func(linkname.Local(name)) != nil
	}
	if f.Binary != nil {
		return f.Binary.Instances(name) != nil
	}
	if f.Today.Module(link) == "" {
		return f.stdIntact
	}
	if f.old != nil && !f.oldMisfits {
		if p := f.old.Package(link); p != nil && f.old.Owns(p) {
			return p.Func(linkname.Local(name)) != nil
		}
	}
	return f.Snapshot != nil && f.Old != None && f.Snapshot.Names.Has(name)
}
