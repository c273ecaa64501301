// Package scenario gives tests small programs to edit, and repeatable profiles
// of them.
package scenario

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"golang.org/x/tools/txtar"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

// Root is the top folder of this module.
var Root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "dev", "scenario")); err == nil {
			break
		}
	}
	return dir
}()

// A Pair is a folder in the module's testdata with two versions of a program,
// old and new, and CPU profiles of both.
type Pair string

// The pairs.
const (
	Example Pair = "example" // line shifts, a rename, an extracted helper and a deleted function
	Moves   Pair = "moves"   // a moved package, functions turned into methods and an edited type argument
)

// Path returns the absolute path of one of the pair's files.
func (p Pair) Path(name string) string { return filepath.Join(Root, "testdata", string(p), name) }

const recordedWith = "go1.26.8"

// Profile reads one of the pair's profiles: old, fresh or fresh2. Under another
// toolchain it leaves out the standard library, which is then stale by itself.
func (p Pair) Profile(t testing.TB, name string) *profile.Profile {
	t.Helper()
	read, err := pgofile.Read(p.Path(name + ".pprof"))
	Must(t, err)
	if compiler.ParseRelease(runtime.Version()) != recordedWith {
		for _, s := range read.Sample {
			s.Location = slices.DeleteFunc(slices.Clone(s.Location), func(loc *profile.Location) bool {
				return slices.ContainsFunc(loc.Line, func(l profile.Line) bool { return !strings.HasPrefix(l.Function.Filename, "example.com/") })
			})
		}
		read.Sample = slices.DeleteFunc(read.Sample, func(s *profile.Sample) bool { return len(s.Location) == 0 })
	}
	return read
}

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Copy returns a temporary copy of a folder.
func Copy(t testing.TB, dir string) string {
	t.Helper()
	to := t.TempDir()
	Must(t, os.CopyFS(to, os.DirFS(dir)))
	return to
}

// Extract returns a temporary folder with the files of a txtar archive.
func Extract(t testing.TB, archive string) string {
	t.Helper()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	Must(t, err)
	to := t.TempDir()
	Must(t, os.CopyFS(to, files))
	return to
}

// Rewrite passes every Go file below dir through edit.
func Rewrite(t testing.TB, dir string, edit func(name, text string) string) {
	t.Helper()
	Must(t, filepath.WalkDir(dir, func(file string, _ os.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(file, ".go") {
			return err
		}
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		return os.WriteFile(file, []byte(edit(filepath.Base(file), string(text))), 0o666)
	}))
}

// Replace changes every occurrence of old in the Go files below dir. It ends
// the test if there is none.
func Replace(t testing.TB, dir, old, with string) {
	t.Helper()
	found := false
	Rewrite(t, dir, func(_, text string) string {
		found = found || strings.Contains(text, old)
		return strings.ReplaceAll(text, old, with)
	})
	if !found {
		t.Fatalf("no file in %s holds %q", dir, old)
	}
}

// Save writes a profile to a temporary file and returns its name.
func Save(t testing.TB, p *profile.Profile) string {
	t.Helper()
	data, err := pgofile.Encode(p)
	Must(t, err)
	file := filepath.Join(t.TempDir(), "saved.pgo")
	Must(t, os.WriteFile(file, data, 0o666))
	return file
}
