package git

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// A Commit is a commit with its files, which are read on demand until its [Repo] is closed.
// Their paths start at the top of the repository. Symbolic links are followed as long as they stay inside the commit.
type Commit struct {
	Hash string

	tree                string
	committed, authored int64 // Unix seconds
	objects             *objectReader
}

// ReadFile returns the content of a file.
func (c Commit) ReadFile(path string) ([]byte, error) {
	hash, err := c.findFile(path)
	if err != nil {
		return nil, err
	}
	return c.objects.read(hash, "blob")
}

// List returns the sorted names in a folder.
func (c Commit) List(dir string) ([]string, error) {
	found, err := c.find(dir)
	if err != nil {
		return nil, err
	}
	entries, err := c.objects.entries(found)
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.name
	}
	return names, err
}

// findFile returns the hash of the file at a path.
func (c Commit) findFile(path string) (string, error) {
	found, err := c.find(path)
	if err == nil && (found.mode == folderMode || found.mode == submoduleMode) {
		err = fs.ErrNotExist
	}
	return found.hash, err
}

// maxLinks bounds the symbolic links followed in one path, as on Linux.
const maxLinks = 40

// find returns the file or folder that a path leads to.
func (c Commit) find(path string) (entry, error) {
	trail := []entry{{mode: folderMode, hash: c.tree}}
	for todo, links := strings.Split(filepath.ToSlash(path), "/"), 0; len(todo) > 0; {
		step := todo[0]
		todo = todo[1:]
		switch {
		case step == "." || step == "":
			continue
		case step == ".." && len(trail) > 1:
			trail = trail[:len(trail)-1]
			continue
		}
		list, err := c.objects.entries(trail[len(trail)-1])
		if err != nil {
			return entry{}, err
		}
		i, ok := slices.BinarySearchFunc(list, entry{name: step}, byName)
		if !ok {
			return entry{}, fs.ErrNotExist
		}
		if list[i].mode != symlinkMode {
			trail = append(trail, list[i])
			continue
		}
		target, err := c.objects.read(list[i].hash, "blob")
		if err != nil {
			return entry{}, err
		}
		if links++; links > maxLinks || strings.HasPrefix(string(target), "/") {
			return entry{}, fs.ErrNotExist
		}
		todo = append(strings.Split(string(target), "/"), todo...)
	}
	return trail[len(trail)-1], nil
}
