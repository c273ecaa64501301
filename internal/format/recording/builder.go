package recording

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

// A Builder makes a profile in which equal mappings, functions and locations
// are one, numbered in the order of their first use. Unlike profile.Merge it
// never changes an address, on which the compiler's edges depend.
type Builder struct {
	Profile *profile.Profile

	functions map[functionKey]*profile.Function
	locations map[string]*profile.Location
	samples   map[string]*profile.Sample              // only those added by merge
	mappings  map[*profile.Mapping]*profile.Mapping   // from another profile's to the builder's own
	copies    map[*profile.Location]*profile.Location // likewise; see copyStack
	key       []byte                                  // scratch space for the keys of the maps
}

// A Function is a function as a profile names it.
type Function struct {
	Name, File string
	Start      int64
}

type functionKey struct {
	Function
	systemName string
}

// NewBuilder starts a profile with the sample types and the header of like.
func NewBuilder(like *profile.Profile) *Builder {
	return &Builder{
		Profile:   pgofile.Header(like),
		functions: map[functionKey]*profile.Function{},
		locations: map[string]*profile.Location{},
		samples:   map[string]*profile.Sample{},
		mappings:  map[*profile.Mapping]*profile.Mapping{},
		copies:    map[*profile.Location]*profile.Location{},
	}
}

// Include adds the comments and the mappings of p, even those that no location uses.
func (b *Builder) Include(p *profile.Profile) {
	b.IncludeComments(p)
	for _, m := range p.Mapping {
		b.mapping(m)
	}
}

// IncludeComments adds the comments of p that no refresh wrote, each once.
func (b *Builder) IncludeComments(p *profile.Profile) {
	for _, comment := range p.Comments {
		if !isAnnotation(comment) && !slices.Contains(b.Profile.Comments, comment) {
			b.Profile.Comments = append(b.Profile.Comments, comment)
		}
	}
}

// mapping returns the builder's copy of another profile's mapping, or nil for nil.
func (b *Builder) mapping(m *profile.Mapping) *profile.Mapping {
	if m == nil || b.mappings[m] != nil {
		return b.mappings[m]
	}
	i := slices.IndexFunc(b.Profile.Mapping, func(own *profile.Mapping) bool {
		return own.Start == m.Start && own.Limit == m.Limit && own.Offset == m.Offset && own.File == m.File && own.BuildID == m.BuildID
	})
	if i < 0 {
		i = len(b.Profile.Mapping)
		own := *m
		own.ID = uint64(i + 1)
		b.Profile.Mapping = append(b.Profile.Mapping, &own)
	}
	b.mappings[m] = b.Profile.Mapping[i]
	return b.mappings[m]
}

// Function returns the builder's function f, which was recorded as origin.
func (b *Builder) Function(f Function, origin Origin) *profile.Function {
	key := functionKey{f, origin.encode(f)}
	fn := b.functions[key]
	if fn == nil {
		fn = &profile.Function{ID: uint64(len(b.Profile.Function) + 1), Name: f.Name, SystemName: key.systemName, Filename: f.File, StartLine: f.Start}
		b.functions[key] = fn
		b.Profile.Function = append(b.Profile.Function, fn)
	}
	return fn
}

// Unchanged returns the builder's function f, which is as it was recorded.
func (b *Builder) Unchanged(f Function) *profile.Function {
	return b.Function(f, Origin{Function: f})
}

// Location returns the builder's location with a copy of lines, whose functions
// must be the builder's. The mapping may be any profile's, or nil.
func (b *Builder) Location(m *profile.Mapping, address uint64, lines []profile.Line) *profile.Location {
	m = b.mapping(m)
	b.key = binary.AppendUvarint(b.key[:0], address)
	for _, l := range lines {
		b.key = binary.AppendUvarint(b.key, l.Function.ID)
		b.key = binary.AppendVarint(b.key, l.Line)
		b.key = binary.AppendVarint(b.key, l.Column)
	}
	if m != nil {
		b.key = binary.AppendUvarint(b.key, m.ID)
		// Without this, pprof looks the lines up again in whatever executable it finds.
		m.HasFunctions = m.HasFunctions || len(lines) > 0
	}
	loc := b.locations[string(b.key)]
	if loc == nil {
		loc = &profile.Location{ID: uint64(len(b.Profile.Location) + 1), Mapping: m, Address: address, Line: slices.Clone(lines)}
		b.locations[string(b.key)] = loc
		b.Profile.Location = append(b.Profile.Location, loc)
	}
	return loc
}

// copyStack returns the builder's copies of another profile's locations. It calls convert once for each location.
func (b *Builder) copyStack(locations []*profile.Location, convert func(*Builder, *profile.Location) *profile.Location) []*profile.Location {
	stack := make([]*profile.Location, len(locations))
	for i, loc := range locations {
		if stack[i] = b.copies[loc]; stack[i] == nil {
			stack[i] = convert(b, loc)
			b.copies[loc] = stack[i]
		}
	}
	return stack
}

// copyLocation returns the builder's copy of another profile's location, whose
// frames count as recorded.
func (b *Builder) copyLocation(loc *profile.Location) *profile.Location {
	lines := make([]profile.Line, len(loc.Line))
	for i, l := range loc.Line {
		f := Function{Name: LinkName(l.Function), File: l.Function.Filename, Start: l.Function.StartLine}
		if isShifted(f.Start - l.Line) {
			f.Start -= WithheldShift
		}
		lines[i] = profile.Line{Function: b.Unchanged(f), Line: l.Line}
	}
	return b.Location(loc.Mapping, loc.Address, lines)
}

// Add appends a sample, whose locations must be the builder's.
func (b *Builder) Add(s *profile.Sample) { b.Profile.Sample = append(b.Profile.Sample, s) }

// Merge adds the values of s to a sample that was merged before with the same
// locations and labels. If there is none, it appends s, with a copy of its values.
func (b *Builder) Merge(s *profile.Sample) { b.merge(s, 0) }

// merge is like Merge, but keeps the samples of different parts apart. It
// reports whether it appended s.
func (b *Builder) merge(s *profile.Sample, part int) (appended bool) {
	b.key = binary.AppendUvarint(b.key[:0], uint64(part))
	if len(s.Label)+len(s.NumLabel) > 0 {
		b.key = fmt.Appendf(b.key, "%q%v%q", s.Label, s.NumLabel, s.NumUnit) // Package fmt sorts maps.
	}
	b.key = pgofile.AppendStackKey(append(b.key, 0), s)
	if same := b.samples[string(b.key)]; same != nil {
		for i, v := range s.Value {
			same.Value[i] = count.Add(same.Value[i], v)
		}
		return false
	}
	s.Value = slices.Clone(s.Value)
	b.samples[string(b.key)] = s
	b.Add(s)
	return true
}
