package input

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// This file weighs recordings against each other, by one rule:
//
//	weight = 2^(-age / half-life) × min(1, samples in the program / fullSamples)

// A Blend gives each recording a share by that rule.
type Blend struct {
	HalfLife time.Duration // 0 for defaultHalfLife
	Drop     []string      // the IDs of recordings or parts to leave out
}

const (
	// defaultHalfLife lets a recording fade away in a year and a half.
	defaultHalfLife = 90 * 24 * time.Hour

	// minHalfLife catches a slip such as 3m for three months, which would leave only the newest recording.
	minHalfLife = time.Hour

	// fullSamples is the number from which a recording counts in full. It is 30 seconds of one busy core.
	fullSamples = 3000

	// minWeight is the share of the heaviest recording's weight below which another is dropped.
	minWeight = 1.0 / 64

	// maxRecordings is how many a blend keeps. Eight of different builds take under a megabyte for most programs.
	maxRecordings = 8
)

// Blended reports whether any of the files is a blend.
func (files Files) Blended() bool {
	return slices.ContainsFunc(files, func(f File) bool {
		return f.State != nil && slices.ContainsFunc(f.State.Parts(), func(p recording.Part) bool { return p.Recording != "" })
	})
}

// nameRecordings gives a recording's ID to each part that has none. In a file that has never been
// blended the parts were added up, so they become one recording, with the ID of the first.
func nameRecordings(builds []Build, files Files) {
	id := ""
	for _, f := range files {
		if !f.SameRecording {
			id = ""
		}
		for _, b := range builds {
			for i, part := range b.Parts {
				if b.Inputs[0] == f.Index && part.Recording == "" {
					id = cmp.Or(id, part.ID)
					b.Parts[i].Recording = id
				}
			}
		}
	}
}

// blend drops the recordings that are not to be kept, and sets the scales of the others.
func (s *Selection) blend(builds []Build, b Blend) ([]Build, error) {
	halfLife := cmp.Or(b.HalfLife, defaultHalfLife)
	if halfLife < minHalfLife {
		return nil, problem.Newf(problem.BadHalfLife, "%v would drop every recording but the newest; give days or weeks, as in 90d for three months", halfLife)
	}
	asked, err := askedToDrop(partsOf(builds), b.Drop)
	if err != nil {
		return nil, err
	}
	if builds = s.drop(builds, asked); builds == nil {
		return nil, problem.Newf(problem.BadDrop, "%s: no recording would be left; add a new one first, or remove the file", strings.Join(b.Drop, ", "))
	}
	kept, tooLight := choose(weigh(partsOf(builds), halfLife))
	for _, b := range builds {
		if id := b.Parts[0].Recording; b.New && tooLight[id] != "" {
			s.Warnings = append(s.Warnings, problem.About(problem.Newf(problem.Misdated,
				"recording %s is dropped at once, since the profile has newer or more thorough ones; check its time, or drop those", id), b.Inputs))
		}
	}
	builds = s.drop(builds, tooLight)

	scales := scalesOf(kept)
	for _, b := range builds {
		for i, part := range b.Parts {
			b.Parts[i].Scale = scales[part.Recording]
		}
	}
	return builds, nil
}

func askedToDrop(parts []recording.Part, ids []string) (reasons, error) {
	asked := reasons{}
	for _, id := range ids {
		if !slices.ContainsFunc(parts, func(p recording.Part) bool { return p.ID == id || p.Recording == id }) {
			var known []string
			for _, r := range recording.Of(parts) {
				known = append(known, r.ID)
			}
			return nil, problem.Newf(problem.BadDrop, "%s: the profile has no such recording; it has %s", id, strings.Join(known, ", "))
		}
		asked[id] = recording.Asked
	}
	return asked, nil
}

// A weighed is a recording with its weight by the rule.
type weighed struct {
	recording.Recording
	weight float64
}

// weigh returns the recordings, newest first. Age is measured from the newest, so today's
// date plays no part. One without a time is as old as the oldest.
func weigh(parts []recording.Part, halfLife time.Duration) []weighed {
	var all []weighed
	var age time.Duration
	recordings := recording.Of(parts)
	for _, r := range recordings {
		if !r.Time.IsZero() {
			age = recordings[0].Time.Sub(r.Time)
		}
		own := slices.DeleteFunc(slices.Clone(parts), func(p recording.Part) bool { return p.Recording != r.ID })
		all = append(all, weighed{r, math.Exp2(-float64(age)/float64(halfLife)) * min(1, float64(inProgram(own))/fullSamples)})
	}
	return all
}

// choose returns the recordings to keep, and a reason for each of the others. The first is the newest, and always stays.
func choose(all []weighed) (kept []weighed, dropped reasons) {
	heavierFirst := func(a, b weighed) int { return cmp.Compare(b.weight, a.weight) }
	heaviest := slices.MinFunc(all, heavierFirst).weight
	kept, dropped = []weighed{all[0]}, reasons{}
	for _, r := range slices.SortedStableFunc(slices.Values(all[1:]), heavierFirst) {
		switch {
		case r.weight < minWeight*heaviest:
			dropped[r.ID] = recording.Faded
		case len(kept) == maxRecordings:
			dropped[r.ID] = recording.Crowded
		default:
			kept = append(kept, r)
		}
	}
	return kept, dropped
}

// scalesOf returns the smallest whole numbers that give each recording its share to within
// maxScaleError. It has no entry for a recording whose counts stay as they are.
func scalesOf(recordings []weighed) map[string]int64 {
	const (
		maxScaleError = 0.02
		maxScale      = 1 << 24 // keeps the sums far from overflowing
	)
	perSample := func(r weighed) float64 { return max(math.SmallestNonzeroFloat32, r.weight/float64(max(1, r.Samples))) }
	lightest := perSample(slices.MinFunc(recordings, func(a, b weighed) int { return cmp.Compare(perSample(a), perSample(b)) }))
	for unit := 1.0; ; unit++ {
		scales, worst := map[string]int64{}, 0.0
		for _, r := range recordings {
			exact := min(maxScale, unit*perSample(r)/lightest)
			worst = max(worst, math.Abs(math.Round(exact)/exact-1))
			if scale := int64(math.Round(exact)); scale > 1 {
				scales[r.ID] = scale
			}
		}
		if worst <= maxScaleError {
			return scales
		}
	}
}
