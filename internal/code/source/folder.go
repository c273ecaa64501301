package source

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
)

// A Folder is a folder on disk or in a commit.
type Folder struct {
	Path   string      // absolute on disk; from the top of the repository in a commit
	Commit *git.Commit // nil on disk

	overlay gocmd.Overlay // only today's packages have one
}

// Join returns the folder that a path leads to from d. An absolute path leads to the disk.
func (d Folder) Join(path string) Folder {
	if filepath.IsAbs(path) {
		return Folder{Path: filepath.Clean(path)}
	}
	d.Path = filepath.Join(d.Path, path)
	return d
}

// Read returns the content of a file in or below d. The name may come from a profile, so it must not lead out of d.
func (d Folder) Read(name string) ([]byte, error) {
	switch file := filepath.Join(d.Path, name); {
	case d.Path == "" || !filepath.IsLocal(name):
		return nil, fs.ErrInvalid
	case d.Commit != nil:
		return d.Commit.ReadFile(file)
	default:
		return os.ReadFile(d.overlay.Apply(file))
	}
}

// Above returns the nearest folder, from d up, that has the named file, and the file's content. That is nil if none has it.
func (d Folder) Above(name string) (Folder, []byte) {
	for ; ; d.Path = filepath.Dir(d.Path) {
		if data, err := d.Read(name); err == nil {
			return d, data
		}
		if d.Path == filepath.Dir(d.Path) {
			return d, nil
		}
	}
}

// list returns the sorted names in d, or none if it cannot be read.
func (d Folder) list() (names []string) {
	if d.Commit != nil {
		names, _ = d.Commit.List(d.Path)
		return names
	}
	entries, _ := os.ReadDir(d.Path)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}
