package pgofile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
)

// Encode returns p as a gzipped protocol buffer, laid out so that a small change of p
// changes few bytes. The samples, locations and functions get another order and other
// numbers. Equal profiles give equal bytes. It does not change p.
func Encode(p *profile.Profile) ([]byte, error) {
	message, err := marshal(arrange(p))
	if err != nil {
		return nil, err
	}
	return compress(message)
}

// Write stores p in the named file. It first checks that the encoded bytes
// read back with the same edges and totals, and that "go build" will take them.
//
// A regular file is replaced in one step and keeps its permissions; a symbolic
// link is followed and stays. A failure leaves the old file and no other; only
// a kill can leave a temporary file, which [RemoveLeftovers] knows. A device, a
// pipe or an open descriptor such as /dev/stdout is written to directly.
func Write(path string, p *profile.Profile) error {
	return WriteUnless(path, p, func() error { return nil })
}

// WriteUnless is like [Write], but calls veto at the last moment. If that returns an error, so does WriteUnless.
func WriteUnless(path string, p *profile.Profile, veto func() error) error {
	data, err := Encode(p)
	if err == nil {
		err = readBack(data, p)
	}
	if err != nil {
		return fmt.Errorf("%s: not written, as the output failed its check: %w", path, err)
	}
	if err := veto(); err != nil {
		return err
	}
	if err := store(path, data); errors.Is(err, errDirectory) {
		return fmt.Errorf("%s: %w", path, err)
	} else if err != nil {
		return fmt.Errorf("%s: not written: %w; make sure that its folder exists, is writable and has space, or write elsewhere", path, cause(err))
	}
	return nil
}

// RemoveLeftovers removes the temporary files of writes to path that were killed. No other write to it may be going on.
func RemoveLeftovers(path string) {
	dir, name := filepath.Split(Resolve(path))
	temporary := regexp.MustCompile(`^\.` + regexp.QuoteMeta(name) + `\d{6,}$`)
	entries, _ := os.ReadDir(dir) // What cannot be listed or removed is no reason to fail.
	for _, e := range entries {
		if temporary.MatchString(e.Name()) {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}

func readBack(data []byte, want *profile.Profile) error {
	got, err := Decode(data)
	if err != nil {
		return err
	}
	if !slices.Equal(totals(got), totals(want)) || !maps.Equal(edges.Of(got), edges.Of(want)) {
		return errors.New("it reads back with other edges or totals; please report this as a bug")
	}
	if len(got.Sample) > 0 && !slices.ContainsFunc(got.Sample, showsStartLine) {
		return errors.New("no function has a start line, so go build would refuse it; name the profiled source")
	}
	return nil
}

// showsStartLine reports whether a frame that the compiler reads has a start line.
func showsStartLine(s *profile.Sample) bool {
	return slices.ContainsFunc(s.Location[:min(edges.Window, len(s.Location))], func(loc *profile.Location) bool {
		return slices.ContainsFunc(loc.Line, func(l profile.Line) bool { return l.Function.StartLine != 0 })
	})
}

// totals returns the sum of the samples for each sample type.
func totals(p *profile.Profile) []int64 {
	sums := make([]int64, len(p.SampleType))
	for _, s := range p.Sample {
		for i, v := range s.Value {
			sums[i] += v
		}
	}
	return sums
}

func store(path string, data []byte) error {
	switch info, err := os.Stat(path); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case err == nil && info.IsDir():
		return errDirectory
	case IsStream(path):
		return stream(path, data)
	}
	return replace(Resolve(path), data)
}

func stream(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return cmp.Or(err, f.Close())
}
