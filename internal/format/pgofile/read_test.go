package pgofile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
)

// cpuProfile returns a profile with n edges of the given weight.
func cpuProfile(n int, weight int64) *profile.Profile {
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}},
		PeriodType: &profile.ValueType{Type: "cpu", Unit: "nanoseconds"},
	}
	for i := range n + 1 {
		f := &profile.Function{ID: uint64(i + 1), Name: fmt.Sprint("p.f", i), StartLine: 10}
		p.Function = append(p.Function, f)
		p.Location = append(p.Location, &profile.Location{ID: f.ID, Line: []profile.Line{{Function: f, Line: 12}}})
		if i > 0 {
			p.Sample = append(p.Sample, &profile.Sample{
				Location: []*profile.Location{p.Location[i], p.Location[0]}, Value: []int64{weight},
			})
		}
	}
	return p
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// raw returns a small uncompressed profile after the given edits.
func raw(t testing.TB, edits ...func(*profile.Profile)) []byte {
	p := cpuProfile(3, 5)
	for _, edit := range edits {
		edit(p)
	}
	var buf bytes.Buffer
	must(t, p.WriteUncompressed(&buf))
	return buf.Bytes()
}

func zip(t testing.TB, data []byte) []byte {
	var buf bytes.Buffer
	z := gzip.NewWriter(&buf)
	_, err := z.Write(data)
	must(t, errors.Join(err, z.Close()))
	return buf.Bytes()
}

func tempFile(t testing.TB, data []byte) string {
	path := filepath.Join(t.TempDir(), "default.pgo")
	must(t, os.WriteFile(path, data, 0o666))
	return path
}

func checkError(t *testing.T, err error, path, want string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", want)
	}
	text, named := strings.CutPrefix(err.Error(), path+": ")
	if !named || !strings.Contains(text, want) || !strings.Contains(text, "; ") || strings.Contains(text, "\n") {
		t.Errorf("got %q, want one line with the file, %q and a way out", err, want)
	}
}

func TestReadAccepts(t *testing.T) {
	plain, three := raw(t), edges.Of(cpuProfile(3, 5))
	for name, test := range map[string]struct {
		data []byte
		want edges.Weights
	}{
		"empty":          {nil, nil},
		"empty gzip":     {zip(t, nil), nil},
		"no samples":     {raw(t, func(p *profile.Profile) { p.Sample = nil }), nil},
		"uncompressed":   {plain, three},
		"gzip":           {zip(t, plain), three},
		"gzip in pieces": {slices.Concat(zip(t, plain[:20]), zip(t, plain[20:])), three},
		"no start lines": {raw(t, func(p *profile.Profile) {
			p.Sample = p.Sample[:1]
			for _, f := range p.Function {
				f.StartLine = 0
			}
		}), edges.Weights{{Caller: "p.f0", Offset: 12, Callee: "p.f1"}: 5}},
		"line without function": {raw(t, func(p *profile.Profile) {
			p.Sample = p.Sample[:1]
			p.Location[0].Line[0].Function = nil
		}), edges.Weights{{Callee: "p.f1"}: 5}},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := Read(tempFile(t, test.data))
			must(t, err)
			if got := edges.Of(p); !maps.Equal(got, test.want) {
				t.Errorf("edges are %v, want %v", got, test.want)
			}
		})
	}
}

