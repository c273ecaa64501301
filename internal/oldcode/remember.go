package oldcode

import (
	"cmp"
	"maps"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/snapshot"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

const (
	// The snapshot's budget grows with the profile, of which a Location takes at
	// least 15 bytes, so that it stays under half of the file. A small profile
	// still gets room for the lines around its calls.
	snapshotBytes       = 12 << 10
	snapshotPerLocation = 8

	// maxNames bounds the names that a snapshot remembers, at about 1.5 bytes each.
	maxNames = 8000
)

// Snapshot returns the snapshot to write: the one that was read, with what has
// been found since.
func (s *Side) Snapshot() *snapshot.Snapshot {
	out := &snapshot.Snapshot{Missing: s.missing}
	if s.stored != nil {
		out.Entries, out.Names = maps.Clone(s.stored.Entries), s.stored.Names
	}
	var items []snapshot.Item
	for _, f := range s.Samples.Funcs {
		old, kind := cmp.Or(f.Old, f.Settled), s.Sources[f].Kind
		// An entry stays if it was used. It also stays if all that was found is that today's code fits.
		remembered := kind == FromSnapshot || (kind == FromToday && out.Entries[s.ids[f]] != nil)
		if old != nil && !remembered {
			items = append(items, s.snapshotItem(f, old))
		}
	}
	// The earlier names go if they were taken from code that has proved not to be the profiled one.
	corrected := s.Learned() && !s.UsesExcerpts()
	if names := s.knownNames(); (len(names) > out.Names.Len() || corrected) && len(names) <= maxNames {
		out.Names = snapshot.NewNameSet(names)
	}
	out.Add(items, max(snapshotBytes, snapshotPerLocation*len(s.Samples.Profile.Location)))
	return out
}

func (s *Side) snapshotItem(f *match.Sampled, old *ssacfg.Func) snapshot.Item {
	if f.Settled != nil && old.Parent != nil {
		// The entry must be the same whether or not the closure has been modelled.
		old = &ssacfg.Func{Name: old.Name, Start: old.Start, Scheme: old.Scheme, Parent: old.Outermost()}
	}
	it := snapshot.Item{ID: s.ids[f], Name: f.Name, Func: old, Weight: s.Samples.Weight[f]}
	it.Standard = s.code.Module(linkname.Package(old.Name)) == "" && s.code.Program().Func(old.Outermost().Name) != nil
	if s.code.Tree != nil {
		if p, sum := s.code.Loader.Origin(old); p != nil {
			it.Sum, it.Context, it.Standard = sum, p.Context(), p.Std
		}
	}
	for _, c := range f.Calls {
		it.Calls = append(it.Calls, c.Offset)
	}
	return it
}
