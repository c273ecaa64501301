package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/internal/store"
)

// A side is one of the two things that diff compares: a file, a revision, or else the work tree.
type side struct {
	name   string // as on the command line; empty for the work tree
	isFile bool
	commit git.Commit // of a revision
	path   string     // from the working folder, for REVISION:PATH
}

// A Comparison is what the diff command is asked: two sides, and the profiles to compare on them.
type Comparison struct {
	Paths []string // from the working folder

	dir      string
	old, now side
}

// NewComparison takes at most two files or revisions, as they are named from dir. They are HEAD and the work tree by default.
func NewComparison(ctx context.Context, dir string, args []string) (c Comparison, err error) {
	c.dir = cmp.Or(dir, ".")
	names := [2]string{"HEAD", ""}
	copy(names[:], args)
	if len(args) == 1 && c.isOwnProfile(args[0]) {
		names = [2]string{"HEAD", args[0]} // as git diff takes it
	}
	if c.old, err = c.parseSide(ctx, names[0]); err != nil {
		return c, err
	}
	if c.now, err = c.parseSide(ctx, names[1]); err != nil {
		return c, err
	}
	c.Paths, err = c.profilePaths(ctx)
	return c, err
}

// Files says how one profile differs between the two sides.
type Files struct {
	Version int    `json:"version"`
	Old     string `json:"old"` // what was compared, such as "HEAD:default.pgo"
	New     string `json:"new"`
	Diff
	Size store.FileSize `json:"size"`
}

// At compares the two versions of the profile at one of c.Paths.
func (c Comparison) At(ctx context.Context, path string) (Files, error) {
	var names [2]string
	var sizes [2]int64
	var contents [2]Content
	for i, s := range []side{c.old, c.now} {
		name, data, err := c.readSide(ctx, s, path)
		if err == nil {
			contents[i], err = Decode(data)
		}
		if err != nil {
			return Files{}, fmt.Errorf("%s: %w", name, err)
		}
		names[i], sizes[i] = name, int64(len(data))
	}
	return Files{
		Version: bridge.ReportVersion,
		Old:     names[0],
		New:     names[1],
		Diff:    Compare(contents[0], contents[1]),
		Size:    store.FileSize{Before: sizes[0], After: sizes[1]},
	}, nil
}

// isOwnProfile reports whether a name is that of a default.pgo in the working folder or below it.
func (c Comparison) isOwnProfile(name string) bool {
	relative, err := filepath.Rel(pgofile.Resolve(c.dir), pgofile.Resolve(pgofile.From(c.dir, name)))
	return err == nil && filepath.IsLocal(relative) && filepath.Base(name) == pgofile.DefaultName && pgofile.Exists(pgofile.From(c.dir, name))
}

func (c Comparison) parseSide(ctx context.Context, name string) (side, error) {
	if name == "" {
		return side{}, nil
	}
	if info, err := os.Stat(pgofile.From(c.dir, name)); err == nil && !info.IsDir() {
		return side{name: name, isFile: true}, nil
	}
	s := side{name: name}
	commit, path, hasPath := strings.Cut(name, ":")
	if strings.Contains(commit, "..") && !strings.HasPrefix(commit, "../") {
		return s, problem.Usagef("%s is no file, and diff takes no range; give the two revisions as two arguments", name)
	}
	repo, err := git.Open(ctx, c.dir)
	if err != nil {
		return s, fmt.Errorf("%s is no file, and no revision can be read here (%w); name two files to compare", name, err)
	}
	defer repo.Close()
	if s.commit, err = repo.Resolve(ctx, commit); err != nil {
		return s, fmt.Errorf("%s is no file, and %w; for a package's folder, use -C", name, err)
	}
	if hasPath && !strings.HasPrefix(path, "./") && !strings.HasPrefix(path, "../") { // Git takes it from the top.
		path, err = filepath.Rel(pgofile.Resolve(c.dir), filepath.Join(repo.Root, path))
	}
	s.path = path
	return s, err
}

// profilePaths returns the paths from the working folder of the profiles to compare: the one that
// a side names, or that in the folder, or else all that git knows below it.
func (c Comparison) profilePaths(ctx context.Context) ([]string, error) {
	old, now := c.old, c.now
	if path := cmp.Or(old.path, now.path); path != "" || (old.isFile && now.isFile) {
		return []string{path}, nil
	}
	if now.isFile && filepath.Base(now.name) == pgofile.DefaultName {
		return []string{now.name}, nil
	}
	if pgofile.Exists(pgofile.From(c.dir, pgofile.DefaultName)) {
		return []string{pgofile.DefaultName}, nil
	}
	var paths []string
	for _, s := range []side{old, now} {
		if !s.isFile {
			found, _ := git.Named(ctx, c.dir, s.commit, pgofile.DefaultName) // Outside a repository there are none.
			paths = append(paths, found...)
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	switch {
	case len(paths) == 0:
		return nil, fmt.Errorf("there is no %s in this folder or below it; name two files to compare, or its folder with -C", pgofile.DefaultName)
	case len(paths) > 1 && (old.isFile || now.isFile):
		return nil, problem.Usagef("there are %d profiles below this folder; name the one to compare the file with, or its folder with -C", len(paths))
	}
	return paths, nil
}

// readSide returns a side's profile at a path, and what to call it. It has no bytes if there is no such file.
func (c Comparison) readSide(ctx context.Context, s side, path string) (name string, data []byte, err error) {
	switch {
	case s.isFile:
		data, err = pgofile.Load(pgofile.From(c.dir, s.name))
		return s.name, data, err
	case s.name == "":
		if data, err = pgofile.Load(pgofile.From(c.dir, path)); errors.Is(err, fs.ErrNotExist) {
			data, err = git.SparseFile(ctx, c.dir, path, pgofile.ReadAll)
		}
		return path, data, err
	case s.path != "":
		if data, err = git.FileAt(ctx, c.dir, s.commit, s.path, pgofile.ReadAll); data == nil && err == nil {
			err = errors.New("that revision has no such file; check the path, which starts at the top of the repository")
		}
		return s.name, data, err
	}
	data, err = git.FileAt(ctx, c.dir, s.commit, path, pgofile.ReadAll)
	return s.name + ":" + filepath.ToSlash(path), data, err
}
