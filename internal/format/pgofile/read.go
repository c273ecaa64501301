// Package pgofile reads and writes profile files such as default.pgo.
//
// [Read] accepts what "go build -pgo" accepts, within limits on size and depth, and
// says of anything else what it is and what to do about it. [Write] leaves the
// old file or the new one, whole, whatever happens.
package pgofile

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/google/pprof/profile"
)

// Limits on a profile. The largest in real use are about 16 MB gzipped, which
// is under 60 MB decompressed.
const (
	// MaxSize bounds a file in bytes, before and after decompression.
	MaxSize = 256 << 20
	// maxMemory bounds the bytes that a decoded profile is estimated to take.
	// Size alone does not: a two-byte record can decode to a hundred bytes.
	maxMemory int64 = 4 << 30
	// maxStackDepth bounds the frames of a sample, inlined ones included.
	// The Go runtime records at most 1,024.
	maxStackDepth = 16 << 10
	// maxNameLength bounds a function's name and its file name in bytes.
	// The compiler cannot read an edge with a longer name.
	maxNameLength = 64<<10 - 1
)

const (
	recordAdvice  = "record a CPU profile with pprof.StartCPUProfile, /debug/pprof/profile or go test -cpuprofile"
	restoreAdvice = "restore it from version control, or download or record it again"
	shrinkAdvice  = "merge fewer or shorter recordings"
)

var (
	errTooLarge     = fmt.Errorf("more than the limit of %d MiB uncompressed; %s", MaxSize>>20, shrinkAdvice)
	errTruncated    = errors.New("the profile is truncated; " + restoreAdvice)
	errConcatenated = errors.New("two profiles are concatenated, or other data follows the first; merge the originals with: go tool pprof -proto a b > merged")
	errDirectory    = errors.New("is a directory; name a profile file, such as default.pgo")
)

// Read returns the profile in the named file, which passes [Check]. An empty
// file gives an empty profile. Functions may lack start lines.
//
// An error is one line that names the file, the cause and the way out. For a
// missing file it wraps [fs.ErrNotExist].
func Read(path string) (*profile.Profile, error) {
	var p *profile.Profile
	data, err := Load(path)
	if err == nil {
		p, err = Decode(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// Load returns the bytes of a file, within the limit on size. Its errors name no file.
func Load(path string) ([]byte, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; check the path, or %s", cause(err), recordAdvice)
	} else if err != nil {
		return nil, fmt.Errorf("%w; check the path and its permissions", cause(err))
	}
	defer func() { _ = f.Close() }() // only read from
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return nil, errDirectory
	} else if err == nil && info.Size() > MaxSize {
		return nil, errTooLarge
	}
	data, err := ReadAll(f) // A pipe has no size to ask for.
	if err != nil {
		return nil, fmt.Errorf("%w; %s", cause(err), restoreAdvice)
	}
	return data, nil
}

// ReadAll reads no more of a stream than [Decode] needs to see that it is too large.
func ReadAll(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, MaxSize+1)) }

// cause strips the operation and file names from an error of package os.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}

// Decode is like [Read] for a file's content. Its errors name no file.
func Decode(data []byte) (*profile.Profile, error) {
	data, err := decompress(data)
	switch {
	case err != nil:
		return nil, err
	case len(data) == 0:
		return &profile.Profile{}, nil
	}
	p, err := parse(data)
	if err != nil {
		return nil, cmp.Or(identify(data), err)
	}
	if err := Check(p); err != nil {
		return nil, err
	}
	return p, nil
}

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte("\x1f\x8b")) }

// decompress returns the content of data, which may be gzipped. Neither may be over [MaxSize].
// It measures the content before it keeps any, so that refusing a gzip bomb takes no memory.
func decompress(data []byte) ([]byte, error) {
	switch {
	case len(data) > MaxSize:
		return nil, errTooLarge
	case !isGzip(data):
		return data, nil
	}
	var size int64
	z, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		size, err = io.Copy(io.Discard, io.LimitReader(z, MaxSize+1))
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errTruncated
	case errors.Is(err, gzip.ErrHeader) && z == nil:
		return nil, damaged(err)
	case errors.Is(err, gzip.ErrHeader): // It is what follows the first stream that is not gzip.
		return nil, errConcatenated
	case err != nil:
		return nil, fmt.Errorf("the profile is damaged (%w), perhaps by line-ending conversion; mark it binary in .gitattributes and %s", err, restoreAdvice)
	case size > MaxSize:
		return nil, errTooLarge
	}
	content := make([]byte, size)
	if err = z.Reset(bytes.NewReader(data)); err == nil {
		_, err = io.ReadFull(z, content)
	}
	return content, err
}

func damaged(err error) error {
	return fmt.Errorf("the profile is truncated or damaged (%w); %s", err, restoreAdvice)
}

// parse takes only the protocol buffer form, as the compiler does.
func parse(data []byte) (*profile.Profile, error) {
	if err := screen(data); err != nil {
		return nil, err
	}
	p, err := profile.ParseUncompressed(data)
	if err != nil {
		return nil, damaged(err)
	}
	nameBlankFrames(p)
	return p, nil
}

// nameBlankFrames gives a function with the empty name to each Line that has
// none. The compiler reads both alike, but package profile rejects the latter.
func nameBlankFrames(p *profile.Profile) {
	var blank *profile.Function
	for _, loc := range p.Location {
		for i, line := range loc.Line {
			if line.Function != nil {
				continue
			}
			if blank == nil {
				blank = &profile.Function{ID: 1}
				for _, f := range p.Function {
					blank.ID = max(blank.ID, f.ID+1)
				}
				p.Function = append(p.Function, blank)
			}
			loc.Line[i] = profile.Line{Function: blank}
		}
	}
}
