// Package git reads a git repository's past: it finds the commit that a
// profile was recorded from, and serves that commit's files.
//
// It is the only package that runs git. A [Repo] reads history from the object database alone:
// it never writes to the repository, and never fetches, so what a shallow or
// partial clone lacks counts as absent. Checkout filters are not applied, and
// submodules look like empty folders. The functions that read a single
// profile, such as [FileAt], instead give what a checkout would.
package git

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// A Repo is an open repository. It is not safe for concurrent use.
type Repo struct {
	Root string // the top of the work tree, with symbolic links resolved

	head    Commit
	shallow bool
	objects *objectReader
}

// Open opens the repository whose work tree holds dir. The Repo works until
// ctx is cancelled, and must be closed. If there is no history to read, the error
// says why, and what to do about it.
func Open(ctx context.Context, dir string) (*Repo, error) {
	out, err := output(ctx, dir, "rev-parse", "--is-shallow-repository", "HEAD^{commit}", "HEAD^{tree}", "--show-toplevel")
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, whyNotOpened(dir, err)
	}
	lines := strings.SplitN(out, "\n", 4)
	if len(lines) != 4 || !isHash(lines[1]) {
		return nil, fmt.Errorf("%s: git rev-parse printed %q", dir, out)
	}
	root, err := filepath.EvalSymlinks(filepath.FromSlash(lines[3]))
	if err != nil {
		return nil, err
	}
	objects := &objectReader{ctx: ctx, dir: root, folders: map[string][]entry{}}
	return &Repo{Root: root, head: Commit{Hash: lines[1], tree: lines[2], objects: objects}, shallow: lines[0] == "true", objects: objects}, nil
}

// Close stops the Repo's child process. Reads fail from then on.
func (r *Repo) Close() {
	r.objects.stop()
	r.objects.closed = true
}

// Resolve returns the commit that rev names, in git's revision syntax.
func (r *Repo) Resolve(ctx context.Context, rev string) (Commit, error) {
	// The command rev-list would also take a flag or a range, so it is given only a hash.
	if !strings.HasPrefix(rev, "-") {
		if hash, err := output(ctx, r.Root, "rev-parse", "--verify", "--quiet", rev); err == nil && isHash(hash) {
			if commits, _ := r.list(ctx, 1, hash, "--"); len(commits) == 1 {
				return commits[0], nil
			}
		}
	}
	return Commit{}, cmp.Or(ctx.Err(), fmt.Errorf("%q is not a commit in %s; check the name, or fetch it first", rev, r.Root))
}

// Versions returns the contents that a file had in the last limit commits that changed
// it, newest first. It leaves out those that cannot be read.
func (r *Repo) Versions(ctx context.Context, path string, limit int) [][]byte {
	commits, _ := r.list(ctx, limit, r.head.Hash, "--", path)
	var versions [][]byte
	for _, c := range commits {
		if data, err := c.ReadFile(path); err == nil {
			versions = append(versions, data)
		}
	}
	return versions
}

// Path returns the path of a file from the top of the repository, with slashes, or "" if it lies outside.
// Symbolic links are resolved in its folder, but the file itself may be one.
func (r *Repo) Path(file string) string {
	if dir := r.Dir(filepath.Dir(file)); dir != "" && file != "" {
		return path.Join(dir, filepath.Base(file))
	}
	return ""
}

// Dir is like Path for a folder.
func (r *Repo) Dir(dir string) string {
	abs, _ := filepath.Abs(dir) // Without an absolute path, Rel fails below.
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		abs = resolved
	}
	rel, err := filepath.Rel(r.Root, abs)
	if dir == "" || err != nil || !filepath.IsLocal(rel) {
		return ""
	}
	return filepath.ToSlash(rel)
}

// list returns the commits that git rev-list selects, newest first and at most
// limit of them. A limit of 0 sets none.
func (r *Repo) list(ctx context.Context, limit int, selection ...string) ([]Commit, error) {
	// Without --encoding, the output follows the user's i18n.logOutputEncoding.
	args := []string{"rev-list", "--encoding=UTF-8", "--format=%H %T %ct %at"}
	if limit > 0 {
		args = append(args, "--max-count="+strconv.Itoa(limit))
	}
	out, err := output(ctx, r.Root, append(args, selection...)...)
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for line := range strings.SplitSeq(out, "\n") {
		if f := strings.Split(line, " "); len(f) == 4 { // not the "commit HASH" line before each
			committed, _ := strconv.ParseInt(f[2], 10, 64) // a broken date counts as 1970
			authored, _ := strconv.ParseInt(f[3], 10, 64)
			commits = append(commits, Commit{f[0], f[1], committed, authored, r.objects})
		}
	}
	return commits, nil
}

// Tracked reports whether git tracks a file. Without git, none is tracked.
func Tracked(ctx context.Context, file string) bool {
	_, err := output(ctx, filepath.Dir(file), "ls-files", "--error-unmatch", "--", filepath.Base(file))
	return err == nil
}

// isHash reports whether s is a full SHA-1 or SHA-256 object name.
func isHash(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}
