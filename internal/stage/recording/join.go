package recording

import (
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// SameBuild groups the recordings that were taken from the same executable and
// have not been refreshed yet. Every other recording is a group of its own. It
// returns their indexes, in order.
func SameBuild(recordings []Recording) [][]int {
	var groups [][]int
	for i, r := range recordings {
		k := slices.IndexFunc(groups, func(group []int) bool { return r.build != "" && recordings[group[0]].build == r.build })
		if k < 0 {
			groups = append(groups, []int{i})
		} else {
			groups[k] = append(groups[k], i)
		}
	}
	return groups
}

// Join returns one recording with the samples and parts of a group that
// [SameBuild] found. The samples are then matched together, which gives the same
// result as if they had come in one file. The recordings must have the same
// sample types, and are not changed.
func Join(group []Recording) Recording {
	if len(group) == 1 {
		return group[0]
	}
	b := NewBuilder(group[0].Profile)
	joined := group[0]
	joined.Profile, joined.Parts, joined.partOf = b.Profile, nil, nil
	for _, r := range group {
		b.Include(r.Profile)
		copies := make(map[*profile.Location]*profile.Location, len(r.Profile.Location))
		for i, s := range r.Profile.Sample {
			own := *s
			own.Location = make([]*profile.Location, len(s.Location))
			for k, loc := range s.Location {
				if copies[loc] == nil {
					copies[loc] = b.copyLocation(loc)
				}
				own.Location[k] = copies[loc]
			}
			b.Add(&own)
			joined.partOf = append(joined.partOf, int32(len(joined.Parts)+r.PartOf(i)))
		}
		joined.Parts = append(joined.Parts, r.Parts...)
	}
	setTimes(joined.Profile, joined.Parts)
	return joined
}

// buildOf returns the build IDs of the executables that a profile's named frames
// lie in. It returns "" if one is missing, as it is on macOS.
func buildOf(p *profile.Profile) string {
	var ids []string
	for _, loc := range p.Location {
		switch {
		case len(loc.Line) == 0 || loc.Line[0].Function.Name == "":
		case loc.Mapping == nil || loc.Mapping.BuildID == "":
			return ""
		case !slices.Contains(ids, loc.Mapping.BuildID):
			ids = append(ids, loc.Mapping.BuildID)
		}
	}
	slices.Sort(ids)
	return strings.Join(ids, " ")
}
