package recording

import (
	"fmt"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
)

// SameExecutable returns the indexes of the builds in groups, in order. Two builds are in one
// group if they have the same executable and mayJoin accepts both.
func SameExecutable(builds []Build, mayJoin func(Build) bool) [][]int {
	var groups [][]int
	groupOf := map[string]int{}
	for i, r := range builds {
		id := ""
		if len(builds) > 1 && mayJoin(r) {
			id = executableOf(r.Profile)
		}
		if k, ok := groupOf[id]; ok && id != "" {
			groups[k] = append(groups[k], i)
			continue
		}
		groupOf[id] = len(groups)
		groups = append(groups, []int{i})
	}
	return groups
}

// Join returns one build with the samples and parts of a group that
// [SameExecutable] found. The samples are then matched together, which gives the same
// result as if they had come in one file. It has the snapshot of the first. The
// builds must have the same sample types, and are not changed.
func Join(group []Build) Build {
	if len(group) == 1 {
		return group[0]
	}
	b := NewBuilder(group[0].Profile)
	joined := Build{Profile: b.Profile, Snapshot: group[0].Snapshot}
	for _, r := range group {
		b.Include(r.Profile)
		for i, s := range r.Profile.Sample {
			own := *s
			own.Location = b.copyStack(s.Location, (*Builder).copyLocation)
			b.Add(&own)
			joined.partOf = append(joined.partOf, int32(len(joined.Parts)+r.PartOf(i)))
		}
		joined.Parts = append(joined.Parts, r.Parts...)
	}
	setTimes(joined.Profile, joined.Parts)
	return joined
}

// executableOf returns the build IDs of the executables that a profile's named frames
// lie in. It returns "" if one is missing, as it is on macOS. The result also says whether
// the frames have lines, start lines and inline frames. Profilers differ in that, and their
// recordings must not be joined, since they are carried differently.
func executableOf(p *profile.Profile) string {
	var ids []string
	hasLines, hasStarts, hasStrays := false, false, false
	for _, loc := range p.Location {
		for _, l := range loc.Line {
			hasLines, hasStarts = hasLines || l.Line != 0, hasStarts || l.Function.StartLine != 0
			// A line above its function's start is that of an inlined call, for which the profiler wrote no frame.
			hasStrays = hasStrays || (l.Line != 0 && l.Line < l.Function.StartLine)
		}
		switch {
		case len(loc.Line) == 0 || loc.Line[0].Function.Name == "":
		case loc.Mapping == nil || !compiler.IdentifiesBuild(loc.Mapping.BuildID):
			return ""
		case !slices.Contains(ids, loc.Mapping.BuildID):
			ids = append(ids, loc.Mapping.BuildID)
		}
	}
	if ids == nil {
		return ""
	}
	slices.Sort(ids)
	hasInlined := slices.ContainsFunc(p.Location, func(loc *profile.Location) bool { return len(loc.Line) > 1 })
	return fmt.Sprint(ids, hasLines, hasStarts, hasStrays && !hasInlined)
}
