package scenario

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

var (
	fixtureFolder = regexp.MustCompile(`(^|/)testdata/|^benchmarks/pairs/`)
	absolutePath  = regexp.MustCompile(`^([A-Za-z]:)?[/\\]`)
	systemLibrary = regexp.MustCompile(`^(/usr)?/lib(64)?/`)
)

// A stored profile should say nothing of the folders of whoever recorded it.
func TestStoredProfilesHoldNoBuildPath(t *testing.T) {
	profiles := storedProfiles(t)
	if len(profiles) == 0 {
		t.Fatalf("%s holds no profile", Root)
	}
	for _, name := range profiles {
		p, err := pgofile.Read(filepath.Join(Root, name))
		Must(t, err)
		for _, m := range p.Mapping {
			if absolutePath.MatchString(m.File) && !systemLibrary.MatchString(m.File) {
				t.Errorf("%s maps %s; cut that to its base name", name, m.File)
			}
		}
		for _, f := range p.Function {
			if absolutePath.MatchString(f.Filename) {
				t.Errorf("%s names %s; record it from a build with -trimpath", name, f.Filename)
				break
			}
		}
	}
}

// storedProfiles lists the profiles of the tests and benchmarks, relative to Root.
func storedProfiles(t *testing.T) []string {
	var names []string
	Must(t, fs.WalkDir(os.DirFS(Root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		isProfile := path.Ext(name) == ".pprof" || path.Ext(name) == ".pgo"
		if isProfile && fixtureFolder.MatchString(name) {
			names = append(names, name)
		}
		return nil
	}))
	return names
}
