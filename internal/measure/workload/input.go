package workload

import (
	"bytes"
	"io"
	"os"
	"sync"
)

// An Input gives every run the same standard input. It reads its source only once, and only as far as a
// run takes it, since a pipe may stay open for ever though the program does not read it.
//
// It is a linked list of chunks, each of which is read when the first run asks for it.
type Input struct {
	chunk []byte
	next  func() *Input // returns nil at the end
}

const (
	chunkSize = 64 << 10
	maxInput  = 1 << 30 // What follows is cut off, since all of it is kept in memory.
)

// NewInput returns an Input that reads from source.
func NewInput(source io.Reader) *Input {
	return newChunk(nil, io.LimitReader(source, maxInput), make([]byte, chunkSize))
}

func newChunk(chunk []byte, rest io.Reader, buffer []byte) *Input {
	return &Input{chunk, sync.OnceValue(func() *Input {
		n, err := io.ReadAtLeast(rest, buffer, 1)
		if err != nil {
			return nil
		}
		return newChunk(bytes.Clone(buffer[:n]), rest, buffer)
	})}
}

// open returns a pipe that gives the input from its start, and the function that closes it.
func (in *Input) open() (_ *os.File, closeIt func(), err error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	go func() {
		defer writer.Close() //nolint:errcheck // a pipe holds nothing back
		for at := in.next(); at != nil; at = at.next() {
			if _, err := writer.Write(at.chunk); err != nil {
				return
			}
		}
	}()
	// The goroutine may be waiting for the source, and then stays until that gives more or ends. So the writer is closed here too.
	return reader, func() { _, _ = reader.Close(), writer.Close() }, nil
}
