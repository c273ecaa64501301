package store

import (
	"go/build"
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

// owner returns the folder of the command that home is refreshed for, or "" if that is home's own.
// It is the one that p was recorded from, and failing that the one whose folder holds the file.
func owner(home string, p *profile.Profile) string {
	own, err := filepath.Abs(filepath.Dir(home))
	if err != nil || home == "" {
		return ""
	}
	top := own
	for !exists(filepath.Join(top, "go.mod")) && top != filepath.Dir(top) {
		top = filepath.Dir(top)
	}
	var recorded []string
	for _, f := range p.Function {
		if linkname.Package(f.Name) == "main" {
			recorded = append(recorded, path.Dir(strings.ReplaceAll(f.Filename, `\`, "/")))
		}
	}
	slices.Sort(recorded)
	var candidates []string
	for _, dir := range slices.Compact(recorded) {
		for more := true; more; _, dir, more = strings.Cut(dir, "/") {
			candidates = append(candidates, filepath.Join(top, dir))
		}
	}
	for _, dir := range append(candidates, filepath.Dir(pgofile.Resolve(home))) {
		if !pgofile.SamePlace(filepath.Join(dir, pgofile.DefaultName), home) {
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

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}
