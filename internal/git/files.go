package git

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// This file reads single files as a checkout would give them. Unlike the rest of the package
// it lets git apply the user's filters, so that a profile in Git LFS can be read.

// Conflict holds the versions of a file that a merge could not join. One is nil if that side has no such file.
type Conflict struct {
	Base, Ours, Theirs []byte
}

// Conflicted returns the versions of a file in the index, or nil if it is not in conflict or git cannot tell.
func Conflicted(ctx context.Context, file string) (*Conflict, error) {
	dir, name := filepath.Dir(file), filepath.Base(file)
	listing, err := output(ctx, dir, "ls-files", "--unmerged", "-z", "--", name)
	if err != nil || listing == "" {
		return nil, ctx.Err()
	}
	c := new(Conflict)
	stages := map[string]*[]byte{"1": &c.Base, "2": &c.Ours, "3": &c.Theirs}
	for entry := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		fields := strings.Fields(entry) // the mode, the object, the stage and the name
		if len(fields) < 3 || stages[fields[2]] == nil {
			return nil, fmt.Errorf("git ls-files printed %q", entry)
		}
		if *stages[fields[2]], err = checkedOut(ctx, dir, ":"+fields[2]+":./"+name); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// checkedOut returns a file that git names as in "HEAD:./default.pgo".
func checkedOut(ctx context.Context, dir, object string) ([]byte, error) {
	return outputBytes(ctx, dir, "cat-file", "--filters", object)
}

// FileAt returns the file at a path from dir in a commit, or nil if the commit has none there.
func FileAt(ctx context.Context, dir string, c Commit, path string) ([]byte, error) {
	path = filepath.ToSlash(path)
	listing, err := output(ctx, dir, "ls-tree", "-z", c.Hash, "--", path)
	if err != nil || listing == "" {
		return nil, err
	}
	if strings.HasPrefix(listing, symlinkMode+" ") {
		return nil, fmt.Errorf("it is a symbolic link in %s; name the file that it leads to, as in REVISION:PATH", c.Hash)
	}
	return checkedOut(ctx, dir, c.Hash+":./"+path)
}

// Named returns the paths from dir of the files below it that have a base name, in a commit. With
// the zero Commit it returns those in the work tree that git does not ignore.
func Named(ctx context.Context, dir string, c Commit, base string) ([]string, error) {
	args := []string{"ls-tree", "-r", "-z", "--name-only", c.Hash}
	if c.Hash == "" {
		args = []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}
	}
	listing, err := output(ctx, dir, args...)
	return slices.DeleteFunc(strings.Split(listing, "\x00"), func(file string) bool { return path.Base(file) != base }), err
}
