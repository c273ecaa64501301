package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/bridge"
	"github.com/pgorefresh/pgorefresh/internal/diff"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/internal/report"
)

// A side is one of the two things that diff compares.
type side struct {
	kind   sideKind
	name   string     // as on the command line
	commit git.Commit // of a revision
	path   string     // from the working folder, for REVISION:PATH
}

type sideKind int

const (
	workTree sideKind = iota
	namedFile
	revision
)

// diff compares two versions of each profile.
func (c *command) diff() error {
	if len(c.args) > 2 {
		return usagef("diff takes at most two files or revisions; to compare one package's profile, add -C with its folder")
	}
	names := [2]string{"HEAD", ""}
	copy(names[:], c.args)
	if len(c.args) == 1 && c.isOwnProfile(c.args[0]) {
		names = [2]string{"HEAD", c.args[0]} // as git diff takes it
	}
	old, err := c.parseSide(names[0])
	if err != nil {
		return err
	}
	now, err := c.parseSide(names[1])
	if err != nil {
		return err
	}
	paths, err := c.profilePaths(old, now)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := c.diffAt(old, now, path); err != nil {
			c.fail(err)
		}
	}
	return nil
}

// isOwnProfile reports whether a name is that of a default.pgo in the working folder or below it.
func (c *command) isOwnProfile(name string) bool {
	relative, err := filepath.Rel(resolve(c.path(".")), resolve(c.path(name)))
	return err == nil && filepath.IsLocal(relative) && filepath.Base(name) == profileName && exists(c.path(name))
}

func (c *command) parseSide(name string) (side, error) {
	if name == "" {
		return side{kind: workTree}, nil
	}
	if info, err := os.Stat(c.path(name)); err == nil && !info.IsDir() {
		return side{kind: namedFile, name: name}, nil
	}
	s := side{kind: revision, name: name}
	commit, path, hasPath := strings.Cut(name, ":")
	if strings.Contains(commit, "..") && !strings.HasPrefix(commit, "../") {
		return s, usagef("%s is no file, and diff takes no range; give the two revisions as two arguments", name)
	}
	repo, err := git.Open(c.ctx, c.path("."))
	if err != nil {
		return s, fmt.Errorf("%s is no file, and no revision can be read here (%w); name two files to compare", name, err)
	}
	defer repo.Close()
	if s.commit, err = repo.Resolve(c.ctx, commit); err != nil {
		return s, fmt.Errorf("%s is no file, and %w; for a package's folder, use -C", name, err)
	}
	if hasPath && !strings.HasPrefix(path, "./") && !strings.HasPrefix(path, "../") { // Git takes it from the top.
		path, err = filepath.Rel(resolve(c.path(".")), filepath.Join(repo.Root, path))
	}
	s.path = path
	return s, err
}

// profilePaths returns the paths from the working folder of the profiles to compare: the one that
// a side names, or that in the folder, or else all that git knows below it.
func (c *command) profilePaths(old, now side) ([]string, error) {
	if path := cmp.Or(old.path, now.path); path != "" || (old.kind == namedFile && now.kind == namedFile) {
		return []string{path}, nil
	}
	if now.kind == namedFile && filepath.Base(now.name) == profileName {
		return []string{now.name}, nil
	}
	if exists(c.path(profileName)) {
		return []string{profileName}, nil
	}
	var paths []string
	for _, s := range []side{old, now} {
		if s.kind != namedFile {
			found, _ := git.Named(c.ctx, c.path("."), s.commit, profileName) // Outside a repository there are none.
			paths = append(paths, found...)
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	switch {
	case len(paths) == 0:
		return nil, fmt.Errorf("there is no %s in this folder or below it; name two files to compare, or its folder with -C", profileName)
	case len(paths) > 1 && (old.kind == namedFile || now.kind == namedFile):
		return nil, usagef("there are %d profiles below this folder; name the one to compare the file with, or its folder with -C", len(paths))
	}
	return paths, nil
}

// readSide returns a side's profile at a path, and what to call it. It has no bytes if there is no such file.
func (c *command) readSide(s side, path string) (name string, data []byte, err error) {
	switch {
	case s.kind == namedFile:
		data, err = os.ReadFile(c.path(s.name))
		return s.name, data, err
	case s.kind == workTree:
		if data, err = os.ReadFile(c.path(path)); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return path, data, err
	case s.path != "":
		if data, err = git.FileAt(c.ctx, c.path("."), s.commit, s.path); data == nil && err == nil {
			err = errors.New("that revision has no such file; check the path, which starts at the top of the repository")
		}
		return s.name, data, err
	}
	data, err = git.FileAt(c.ctx, c.path("."), s.commit, path)
	return s.name + ":" + filepath.ToSlash(path), data, err
}

func (c *command) diffAt(old, now side, path string) error {
	var names [2]string
	var sizes [2]int64
	var contents [2]diff.Content
	for i, s := range []side{old, now} {
		name, data, err := c.readSide(s, path)
		if err == nil {
			contents[i], err = contentOf(data)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		names[i], sizes[i] = name, int64(len(data))
	}
	d := report.FileDiff{
		Version: bridge.ReportVersion,
		Old:     names[0],
		New:     names[1],
		Diff:    diff.Compare(contents[0], contents[1]),
		Size:    report.FileSize{Before: sizes[0], After: sizes[1]},
	}
	c.diffs = append(c.diffs, d)
	if c.json {
		return report.JSON(c.stdout, d)
	}
	c.printer().Diff(d)
	return nil
}

func contentOf(data []byte) (diff.Content, error) {
	p, err := pgofile.Decode(data)
	if err != nil {
		return diff.Content{}, err
	}
	return diff.Read(p)
}
