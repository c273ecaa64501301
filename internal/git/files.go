package git

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// This file reads single files as a checkout would give them. Unlike the rest of the package
// it lets git apply the user's filters, so that a profile in Git LFS can be read, and fetch what a partial clone lacks.

// A Reader reads as much of a file as the caller can use.
type Reader func(io.Reader) ([]byte, error)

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
		if *stages[fields[2]], err = checkedOut(ctx, dir, ":"+fields[2]+":./"+name, io.ReadAll); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// checkedOut returns a file that git names as in "HEAD:./default.pgo".
func checkedOut(ctx context.Context, dir, object string, read Reader) ([]byte, error) {
	cmd := fetchingCommand(ctx, dir, "cat-file", "--filters", object)
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return nil, err
	}
	data, err := read(out)
	_, rest := io.Copy(io.Discard, out)
	if err = cmp.Or(err, rest, cmd.Wait()); err != nil {
		reason, _, _ := strings.Cut(complaint.String(), "\n")
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("git cat-file: %s (%w)", reason, err))
	}
	return data, nil
}

// SparseFile returns a file that a sparse checkout leaves out of the work tree, or nil if the path from dir is not of such a one.
func SparseFile(ctx context.Context, dir, path string, read Reader) ([]byte, error) {
	path = filepath.ToSlash(path)
	if listing, _ := output(ctx, dir, "ls-files", "-t", "--", path); !strings.HasPrefix(listing, "S ") { // Outside a repository there is none.
		return nil, ctx.Err()
	}
	return checkedOut(ctx, dir, ":./"+path, read)
}

// FileAt returns the file at a path from dir in a commit, or nil if the commit has none there. The path may lead into a submodule.
func FileAt(ctx context.Context, dir string, c Commit, file string, read Reader) ([]byte, error) {
	file = filepath.ToSlash(file)
	for part := file; part != "." && part != "/" && path.Base(part) != ".."; part = path.Dir(part) {
		listing, err := output(ctx, dir, "ls-tree", "-z", c.Hash, "--", part)
		entry := strings.Fields(listing) // the mode, the type, the object and the name
		switch {
		case err != nil:
			return nil, err
		case len(entry) < 3:
			continue
		case entry[0] == submoduleMode:
			return FileAt(ctx, filepath.Join(dir, part), Commit{Hash: entry[2]}, strings.TrimPrefix(file, part+"/"), read)
		case part != file:
			return nil, nil
		case entry[0] == symlinkMode:
			return nil, fmt.Errorf("it is a symbolic link in %s; name the file that it leads to, as in REVISION:PATH", c.Hash)
		}
		return checkedOut(ctx, dir, c.Hash+":./"+file, read)
	}
	return nil, nil
}

// Named returns the paths from dir of the files below it that have a base name, in a commit. With
// the zero Commit it returns those in the work tree that git does not ignore, and those in its submodules.
func Named(ctx context.Context, dir string, c Commit, base string) ([]string, error) {
	commands := [][]string{{"ls-tree", "-r", "-z", "--name-only", c.Hash}}
	if c.Hash == "" {
		commands = [][]string{{"ls-files", "-z", "--recurse-submodules"}, {"ls-files", "-z", "--others", "--exclude-standard"}}
	}
	var files []string
	for _, args := range commands {
		listing, err := output(ctx, dir, args...)
		if err != nil {
			return nil, err
		}
		files = append(files, strings.Split(listing, "\x00")...)
	}
	return slices.DeleteFunc(files, func(file string) bool { return path.Base(file) != base }), nil
}
