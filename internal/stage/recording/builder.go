package recording

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/count"
)

// A builder makes a profile in which equal functions and locations are one,
// numbered in the order of their first use. Unlike profile.Merge it never
// changes an address, on which the compiler's edges depend.
type builder struct {
	*profile.Profile
	functions map[function]*profile.Function
	locations map[string]*profile.Location
	mappings  map[*profile.Mapping]*profile.Mapping
	samples   map[string]*profile.Sample // only those added by merge
	key       []byte
}

type function struct {
	name, system, file string
	start              int64
}

// newBuilder starts a profile with the header and mappings of like.
func newBuilder(like *profile.Profile, mappings bool) *builder {
	b := &builder{
		Profile: &profile.Profile{
			SampleType: slices.Clone(like.SampleType), DefaultSampleType: like.DefaultSampleType,
			PeriodType: like.PeriodType, Period: like.Period, TimeNanos: like.TimeNanos, DurationNanos: like.DurationNanos,
			DropFrames: like.DropFrames, KeepFrames: like.KeepFrames, DocURL: like.DocURL,
			Comments: slices.DeleteFunc(slices.Clone(like.Comments), ours),
		},
		functions: map[function]*profile.Function{}, locations: make(map[string]*profile.Location, len(like.Location)),
		mappings: map[*profile.Mapping]*profile.Mapping{}, samples: map[string]*profile.Sample{},
	}
	// Encoding a profile writes to its value types, so they cannot be shared.
	for i, t := range b.SampleType {
		b.SampleType[i] = &profile.ValueType{Type: t.Type, Unit: t.Unit}
	}
	if t := b.PeriodType; t != nil {
		b.PeriodType = &profile.ValueType{Type: t.Type, Unit: t.Unit}
	}
	if mappings {
		for _, m := range like.Mapping {
			b.mapping(m)
		}
	}
	return b
}

func (b *builder) mapping(m *profile.Mapping) *profile.Mapping {
	if m != nil && b.mappings[m] == nil {
		own := *m
		own.ID = uint64(len(b.Mapping) + 1)
		b.mappings[m], b.Mapping = &own, append(b.Mapping, &own)
	}
	return b.mappings[m]
}

func (b *builder) function(f function) *profile.Function {
	fn := b.functions[f]
	if fn == nil {
		fn = &profile.Function{ID: uint64(len(b.Function) + 1), Name: f.name, SystemName: f.system, Filename: f.file, StartLine: f.start}
		b.functions[f], b.Function = fn, append(b.Function, fn)
	}
	return fn
}

// location returns a location with a copy of lines, whose functions must be b's.
func (b *builder) location(m *profile.Mapping, address uint64, lines []profile.Line) *profile.Location {
	m = b.mapping(m)
	key := binary.AppendUvarint(b.key[:0], address)
	for _, l := range lines {
		key = binary.AppendVarint(binary.AppendVarint(binary.AppendUvarint(key, l.Function.ID), l.Line), l.Column)
	}
	if m != nil {
		key = binary.AppendUvarint(key, m.ID)
		// Otherwise pprof looks the lines up again in whatever binary it finds.
		m.HasFunctions = m.HasFunctions || len(lines) > 0
	}
	b.key = key
	loc := b.locations[string(key)]
	if loc == nil {
		loc = &profile.Location{ID: uint64(len(b.Location) + 1), Mapping: m, Address: address, Line: slices.Clone(lines)}
		b.locations[string(key)], b.Location = loc, append(b.Location, loc)
	}
	return loc
}

// copyLocation returns b's copy of another profile's location, with the
// origins in it if keep is set.
func (b *builder) copyLocation(loc *profile.Location, keep bool) *profile.Location {
	lines := make([]profile.Line, len(loc.Line))
	for i, l := range loc.Line {
		f := function{name: undamaged(l.Function), file: l.Function.Filename, start: l.Function.StartLine}
		if lines[i].Line = l.Line; keep {
			f.system, lines[i].Column = l.Function.SystemName, l.Column
		}
		lines[i].Function = b.function(f)
	}
	return b.location(loc.Mapping, loc.Address, lines)
}

// merge adds s to a sample that was merged before with the same stack and
// labels, or else appends it.
func (b *builder) merge(s *profile.Sample) {
	key := b.key[:0]
	for _, loc := range s.Location {
		key = binary.AppendUvarint(key, loc.ID)
	}
	if key = append(key, 0); len(s.Label)+len(s.NumLabel) > 0 {
		key = fmt.Appendf(key, "%q%v%q", s.Label, s.NumLabel, s.NumUnit) // fmt sorts maps
	}
	b.key = key
	if same := b.samples[string(key)]; same != nil {
		for i, v := range s.Value {
			same.Value[i] = count.Add(same.Value[i], v)
		}
		return
	}
	s.Value = slices.Clone(s.Value)
	b.samples[string(key)], b.Sample = s, append(b.Sample, s)
}
