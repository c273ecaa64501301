package oldcode

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/match"
)

// This file finds the folder that the profiled package main lay in.

// mainFiles holds the sampled functions of package main, by their recorded files.
type mainFiles map[string][]*match.Sampled

func (s *Side) mainFiles() mainFiles {
	files := mainFiles{}
	for _, f := range s.declared {
		if linkname.Package(f.Name) == "main" && f.Mode == match.Expected {
			files[f.File] = append(files[f.File], f)
		}
	}
	return files
}

// agreement says how well the files in a folder agree with the samples.
func (files mainFiles) agreement(d source.Folder) (total float64) {
	for file, funcs := range files {
		content, _ := d.Read(path.Base(file)) // A missing file agrees with nothing.
		total += agreement(content, funcs)
	}
	return total
}

// below returns the folders below top that the recorded paths may mean, the longest path first and top itself last.
func (files mainFiles) below(top source.Folder) []source.Folder {
	var dirs []string
	for file := range files {
		dirs = append(dirs, suffixes(path.Dir(file))...)
	}
	slices.SortFunc(dirs, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	var folders []source.Folder
	for _, dir := range slices.Compact(append(dirs, ".")) {
		if filepath.IsLocal(dir) {
			folders = append(folders, top.Join(dir))
		}
	}
	return folders
}

// mainFolder returns the folder of an old tree that held the profiled main package. That
// is the expected one, unless the recorded paths lead to another whose files agree better
// with the samples, as when package main has since become a library with a command beside it.
func (s *Side) mainFolder(expected source.Folder) source.Folder {
	top, goMod := expected.Above("go.mod")
	if goMod == nil {
		return expected
	}
	files := s.mainFiles()
	best, most := expected, files.agreement(expected)
	for _, d := range files.below(top) {
		if agrees := files.agreement(d); agrees > most {
			best, most = d, agrees
		}
	}
	return best
}

// OtherCommand returns the folder of another of today's commands if the samples are that one's, and otherwise "".
// Commands that share a library have much code in common, so only package main tells them apart.
// The folder is relative to the module, or to the workspace if there is one.
func (s *Side) OtherCommand() string {
	if s.code.Tree == nil {
		return ""
	}
	files, own := s.mainFiles(), source.Folder{Path: s.code.Tree.Main.Dir}
	ownAgreement := files.agreement(own)
	for _, marker := range []string{"go.mod", "go.work"} {
		top, found := own.Above(marker)
		if found == nil {
			continue
		}
		for _, d := range files.below(top) {
			if d.Path == own.Path && d.Path != top.Path {
				return ""
			}
			// A folder that the recorded path names need only agree as well as this command's.
			// The top folder is tried for any path, so it must agree better.
			agrees := files.agreement(d)
			if agrees == 0 || agrees < ownAgreement || (agrees == ownAgreement && d.Path == top.Path) {
				continue
			}
			if pgofile.IsCommand(d.Path) {
				rel, _ := filepath.Rel(top.Path, d.Path) // Both are clean, and one lies in the other.
				return filepath.ToSlash(rel)
			}
		}
	}
	return ""
}
