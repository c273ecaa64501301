package pgofile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// This file orders a profile's records so that it compresses well, and so that an edit
// of one function changes few records, which stand together. Records refer to each other by
// their IDs, so the order must also keep the IDs of the unchanged ones as they were.

// An arrangement is a profile with its records in that order, and numbered by it.
type arrangement struct {
	tables *profile.Profile // a copy of all but the samples
	stacks []*stack
}

// A stack is a list of locations with the samples that have it.
type stack struct {
	locations []uint64 // their new IDs
	samples   []*profile.Sample
}

func arrange(p *profile.Profile) arrangement {
	out := Header(p)
	out.Comments = p.Comments
	mappings := map[*profile.Mapping]*profile.Mapping{}
	for _, m := range p.Mapping {
		mappings[m] = new(*m)
		out.Mapping = append(out.Mapping, mappings[m])
	}

	locations := byAddress(p.Location)
	functions := map[*profile.Function]*profile.Function{}
	for i, f := range byName(p.Function) {
		functions[f] = &profile.Function{ID: uint64(i + 1), Name: f.Name, SystemName: f.SystemName, Filename: f.Filename, StartLine: f.StartLine}
		out.Function = append(out.Function, functions[f])
	}
	newIDs := make(map[*profile.Location]uint64, len(locations))
	for i, loc := range locations {
		own := &profile.Location{ID: uint64(i + 1), Mapping: mappings[loc.Mapping], Address: loc.Address, IsFolded: loc.IsFolded, Line: slices.Clone(loc.Line)}
		for k := range own.Line {
			own.Line[k].Function = functions[own.Line[k].Function]
		}
		newIDs[loc] = own.ID
		out.Location = append(out.Location, own)
	}
	return arrangement{out, sortedStacks(p.Sample, newIDs)}
}

// sortedStacks groups samples by their stacks. A location that the profile does not list gets
// the invalid ID 0, so Write refuses the result when it reads that back.
func sortedStacks(samples []*profile.Sample, newIDs map[*profile.Location]uint64) []*stack {
	var stacks []*stack
	known := map[string]*stack{}
	var key []byte
	for _, s := range samples {
		key = AppendStackKey(key[:0], s)
		own := known[string(key)]
		if own == nil {
			own = &stack{locations: make([]uint64, len(s.Location))}
			for i, loc := range s.Location {
				own.locations[i] = newIDs[loc]
			}
			known[string(key)] = own
			stacks = append(stacks, own)
		}
		own.samples = append(own.samples, s)
	}
	slices.SortStableFunc(stacks, compareStacks)
	return stacks
}

// Header returns a profile with the sample types, the period and the time of p, and without its records and comments.
func Header(p *profile.Profile) *profile.Profile {
	header := &profile.Profile{
		DefaultSampleType: p.DefaultSampleType, Period: p.Period, TimeNanos: p.TimeNanos, DurationNanos: p.DurationNanos,
		DocURL: p.DocURL, DropFrames: p.DropFrames, KeepFrames: p.KeepFrames,
	}
	// Encoding a profile writes to its value types, so they cannot be shared.
	for _, t := range p.SampleType {
		header.SampleType = append(header.SampleType, &profile.ValueType{Type: t.Type, Unit: t.Unit})
	}
	if t := p.PeriodType; t != nil {
		header.PeriodType = &profile.ValueType{Type: t.Type, Unit: t.Unit}
	}
	return header
}

// sortOriginals sorts the elements that are the first with their key. Later ones with the same key are
// variants, such as a function with a shifted start line, and go to the end in their given order.
// A refresh adds and drops variants, and there they do not renumber the others.
func sortOriginals[T any, K comparable](list []T, key func(T) K, compare func(a, b T) int) []T {
	var originals, variants []T
	seen := map[K]bool{}
	for _, x := range list {
		if seen[key(x)] {
			variants = append(variants, x)
		} else {
			originals = append(originals, x)
		}
		seen[key(x)] = true
	}
	slices.SortStableFunc(originals, compare)
	return append(originals, variants...)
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
	return sortOriginals(locations,
		func(loc *profile.Location) place { return place{loc.Mapping, loc.Address} },
		func(a, b *profile.Location) int {
			return cmp.Or(cmp.Compare(files[a], files[b]), cmp.Compare(a.Address, b.Address))
		})
}

// compareStacks puts the samples of one caller together, since their labels change together.
func compareStacks(a, b *stack) int {
	callers := func(s *stack) []uint64 { return s.locations[min(1, len(s.locations)):] }
	return cmp.Or(slices.Compare(callers(a), callers(b)), slices.Compare(a.locations, b.locations))
}

func byName(functions []*profile.Function) []*profile.Function {
	return sortOriginals(functions,
		func(f *profile.Function) string { return f.Name },
		func(a, b *profile.Function) int {
			return cmp.Or(cmp.Compare(a.Filename, b.Filename), cmp.Compare(a.Name, b.Name))
		})
}
