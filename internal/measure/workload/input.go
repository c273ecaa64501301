package workload

import (
	"io"
	"os"
	"sync"
)

// An Input gives every run the same standard input. It reads its source only once, and never waits
// for that to end, since a pipe may stay open though the program does not read it.
type Input struct {
	source io.Reader
	start  sync.Once

	grown *sync.Cond // guards the rest
	data  []byte
	ended bool
}

// maxInput is how much of its source an Input keeps. What follows is cut off.
const maxInput = 1 << 30

// NewInput returns an Input that reads from source when the first run starts.
func NewInput(source io.Reader) *Input {
	return &Input{source: io.LimitReader(source, maxInput), grown: sync.NewCond(new(sync.Mutex))}
}

func (in *Input) collect() {
	for buffer, ended := make([]byte, 64<<10), false; !ended; {
		n, err := in.source.Read(buffer)
		ended = err != nil
		in.grown.L.Lock()
		in.data, in.ended = append(in.data, buffer[:n]...), ended
		in.grown.L.Unlock()
		in.grown.Broadcast()
	}
}

// from waits for the bytes from an offset on. It returns none at the end, or once abandoned is set under the lock.
func (in *Input) from(offset int, abandoned *bool) []byte {
	in.grown.L.Lock()
	defer in.grown.L.Unlock()
	for len(in.data) == offset && !in.ended && !*abandoned {
		in.grown.Wait()
	}
	return in.data[offset:]
}

// open returns a pipe that gives the input from its start, and the function that closes it.
func (in *Input) open() (_ *os.File, closeIt func(), err error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	in.start.Do(func() { go in.collect() })
	abandoned := false
	go func() {
		defer writer.Close() //nolint:errcheck // a pipe holds nothing back
		for offset := 0; ; {
			n, err := writer.Write(in.from(offset, &abandoned))
			if offset += n; n == 0 || err != nil {
				return
			}
		}
	}()
	return reader, func() {
		in.grown.L.Lock()
		abandoned = true
		in.grown.L.Unlock()
		in.grown.Broadcast()
		_ = reader.Close() // It is only read.
	}, nil
}
