package pgofile

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/pprof/profile"
	"golang.org/x/sync/errgroup"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/dev/edgestest"
)

func encoded(t testing.TB, p *profile.Profile) []byte {
	data, err := Encode(p)
	must(t, err)
	return data
}

// checkAlone checks that path holds want and is the only file in its folder.
func checkAlone(t *testing.T, path string, want []byte) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	if !bytes.Equal(got, want) {
		t.Errorf("%s has other content than expected: %d bytes, want %d", path, len(got), len(want))
	}
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if len(entries) != 1 {
		t.Errorf("folder holds %v, want one file", entries)
	}
}

func TestWrite(t *testing.T) {
	t.Chdir(t.TempDir())
	labelled := func() *profile.Profile {
		p := cpuProfile(3, 5)
		p.Sample[0].Label = map[string][]string{"a": {"1"}, "b": {"2"}, "c": {"3"}, "d": {"4"}}
		return p
	}
	must(t, Write("default.pgo", labelled()))
	checkAlone(t, "default.pgo", encoded(t, labelled()))
	if got, want := edgestest.Preprofile(t, "default.pgo"), edges.Of(labelled()); !maps.Equal(got, want) {
		t.Errorf("the toolchain reads %v, want %v", got, want)
	}
	must(t, Write("default.pgo", &profile.Profile{}))
	if got := edgestest.Preprofile(t, "default.pgo"); len(got) != 0 {
		t.Errorf("the toolchain reads %v from an empty profile", got)
	}
	must(t, Write(os.DevNull, labelled()))
	checkError(t, Write(".", labelled()), ".", "is a directory")
	checkError(t, Write("no/folder", labelled()), "no/folder", "not written")
}

func TestWriteRefusesBadOutput(t *testing.T) {
	for want, edit := range map[string]func(*profile.Profile){
		"negative": func(p *profile.Profile) { p.Sample[0].Value[0] = -1 },
		"other edges": func(p *profile.Profile) { // a Location missing from the table, under another's ID
			p.Sample[1].Location[0] = &profile.Location{ID: 2}
		},
		"start line": func(p *profile.Profile) {
			for _, f := range p.Function {
				f.StartLine = 0
			}
		},
	} {
		path, p := tempFile(t, []byte("old")), cpuProfile(3, 5)
		edit(p)
		checkError(t, Write(path, p), path, want)
		checkAlone(t, path, []byte("old"))
	}
}

func TestConcurrentWriters(t *testing.T) {
	a, b := cpuProfile(500, 1), cpuProfile(900, 2)
	path := tempFile(t, encoded(t, a))
	var g errgroup.Group
	for _, p := range []*profile.Profile{a, b} {
		g.Go(func() error {
			for range 10 {
				if err := Write(path, p); err != nil {
					return err
				}
				got, err := Read(path)
				if err != nil {
					return err
				}
				if total := edges.Of(got).Total(); total != 500 && total != 1800 {
					t.Errorf("total weight %d belongs to neither writer", total)
				}
			}
			return nil
		})
	}
	must(t, g.Wait())
	must(t, Write(path, b))
	checkAlone(t, path, encoded(t, b))
}
