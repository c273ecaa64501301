package recording

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"strconv"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
)

// edgesDigest hashes the measured edges of a profile, in no order. The hash is weak: if two weights
// change at once, it can stay the same. It must stay as it is, since the IDs of the recordings in
// existing files are made from it. [samplesDigest] sees what it misses.
func edgesDigest(p *profile.Profile) string { return Digest(edgesOf(p, isRecorded)) }

// Digest hashes some edges, in no order.
func Digest(w edges.Weights) string {
	var sum uint64
	for e, weight := range w {
		h := fnv.New64a()
		h.Write([]byte(e.Caller + "\n" + e.Callee + "\n" + strconv.Itoa(e.Offset) + " " + strconv.FormatInt(weight, 10)))
		sum += h.Sum64()
	}
	return fmt.Sprintf("%016x", sum)
}

// samplesDigest hashes all that a refresh reads of the samples. It is the sum of each sample's weight times
// a hash of its stack, so it stays the same if samples are reordered, or if equal ones are joined.
func samplesDigest(p *profile.Profile) string {
	value, ok := edges.ValueIndex(p)
	if !ok {
		return ""
	}
	var text []byte
	locations := make(map[*profile.Location]uint64, len(p.Location))
	for _, loc := range p.Location {
		text = text[:0]
		for _, l := range loc.Line {
			text = append(append(text, l.Function.Name...), l.Function.SystemName...)
			for _, number := range [...]int64{l.Function.StartLine, l.Line, l.Column} {
				text = binary.AppendVarint(text, number)
			}
		}
		locations[loc] = hash64(text)
	}
	var sum uint64
	for _, s := range p.Sample {
		text = text[:0]
		for _, loc := range s.Location {
			text = binary.LittleEndian.AppendUint64(text, locations[loc])
		}
		for _, key := range [...]string{partLabel, InferredLabel} {
			for _, label := range s.Label[key] {
				text = append(text, label...)
			}
		}
		sum += uint64(s.Value[value]) * (hash64(text) | 1)
	}
	return fmt.Sprintf("%016x", sum)
}

func hash64(data []byte) uint64 {
	sum := sha256.Sum256(data)
	return binary.LittleEndian.Uint64(sum[:])
}
