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
	mappings  map[*profile.Mapping]*profile.Mapping // from another profile's to the builder's own
	samples   map[string]*profile.Sample            // only those added by merge
	key       []byte                                // scratch space for the keys of the maps

	// These give each distinct set of labels a number: by the identity of its maps,
	// which is quick, and failing that by its text.
	labelMaps  pgofile.Memo[pgofile.Labels, uint64]
	labelTexts map[string]uint64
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
	p := &profile.Profile{
		DefaultSampleType: like.DefaultSampleType,
		Period:            like.Period,
		TimeNanos:         like.TimeNanos,
		DurationNanos:     like.DurationNanos,
		DropFrames:        like.DropFrames,
		KeepFrames:        like.KeepFrames,
		DocURL:            like.DocURL,
	}
	// Encoding a profile writes to its value types, so they cannot be shared.
	for _, t := range like.SampleType {
		p.SampleType = append(p.SampleType, &profile.ValueType{Type: t.Type, Unit: t.Unit})
	}
	if t := like.PeriodType; t != nil {
		p.PeriodType = &profile.ValueType{Type: t.Type, Unit: t.Unit}
	}
	return &Builder{
		Profile:   p,
		functions: map[functionKey]*profile.Function{},
		locations: map[string]*profile.Location{},
		mappings:  map[*profile.Mapping]*profile.Mapping{},
		samples:   map[string]*profile.Sample{},

		labelMaps:  pgofile.Memo[pgofile.Labels, uint64]{},
		labelTexts: map[string]uint64{},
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
	b.key = binary.AppendUvarint(b.key, b.labelsNumber(s))
	b.key = pgofile.AppendStackKey(b.key, s)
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

// labelsNumber returns a number that is the same for the samples with equal labels.
func (b *Builder) labelsNumber(s *profile.Sample) uint64 {
	number, known := b.labelMaps[pgofile.LabelsOf(s)]
	if known {
		return number
	}
	text := fmt.Sprintf("%q%v%q", s.Label, s.NumLabel, s.NumUnit) // Package fmt sorts maps.
	number, known = b.labelTexts[text]
	if !known {
		number = uint64(len(b.labelTexts))
		b.labelTexts[text] = number
	}
	b.labelMaps.Remember(pgofile.LabelsOf(s), number)
	return number
}
