package pgofile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// This file orders a profile's records so that it compresses well, and so that an edit
// of one function changes few records, which stand together. A number that shifts would
// change every record that refers to it.

// arranged returns a copy of p with its records in that order, and numbered by it.
func arranged(p *profile.Profile) *profile.Profile {
	out := &profile.Profile{
		SampleType: cloneAll(p.SampleType), DefaultSampleType: p.DefaultSampleType, Period: p.Period,
		TimeNanos: p.TimeNanos, DurationNanos: p.DurationNanos,
		Comments: p.Comments, DocURL: p.DocURL, DropFrames: p.DropFrames, KeepFrames: p.KeepFrames,
		Mapping: cloneAll(p.Mapping),
	}
	if p.PeriodType != nil {
		out.PeriodType = new(*p.PeriodType)
	}
	mappings := map[*profile.Mapping]*profile.Mapping{}
	for i, m := range p.Mapping {
		mappings[m] = out.Mapping[i]
	}

	locations := byAddress(p.Location)
	functions := map[*profile.Function]*profile.Function{}
	for i, f := range byName(p.Function) {
		functions[f] = &profile.Function{ID: uint64(i + 1), Name: f.Name, SystemName: f.SystemName, Filename: f.Filename, StartLine: f.StartLine}
		out.Function = append(out.Function, functions[f])
	}
	copies := make(map[*profile.Location]*profile.Location, len(locations))
	for i, loc := range locations {
		own := &profile.Location{ID: uint64(i + 1), Mapping: mappings[loc.Mapping], Address: loc.Address, IsFolded: loc.IsFolded, Line: slices.Clone(loc.Line)}
		for k := range own.Line {
			own.Line[k].Function = functions[own.Line[k].Function]
		}
		copies[loc] = own
		out.Location = append(out.Location, own)
	}
	for _, s := range p.Sample {
		own := &profile.Sample{Value: s.Value, Label: s.Label, NumLabel: s.NumLabel, NumUnit: s.NumUnit, Location: make([]*profile.Location, len(s.Location))}
		for i, loc := range s.Location {
			own.Location[i] = cmp.Or(copies[loc], loc) // One that p does not list is for Write's check to find.
		}
		out.Sample = append(out.Sample, own)
	}
	slices.SortStableFunc(out.Sample, compareStacks)
	return out
}

func cloneAll[T any](list []*T) []*T {
	var clones []*T
	for _, x := range list {
		clones = append(clones, new(*x))
	}
	return clones
}

// firstsFirst sorts the first element with each key, and puts the others after those, in their order.
// A refresh makes and drops such variants, which must not renumber the rest.
func firstsFirst[T any, K comparable](list []T, key func(T) K, compare func(a, b T) int) []T {
	var firsts, others []T
	seen := map[K]bool{}
	for _, x := range list {
		if seen[key(x)] {
			others = append(others, x)
		} else {
			firsts = append(firsts, x)
		}
		seen[key(x)] = true
	}
	slices.SortStableFunc(firsts, compare)
	return append(firsts, others...)
}

// byAddress puts the locations of one file together, since an added line moves all that follow it.
func byAddress(locations []*profile.Location) []*profile.Location {
	type place struct {
		mapping *profile.Mapping
		address uint64
	}
	files := make(map[*profile.Location]string, len(locations)) // those of its frames, the outermost first
	for _, loc := range locations {
		var names []string
		for _, l := range slices.Backward(loc.Line) {
			names = append(names, l.Function.Filename)
		}
		files[loc] = strings.Join(slices.Compact(names), "\n")
	}
	return firstsFirst(locations,
		func(loc *profile.Location) place { return place{loc.Mapping, loc.Address} },
		func(a, b *profile.Location) int {
			return cmp.Or(cmp.Compare(files[a], files[b]), cmp.Compare(a.Address, b.Address))
		})
}

// compareStacks puts the samples of one caller together, since their labels change together.
func compareStacks(a, b *profile.Sample) int {
	byID := func(x, y *profile.Location) int { return cmp.Compare(x.ID, y.ID) }
	callers := func(s *profile.Sample) []*profile.Location { return s.Location[min(1, len(s.Location)):] }
	return cmp.Or(slices.CompareFunc(callers(a), callers(b), byID), slices.CompareFunc(a.Location, b.Location, byID))
}

func byName(functions []*profile.Function) []*profile.Function {
	return firstsFirst(functions,
		func(f *profile.Function) string { return f.Name },
		func(a, b *profile.Function) int {
			return cmp.Or(cmp.Compare(a.Filename, b.Filename), cmp.Compare(a.Name, b.Name))
		})
}
