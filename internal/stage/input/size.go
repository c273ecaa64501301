package input

import (
	"slices"

	"github.com/google/pprof/profile"
)

// This file estimates the size of a file, so that a blend can keep it small.

// isCrowded reports whether a file with the given batches would be too large.
func isCrowded(all []Recording, batches []*batch) bool {
	largest := 0
	for i := range batches {
		largest = max(largest, estimateSize(all, batches[i:i+1]))
	}
	return float64(estimateSize(all, batches)) > maxGrowth*float64(largest)
}

// The bytes that things take in a compressed file, fitted to the version pairs. A function's
// include its entry in the snapshot.
const (
	fileBytes     = 600
	partBytes     = 60
	functionBytes = 70
	locationBytes = 14
	sampleBytes   = 7
	framesPerByte = 8 // of a sample's stack
)

// estimateSize returns about the bytes of a file with the given batches.
func estimateSize(all []Recording, batches []*batch) int {
	size := fileBytes
	for _, r := range all {
		parts := r.Parts
		only := r.Only(func(i int) bool {
			return slices.ContainsFunc(batches, func(b *batch) bool { return b.id == parts[i].Batch })
		})
		locations, functions := map[*profile.Location]bool{}, map[*profile.Function]bool{}
		for _, s := range only.Profile.Sample {
			size += sampleBytes + len(s.Location)/framesPerByte
			for _, loc := range s.Location {
				locations[loc] = true
			}
		}
		for loc := range locations {
			for _, l := range loc.Line {
				functions[l.Function] = true
			}
		}
		size += partBytes*len(only.Parts) + functionBytes*len(functions) + locationBytes*len(locations)
	}
	return size
}
