package recording

import (
	"path"
	"slices"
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

	functions := make(map[*profile.Function]*profile.Function, len(r.Profile.Function))
	locations := make(map[*profile.Location]*profile.Location, len(r.Profile.Location))
	for _, loc := range r.Profile.Location {
		lines := slices.Clone(loc.Line)
		for i, l := range lines {
			if functions[l.Function] == nil {
				functions[l.Function] = b.Unchanged(Function{Name: LinkName(l.Function), File: trim(l.Function), Start: l.Function.StartLine})
			}
			lines[i] = profile.Line{Function: functions[l.Function], Line: l.Line}
		}
		locations[loc] = b.Location(loc.Mapping, loc.Address, lines)
	}
	for _, m := range b.Profile.Mapping {
		if m.File != "" {
			m.File = path.Base(strings.ReplaceAll(m.File, `\`, "/"))
		}
	}
	if !keepLabels {
		b.Profile.Comments, b.Profile.DocURL = nil, ""
	}

	var stack []*profile.Location // It is reused until a sample keeps it.
	for i, s := range r.Profile.Sample {
		stack = stack[:0]
		for _, loc := range s.Location {
			stack = append(stack, locations[loc])
		}
		own := &profile.Sample{Location: stack, Value: s.Value}
		if keepLabels {
			own.Label, own.NumLabel, own.NumUnit = s.Label, s.NumLabel, s.NumUnit
		} else if ceiling := s.Label[InheritedLabel]; ceiling != nil {
			own.Label = map[string][]string{InheritedLabel: ceiling}
		}
		if b.merge(own, r.PartOf(i)) {
			public.partOf, stack = append(public.partOf, int32(r.PartOf(i))), nil
		}
	}
	return public
}