func TestReadRefuses(t *testing.T) {
	lookup := func(name string, debug int) []byte {
		var buf bytes.Buffer
		must(t, pprof.Lookup(name).WriteTo(&buf, debug))
		return buf.Bytes()
	}
	var traced bytes.Buffer
	must(t, trace.Start(&traced))
	trace.Stop()
	const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
	plain := raw(t)
	zipped := zip(t, plain)
	flipped := slices.Clone(zipped)
	flipped[len(flipped)-6]++
	weigh := func(v int64) func(*profile.Profile) {
		return func(p *profile.Profile) {
			for _, s := range p.Sample {
				s.Value[0] = v
			}
		}
	}
	for i, test := range []struct {
		want string
		data []byte
	}{
		{"Git LFS pointer", []byte(pointer)},
		{"merge conflict", []byte("<<<<<<< HEAD\n" + pointer + "=======\n")},
		{"merge conflict", []byte(pointer + "<<<<<<< HEAD\n")},
		{"HTML", []byte("\n<!DOCTYPE html>\n<title>502</title>")},
		{"is text", []byte("404 page not found\n")},
		{"PREPROFILE", []byte("GO PREPROFILE V1\na\nb\n1 1\n")},
		{"perf.data", []byte("PERFILE2h\x00\x00\x00")},
		{"execution trace", traced.Bytes()},
		{"zip archive", []byte("PK\x03\x04\x14\x00")},
		{"executable", []byte("\x7fELF\x02\x01")},
		{"zstd -dc", []byte("\x28\xb5\x2f\xfd\xa0\x00")},
		{"legacy format", []byte("\x00\x00\x00\x00\x00\x00\x00\x00\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x10\x27")},
		{"UTF-16", []byte("\xff\xfe\x1f\x00")},
		{"not a pprof profile", make([]byte, 100)},
		{"compressed twice", zip(t, zipped)},
		{"damaged", flipped},
		{"concatenated", slices.Concat(plain, plain)},
		{"concatenated", slices.Concat(zipped, zipped)},
		{"concatenated", slices.Concat(zipped, plain)},
		{"concatenated", slices.Concat(plain, zipped)},
		{"heap profile", lookup("heap", 0)},
		{"heap profile", lookup("allocs", 1)},
		{"block or mutex", lookup("block", 0)},
		{"block or mutex", lookup("mutex", 0)},
		{"block or mutex", lookup("mutex", 1)},
		{"goroutine profile", lookup("goroutine", 0)},
		{"goroutine profile", lookup("goroutine", 1)},
		{"goroutine profile", lookup("goroutine", 2)},
		{`"threadcreate/count"`, lookup("threadcreate", 0)},
		{"negative", raw(t, weigh(-1))},
		{"all zero", raw(t, weigh(0))},
		{"overflows", raw(t, weigh(math.MaxInt64/2))},
		{"frames, over the limit", raw(t, func(p *profile.Profile) {
			p.Sample[0].Location = slices.Repeat(p.Location[:1], maxStackDepth+1)
		})},
		{"bytes, over the limit", raw(t, func(p *profile.Profile) { p.Function[0].Name = strings.Repeat("n", maxNameLength+1) })},
		{"line break", raw(t, func(p *profile.Profile) { p.Function[0].Name = "a\nb" })},
	} {
		t.Run(fmt.Sprint(i, " ", test.want), func(t *testing.T) {
			path := tempFile(t, test.data)
			_, err := Read(path)
			checkError(t, err, path, test.want)
		})
	}
}

func TestReadNoFile(t *testing.T) {
	dir := t.TempDir()
	_, err := Read(dir)
	checkError(t, err, dir, "is a directory")

	path := filepath.Join(dir, "default.pgo")
	_, err = Read(path)
	checkError(t, err, path, "record a CPU profile")
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v does not wrap fs.ErrNotExist", err)
	}
}

func TestTruncatedAnywhere(t *testing.T) {
	want := edges.Of(cpuProfile(3, 5))
	for _, data := range [][]byte{raw(t), zip(t, raw(t))} {
		for n := 2; n < len(data); n++ {
			p, err := Decode(data[:n])
			if err == nil && !isGzip(data) && maps.Equal(edges.Of(p), want) {
				continue // only optional fields at the end are gone
			}
			if err == nil || !strings.Contains(err.Error(), "truncated") {
				t.Errorf("first %d of %d bytes: got error %v, want truncation", n, len(data), err)
			}
		}
	}
}

func TestBombs(t *testing.T) {
	const mib = 1 << 20
	emptySamples := zip(t, bytes.Repeat([]byte{fieldSample<<3 | wireBytes, 0}, mib/2))
	for _, test := range []struct {
		want      string
		size      int // MiB, decompressed
		allocated uint64
	}{
		{"MiB uncompressed", 10_000, 128 * mib},
		{"GiB of memory", 64, 192 * mib},
	} {
		path := tempFile(t, bytes.Repeat(emptySamples, test.size))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(path)
		runtime.ReadMemStats(&after)
		checkError(t, err, path, test.want)
		if got := after.TotalAlloc - before.TotalAlloc; got > test.allocated {
			t.Errorf("refusing %d MiB allocated %d MiB", test.size, got/mib)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(raw(f))
	f.Add(zip(f, raw(f)))
	f.Add([]byte("<html>"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Decode(data)
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Errorf("error %q has several lines", err)
			}
			return
		}
		data, err = Encode(p)
		must(t, err)
		again, err := Decode(data)
		must(t, err)
		if !maps.Equal(edges.Of(p), edges.Of(again)) {
			t.Error("encoding changed the edges")
		}
	})
}
