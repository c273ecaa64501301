package oldside

import (
	"cmp"
	"maps"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording/snapshot"
)

// maxNames bounds the names that a snapshot remembers, at about 1.5 bytes each.
const maxNames = 8000

// Remember returns the snapshot to write: the one that was read, with what
// has been found since, in about budget bytes.
func (s *Side) Remember(budget int) *snapshot.Snapshot {
	f := s.f
	out := &snapshot.Snapshot{Incomplete: f.incomplete || f.Old == None && f.Snapshot == nil && f.wentWithout()}
	if f.Snapshot != nil {
		out.Entries, out.Names = maps.Clone(f.Snapshot.Entries), f.Snapshot.Names
		out.Incomplete = f.Snapshot.Incomplete && (f.incomplete || f.Old == None)
	}
	var items []snapshot.Item
	for _, fn := range f.rec.Funcs {
		kind := f.Sources[fn].Kind
		old := cmp.Or(fn.Old, fn.Settled)
		if old == nil || kind == Snapshot || kind == Unchanged && out.Entries[f.ids[fn]] != nil {
			continue
		}
		it := snapshot.Item{ID: f.ids[fn], Name: fn.Name, Func: old, Weight: f.rec.Weight[fn]}
		it.Standard = f.Today.Module(linkname.Package(old.Name)) == "" && f.Today.Program().Func(old.Outermost().Name) != nil
		if f.Today.Tree != nil {
			if p, sum := f.Today.Loader.Origin(old); p != nil {
				it.Sum, it.Context, it.Standard = sum, p.Context(), p.Std
			}
		}
		for _, c := range fn.Calls {
			it.Calls = append(it.Calls, c.Offset)
		}
		items = append(items, it)
	}
	if names := f.oldNames(); len(names) > out.Names.Len() && len(names) <= maxNames {
		out.Names = snapshot.NewNameSet(names)
	}
	out.Add(items, budget)
	return out
}

func (f *finder) oldNames() (names []string) {
	for _, p := range f.trusted {
		if !p.Std {
			for _, fn := range p.Funcs {
				names = append(names, fn.Name)
			}
		}
	}
	return names
}

// wentWithout reports whether a search might have found the old code of some
// function. It would not for the toolchain's, which no history or module has.
func (f *finder) wentWithout() bool {
	for s, from := range f.Sources {
		if from.Kind != Profile {
			continue
		}
		if f.Today.Tree == nil {
			return true
		}
		p := f.Today.Tree.Package(linkname.Package(s.Name))
		if p == nil && !f.Today.Tree.Main.Std || p != nil && !p.Std {
			return true
		}
	}
	return false
}
