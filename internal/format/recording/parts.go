package recording

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/count"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

// This file selects, names and scales the parts of a build.

// Only returns the build with just the parts whose indexes are wanted. It shares r's samples.
func (r Build) Only(wanted func(part int) bool) Build {
	only := Build{Snapshot: r.Snapshot}
	newIndex := map[int]int32{}
	for i, part := range r.Parts {
		if wanted(i) {
			newIndex[i] = int32(len(only.Parts))
			only.Parts = append(only.Parts, part)
		}
	}
	if len(only.Parts) == len(r.Parts) {
		return r
	}
	only.Profile = WithoutSamples(r.Profile)
	for i, s := range r.Profile.Sample {
		if index, ok := newIndex[r.PartOf(i)]; ok {
			only.Profile.Sample = append(only.Profile.Sample, s)
			only.partOf = append(only.partOf, index)
		}
	}
	setTimes(only.Profile, only.Parts)
	return only
}

// WithoutSamples returns a profile that shares all of p but its samples.
func WithoutSamples(p *profile.Profile) *profile.Profile {
	empty := pgofile.Header(p)
	empty.Comments, empty.Mapping, empty.Function, empty.Location = p.Comments, p.Mapping, p.Function, p.Location
	return empty
}

// OnePart returns the samples of the part with the given index.
func (r Build) OnePart(index int) *profile.Profile {
	return r.Only(func(part int) bool { return part == index }).Profile
}

// IDOf returns the ID of a part with the given samples and time.
func IDOf(p *profile.Profile, timeNanos int64) string {
	const size = 5 // bytes, which tells thousands of parts apart
	sum := sha256.Sum256(fmt.Append(nil, timeNanos, " ", edgesDigest(p)))
	return hex.EncodeToString(sum[:size])
}

// Scaled returns the build with the weights that the compiler is to read. The
// other values stay as they were measured.
func (r Build) Scaled() Build {
	return r.withWeights(func(weight, factor int64) int64 { return count.Scale(weight, factor, 1) })
}

// Unscaled undoes [Build.Scaled].
func (r Build) Unscaled() Build {
	return r.withWeights(func(weight, factor int64) int64 { return count.Scale(weight, 1, factor) })
}

func (r Build) withWeights(change func(weight, factor int64) int64) Build {
	if !slices.ContainsFunc(r.Parts, func(p Part) bool { return p.Factor() > 1 }) {
		return r
	}
	value, _ := edges.ValueIndex(r.Profile)
	changed := WithoutSamples(r.Profile)
	for i, s := range r.Profile.Sample {
		own := *s
		own.Value = slices.Clone(s.Value)
		own.Value[value] = change(s.Value[value], r.Parts[r.PartOf(i)].Factor())
		changed.Sample = append(changed.Sample, &own)
	}
	r.Profile = changed
	return r
}
