package pgofile

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// A Finder finds the profiles below folders. It remembers each answer, unless it is nil.
type Finder map[string][]string

// Below returns the default.pgo files in a folder and below it, in the order of their paths. It
// skips the folders that the go command's patterns do, those of npm, and those that cannot be read.
func (f Finder) Below(top string) []string {
	files, known := f[top]
	if known {
		return files
	}
	if files = filesBelow(top, IsDefault); f != nil {
		f[top] = files
	}
	return files
}

// ModuleFiles returns the go.mod files in the folders that [Finder.Below] searches.
func ModuleFiles(top string) []string {
	return filesBelow(top, func(path string) bool { return filepath.Base(path) == "go.mod" })
}

func filesBelow(top string, wanted func(path string) bool) (files []string) {
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == top:
		case !entry.IsDir() && wanted(path):
			files = append(files, path)
		case entry.IsDir() && (strings.ContainsAny(entry.Name()[:1], "._") || slices.Contains(skippedFolders, entry.Name())):
			return fs.SkipDir
		}
		return nil
	})
	return files
}

var skippedFolders = []string{"testdata", "vendor", "node_modules"}

// ModuleRoot returns the nearest folder with a go.mod, from an absolute one upward. It returns "" if there is none.
func ModuleRoot(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if Exists(filepath.Join(dir, "go.mod")) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}
