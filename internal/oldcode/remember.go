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
	q := s.inquiry
	out := &snapshot.Snapshot{Missing: s.missing}
	if q.Snapshot != nil {
		out.Entries, out.Names = maps.Clone(q.Snapshot.Entries), q.Snapshot.Names
	}
	var items []snapshot.Item
	for _, f := range q.Samples.Funcs {
		old, kind := cmp.Or(f.Old, f.Settled), s.Sources[f].Kind
		// That today's code fits is weaker evidence than any entry.
		remembered := kind == FromSnapshot || (kind == FromToday && out.Entries[q.ids[f]] != nil)
		if old != nil && !remembered {
			items = append(items, snapshotItem(q, f, old))
		}
	}
	// The earlier names go if they were taken from code that has proved not to be the profiled one.
	corrected := s.Learned() && !s.UsesExcerpts()
	if names := s.known.names(); (len(names) > out.Names.Len() || corrected) && len(names) <= maxNames {
		out.Names = snapshot.NewNameSet(names)
	}
	out.Add(items, max(snapshotBytes, snapshotPerLocation*len(q.Samples.Profile.Location)))
	return out
}

func snapshotItem(q *inquiry, f *match.Sampled, old *ssacfg.Func) snapshot.Item {
	if f.Settled != nil && old.Parent != nil {
		// The entry must be the same whether or not the closure has been modelled.
		old = &ssacfg.Func{Name: old.Name, Start: old.Start, Scheme: old.Scheme, Parent: old.Outermost()}
	}
	it := snapshot.Item{ID: q.ids[f], Name: f.Name, Func: old, Weight: q.Samples.Weight[f]}
	it.Standard = q.Today.Module(linkname.Package(old.Name)) == "" && q.Today.Program().Func(old.Outermost().Name) != nil
	if q.hasSource {
		if p, sum := q.Today.Loader.Origin(old); p != nil {
			it.Sum, it.Context, it.Standard = sum, p.Context(), p.Std
		}
	}
	for _, c := range f.Calls {
		it.Calls = append(it.Calls, c.Offset)
	}
	return it
}
