package recording

import (
	"path"
	"strings"

	"github.com/google/pprof/profile"
)

// Public returns the build without what may be private and is of no use to the compiler. Each function's
// file has the name that trim gives it, and an executable keeps only its base name. The profiler's labels and
// comments are left out unless keepLabels is set. The edges stay the same.
func (r Build) Public(trim func(*profile.Function) string, keepLabels bool) Build {
	b := NewBuilder(r.Profile)
	b.Include(r.Profile)
	public := Build{Profile: b.Profile, Parts: r.Parts, Snapshot: r.Snapshot}

	functions := map[*profile.Function]*profile.Function{}
	trimmed := func(b *Builder, loc *profile.Location) *profile.Location {
		lines := make([]profile.Line, len(loc.Line))
		for i, l := range loc.Line {
			if functions[l.Function] == nil {
				functions[l.Function] = b.Unchanged(Function{Name: LinkName(l.Function), File: trim(l.Function), Start: l.Function.StartLine})
			}
			lines[i] = profile.Line{Function: functions[l.Function], Line: l.Line}
		}
		return b.Location(loc.Mapping, loc.Address, lines)
	}
	b.copyStack(r.Profile.Location, trimmed) // The locations keep their order.
	for _, m := range b.Profile.Mapping {
		if m.File != "" {
			m.File = path.Base(strings.ReplaceAll(m.File, `\`, "/"))
		}
	}
	if !keepLabels {
		b.Profile.Comments, b.Profile.DocURL = nil, ""
	}

	for i, s := range r.Profile.Sample {
		own := &profile.Sample{Location: b.copyStack(s.Location, trimmed), Value: s.Value}
		if keepLabels {
			own.Label, own.NumLabel, own.NumUnit = s.Label, s.NumLabel, s.NumUnit
		} else if ceiling := s.Label[InheritedLabel]; ceiling != nil {
			own.Label = map[string][]string{InheritedLabel: ceiling}
		}
		if b.merge(own, r.PartOf(i)) {
			public.partOf = append(public.partOf, int32(r.PartOf(i)))
		}
	}
	return public
}
