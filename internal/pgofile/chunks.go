package pgofile

import (
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/binary"
	"hash/crc32"
	"slices"
)

// This file compresses a profile so that git can store the difference between two versions.
// In an ordinary gzip stream, one changed byte changes all that follow. Here the stream
// starts anew on a byte boundary after each chunk, and refers back only a little way.

// The sizes of chunks. Smaller ones make smaller differences and a larger file. An added line
// changes the locations of a whole file, wherever those are inlined, and little else.
// docs/results.md has what these give.
const (
	locationsPerChunk = 24
	functionsPerChunk = 64
	stringsPerChunk   = 128
	samplesPerChunk   = 64 // on average

	// lookBack is how many bytes before it a chunk may refer to, and so how far a change reaches.
	lookBack = 1024

	// A longer string is a comment, and has chunks of its own. The first has
	// headBytes, since a snapshot starts with a digest that changes.
	longString = 256
	headBytes  = 128
	textBytes  = 8 << 10
)

// chunkEnds returns the offsets at which chunks end in the concatenation of some fields.
func chunkEnds(fields []field) []int {
	var ends []int
	end, inChunk := 0, 0
	for i, f := range fields {
		start := end
		end += len(f.whole)
		inChunk++
		if f.number == fieldString && len(f.body) > longString {
			ends = append(ends, start)
			for at := start + headBytes; at < end; at += textBytes {
				ends = append(ends, at)
			}
		} else if i+1 < len(fields) && fields[i+1].number == f.number && !fillsChunk(f, inChunk) {
			continue
		}
		ends, inChunk = append(ends, end), 0
	}
	return slices.Compact(ends)
}

// fillsChunk reports whether a chunk ends with f, which is its nth field.
func fillsChunk(f field, n int) bool {
	switch f.number {
	case fieldLocation:
		return n == locationsPerChunk
	case fieldFunction:
		return n == functionsPerChunk
	case fieldString:
		return n == stringsPerChunk
	case fieldSample:
		// Samples come and go, so the stack decides, and not a count. It is a sample's first field.
		_, stack, _, _ := nextField(f.body)
		return n >= samplesPerChunk/2 && crc32.ChecksumIEEE(stack)%(samplesPerChunk/2) == 0
	}
	return false
}

// compress returns the fields as one gzip stream (RFC 1952).
func compress(fields []field) ([]byte, error) {
	var data []byte
	for _, f := range fields {
		data = append(data, f.whole...)
	}
	const header = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff" // DEFLATE, with no name, time or system
	out := bytes.NewBufferString(header)
	var chunk bytes.Buffer
	z, _ := flate.NewWriter(&chunk, flate.BestCompression) // It fails only for a bad level.
	put := func(data []byte) error {
		chunk.Reset()
		_, err := z.Write(data)
		return cmp.Or(err, z.Flush())
	}
	start := 0
	for _, end := range chunkEnds(fields) {
		// Compressing what lies before the chunk, and dropping the result, lets the chunk refer
		// to it. A writer with a dictionary would do the same, and allocate a megabyte each time.
		z.Reset(&chunk)
		if err := cmp.Or(put(data[max(0, start-lookBack):start]), put(data[start:end])); err != nil {
			return nil, err
		}
		out.Write(chunk.Bytes())
		start = end
	}
	const lastBlock = "\x03\x00" // which is empty
	out.WriteString(lastBlock)
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(out.Bytes(), crc32.ChecksumIEEE(data)), uint32(len(data))), nil
}
