package store

import (
	"bytes"
	"go/build"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
)

// Commands share a profile when the default.pgo of one is a symbolic link to another's, or when both link to one file.
// It can follow only one command's code, and that must be the same whichever of them a run names.

// A host and its plugins must compile their common packages alike, so each has a copy of one profile. Those are shared too.

// owner returns the folder of the command that home is refreshed for, or "" if that is home's own. Of the commands whose default.pgo
// is the same as home, it is the one that p was recorded from, and failing that the one at the top of the module, or whose folder holds the file.
func owner(home string, p *profile.Profile, same func(a, b string) bool) string {
	own, err := filepath.Abs(filepath.Dir(home))
	if err != nil || home == "" {
		return ""
	}
	var recorded []string
	for _, f := range p.Function {
		if linkname.Package(f.Name) == "main" {
			recorded = append(recorded, path.Dir(strings.ReplaceAll(f.Filename, `\`, "/")))
		}
	}
	slices.Sort(recorded)
	var candidates []string
	top := moduleRoot(own)
	for _, dir := range slices.Compact(recorded) {
		for more := true; more; _, dir, more = strings.Cut(dir, "/") {
			candidates = append(candidates, filepath.Join(top, dir))
		}
	}
	// The paths of a command at the top of its module have no part in common with the folder's.
	for _, dir := range append(candidates, top, filepath.Dir(pgofile.Resolve(home))) {
		if !same(filepath.Join(dir, pgofile.DefaultName), home) {
			continue
		}
		if pgofile.SameFile(dir, own) {
			return ""
		}
		if pkg, _ := build.ImportDir(dir, 0); pkg.Name == "main" {
			return dir
		}
	}
	return ""
}

// moduleRoot returns the nearest folder with a go.mod, from an absolute one upward. Without any it returns dir.
func moduleRoot(dir string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if exists(filepath.Join(top, "go.mod")) {
			return top
		}
	}
	return dir
}

// sameBytes reports whether two profiles can be read, and are equal.
func sameBytes(a, b string) bool {
	if fileSize(a) != fileSize(b) {
		return false
	}
	first, _ := pgofile.Load(a) // What cannot be read has no bytes.
	second, _ := pgofile.Load(b)
	return first != nil && bytes.Equal(first, second)
}

// copiesOf returns the other default.pgo files in home's module that are equal to it.
func copiesOf(home string) ([]string, error) {
	dir, err := filepath.Abs(filepath.Dir(home))
	if err != nil {
		return nil, err
	}
	var copies []string
	top := moduleRoot(dir)
	err = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // No build reads that folder either.
		case entry.IsDir() && file != top && (entry.Name()[0] == '.' || entry.Name() == "testdata"):
			return fs.SkipDir
		case entry.Type().IsRegular() && pgofile.IsDefault(file) && !pgofile.SamePlace(file, home) && sameBytes(file, home):
			copies = append(copies, file)
		}
		return nil
	})
	return copies, err
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}
