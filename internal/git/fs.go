package git

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// maxLinks bounds the symbolic links followed in one path, as on Linux.
const maxLinks = 40

// FS returns the files of a commit, read on demand until r is closed. It
// implements [fs.ReadFileFS] and [fs.ReadDirFS] and is safe for concurrent
// use. Symbolic links are followed as long as they stay inside the commit.
func (r *Repo) FS(c Commit) fs.FS { return r.tree(c.Hash) }

func (r *Repo) tree(commit string) *treeFS {
	return &treeFS{objects: r.objects, root: sync.OnceValues(func() (string, error) {
		_, tree, err := r.commit(commit)
		return tree, err
	})}
}

// A treeFS serves the files of one commit.
type treeFS struct {
	objects *objectReader
	root    func() (string, error)

	mu      sync.Mutex
	folders map[string][]entry // by hash; sorted by name
}

func (t *treeFS) folder(hash string) ([]entry, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if list, ok := t.folders[hash]; ok {
		return list, nil
	}
	list, err := t.objects.entries(hash, nil)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(list, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	if t.folders == nil {
		t.folders = map[string][]entry{}
	}
	t.folders[hash] = list
	return list, nil
}

// find returns the file or folder that name leads to.
func (t *treeFS) find(name string) (entry, error) {
	if !fs.ValidPath(name) {
		return entry{}, fs.ErrInvalid
	}
	root, err := t.root()
	if err != nil {
		return entry{}, err
	}
	trail := []entry{{hash: root, mode: fs.ModeDir | 0o555}}
	for todo, links := strings.Split(name, "/"), 0; len(todo) > 0; {
		at, step := trail[len(trail)-1], todo[0]
		todo = todo[1:]
		switch {
		case !at.mode.IsDir(), step == ".." && len(trail) == 1:
			return entry{}, fs.ErrNotExist
		case step == "..":
			trail = trail[:len(trail)-1]
			continue
		case step == ".", step == "":
			continue
		}
		list, err := t.folder(at.hash)
		if err != nil {
			return entry{}, err
		}
		i, ok := slices.BinarySearchFunc(list, step, func(e entry, name string) int { return strings.Compare(e.name, name) })
		if !ok {
			return entry{}, fs.ErrNotExist
		}
		if list[i].mode&fs.ModeSymlink == 0 {
			trail = append(trail, list[i])
			continue
		}
		target, err := t.objects.read(list[i].hash, "blob")
		if err != nil {
			return entry{}, err
		}
		links++
		if links > maxLinks || path.IsAbs(string(target)) {
			return entry{}, fs.ErrNotExist
		}
		todo = append(strings.Split(string(target), "/"), todo...)
	}
	found := trail[len(trail)-1]
	found.name = path.Base(name)
	return found, nil
}

func (t *treeFS) open(name string) (*file, error) {
	e, err := t.find(name)
	f := &file{info: info{entry: e}}
	if err == nil && e.mode.IsDir() {
		var list []entry
		list, err = t.folder(e.hash)
		for _, e := range list {
			f.unread = append(f.unread, dirEntry{e, t.objects})
		}
	} else if err == nil {
		f.data, err = t.objects.read(e.hash, "blob")
		f.info.size = int64(len(f.data))
		f.reader.Reset(f.data)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return f, nil
}

func (t *treeFS) Open(name string) (fs.File, error) {
	f, err := t.open(name)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (t *treeFS) ReadFile(name string) ([]byte, error) {
	f, err := t.open(name)
	if err != nil {
		return nil, err
	} else if f.info.IsDir() {
		return nil, f.invalid("read")
	}
	return f.data, nil
}

func (t *treeFS) ReadDir(name string) ([]fs.DirEntry, error) {
	f, err := t.open(name)
	if err != nil {
		return nil, err
	}
	return f.ReadDir(-1)
}

// A file is an open file or folder.
type file struct {
	info   info
	data   []byte
	reader bytes.Reader
	unread []fs.DirEntry
}

func (f *file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *file) Close() error               { return nil }

func (f *file) invalid(op string) error {
	return &fs.PathError{Op: op, Path: f.info.name, Err: fs.ErrInvalid}
}

func (f *file) Read(p []byte) (int, error) {
	if f.info.IsDir() {
		return 0, f.invalid("read")
	}
	return f.reader.Read(p)
}

func (f *file) ReadDir(n int) ([]fs.DirEntry, error) {
	switch {
	case !f.info.IsDir():
		return nil, f.invalid("readdir")
	case n > 0 && len(f.unread) == 0:
		return nil, io.EOF
	case n <= 0 || n > len(f.unread):
		n = len(f.unread)
	}
	list := f.unread[:n:n]
	f.unread = f.unread[n:]
	return list, nil
}

func (e entry) Name() string      { return e.name }
func (e entry) IsDir() bool       { return e.mode.IsDir() }
func (e entry) Type() fs.FileMode { return e.mode.Type() }

type info struct {
	entry
	size int64
}

func (i info) Size() int64        { return i.size }
func (i info) Mode() fs.FileMode  { return i.mode }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) Sys() any           { return nil }

type dirEntry struct {
	entry
	objects *objectReader
}

func (d dirEntry) Info() (fs.FileInfo, error) {
	if d.IsDir() {
		return info{entry: d.entry}, nil
	}
	data, err := d.objects.read(d.hash, "blob")
	if err != nil {
		return nil, err
	}
	return info{d.entry, int64(len(data))}, nil
}
