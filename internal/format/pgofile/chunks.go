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
// docs/results.md has the sizes that these give.
const (
	locationsPerChunk = 24
	functionsPerChunk = 64
	stringsPerChunk   = 128
	samplesPerChunk   = 64 // on average

	// lookBack is how many bytes before it a chunk may refer to, and so how far a change reaches.
	lookBack = 1024

	// A string of more than longString bytes is a comment, and is cut into chunks of textBytes. Its
	// first chunk has only headBytes, since a snapshot starts with a digest that every refresh changes.
	longString = 256
	headBytes  = 128
	textBytes  = 8 << 10
)

// chunkEnds returns the offsets at which the chunks of a message end.
func chunkEnds(message []byte) []int {
	var ends []int
	var last field
	end, inChunk := 0, 0
	for f := range fieldsOf(message) {
		start := end
		end += len(f.whole)
		isLong := f.number == fieldString && len(f.body) > longString
		if start > 0 && (isLong || f.number != last.number || fillsChunk(last, inChunk)) {
			ends, inChunk = append(ends, start), 0
		}
		last = f
		inChunk++
		if isLong {
			for at := start + headBytes; at < end; at += textBytes {
				ends = append(ends, at)
			}
			ends, inChunk = append(ends, end), 0
		}
	}
	return slices.Compact(append(ends, end))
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
		// With a fixed count, one added sample would shift every later chunk. So a chunk ends
		// where the hash of a stack says so. The stack is a sample's first field.
		stack, _, _ := nextField(f.body)
		return n >= samplesPerChunk/2 && crc32.ChecksumIEEE(stack.body)%(samplesPerChunk/2) == 0
	}
	return false
}

// largeMessage is the size from which compressing well would take longer than all the rest of a refresh.
const largeMessage = 4 << 20

// compress returns a message as one gzip stream (RFC 1952).
func compress(data []byte) ([]byte, error) {
	level := flate.BestCompression
	if len(data) >= largeMessage {
		level = flate.BestSpeed
	}
	const header = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff" // DEFLATE, with no name, time or system
	out := bytes.NewBufferString(header)
	var chunk bytes.Buffer
	z, _ := flate.NewWriter(&chunk, level) // It fails only for a bad level.
	put := func(data []byte) error {
		chunk.Reset()
		_, err := z.Write(data)
		return cmp.Or(err, z.Flush())
	}
	start := 0
	for _, end := range chunkEnds(data) {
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
