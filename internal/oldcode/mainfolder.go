package oldcode

import (
	"io/fs"
	"path"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
)

// mainFolder returns the folder of an old tree that held the profiled main package. That
// is the expected one, unless the recorded paths lead to another whose files agree better
// with the samples, as when package main has since become a library with a command beside it.
func mainFolder(q *inquiry, expected folder) folder {
	top, goMod := expected.above("go.mod")
	if goMod == nil {
		return expected
	}
	byFile := map[string][]*match.Sampled{}
	for _, f := range q.declared {
		if linkname.Package(f.Name) == "main" && f.Mode == match.Expected {
			byFile[f.File] = append(byFile[f.File], f)
		}
	}
	score := func(d folder) (total float64) {
		for file, funcs := range byFile {
			content, _ := d.read(path.Base(file)) // A missing file agrees with nothing.
			total += agreement(content, funcs)
		}
		return total
	}
	dirs := []string{"."}
	for file := range byFile {
		dirs = append(dirs, suffixes(path.Dir(file))...)
	}
	slices.Sort(dirs)
	best, most := expected, score(expected)
	for _, dir := range slices.Compact(dirs) {
		if !fs.ValidPath(dir) {
			continue
		}
		if agrees := score(top.join(dir)); agrees > most {
			best, most = top.join(dir), agrees
		}
	}
	return best
}
