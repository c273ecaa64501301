// Package git reads a git repository's past: it finds the commit that a
// profile was recorded from, and serves that commit's files.
//
// It is the only package that runs git. For history it reads the object database alone:
// it never writes to the repository, and never fetches, so what a shallow or
// partial clone lacks counts as absent. Checkout filters are not applied, and
// submodules look like empty folders.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Repo is an open repository. It is safe for concurrent use.
type Repo struct {
	Root string // the top of the work tree, with symbolic links resolved

	head    string
	shallow bool
	objects *objectReader
}

// A Commit identifies a commit.
type Commit struct {
	Hash, Subject string
	Time          time.Time // committer's, in UTC
}

// Open opens the repository whose work tree holds dir. The Repo works until
// ctx is cancelled, and must be closed. If there is no history to read, the error
// is an [*Unavailable].
func Open(ctx context.Context, dir string) (*Repo, error) {
	out, err := output(ctx, dir, "rev-parse", "--is-shallow-repository", "HEAD^{commit}", "--show-toplevel")
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, whyNotOpened(dir, err)
	}
	lines := strings.SplitN(out, "\n", 3)
	if len(lines) != 3 || !isHash(lines[1]) {
		return nil, fmt.Errorf("%s: git rev-parse printed %q", dir, out)
	}
	root, err := filepath.EvalSymlinks(filepath.FromSlash(lines[2]))
	if err != nil {
		return nil, err
	}
	return &Repo{Root: root, head: lines[1], shallow: lines[0] == "true", objects: &objectReader{ctx: ctx, dir: root}}, nil
}

// Close stops the Repo's child process. Reads fail from then on.
func (r *Repo) Close() { r.objects.close() }

// Resolve returns the commit that rev names, in git's revision syntax.
func (r *Repo) Resolve(ctx context.Context, rev string) (Commit, error) {
	unknown := fmt.Errorf("%q is not a commit in %s; check the name, or fetch it first", rev, r.Root)
	if strings.HasPrefix(rev, "-") {
		return Commit{}, unknown
	}
	// Two steps, because a revision such as ":/text" would swallow a suffix.
	hash := rev
	for _, suffix := range []string{"", "^{commit}"} {
		var err error
		hash, err = output(ctx, r.Root, "rev-parse", "--verify", "--quiet", hash+suffix)
		if ctx.Err() != nil {
			return Commit{}, ctx.Err()
		} else if err != nil || !isHash(hash) {
			return Commit{}, unknown
		}
	}
	c, _, err := r.commit(hash)
	return c, err
}

// commit reads a commit and the hash of its tree.
func (r *Repo) commit(hash string) (c Commit, tree string, err error) {
	data, err := r.objects.read(hash, "commit")
	if err != nil {
		return Commit{}, "", err
	}
	header, message, _ := strings.Cut(string(data), "\n\n")
	c.Hash = hash
	c.Subject, _, _ = strings.Cut(message, "\n")
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			tree = value
		case "committer": // name <address> seconds zone
			var seconds int64
			if _, err := fmt.Sscan(value[strings.LastIndex(value, ">")+1:], &seconds); err == nil {
				c.Time = time.Unix(seconds, 0).UTC()
			}
		}
	}
	return c, tree, nil
}

// Versions returns the distinct contents that the file at the repo-relative
// path had in the last limit commits that changed it, newest first.
func (r *Repo) Versions(ctx context.Context, path string, limit int) ([][]byte, error) {
	if limit <= 0 {
		return nil, nil
	}
	path = filepath.ToSlash(path)
	revs, err := r.list(ctx, limit, r.head, "--", path)
	if err != nil {
		return nil, err
	}
	var versions [][]byte
	for _, rev := range revs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		data, err := r.tree(rev.hash).ReadFile(path)
		if errors.Is(err, os.ErrNotExist) {
			continue // the commit deleted it, or the clone lacks it
		} else if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(versions, func(v []byte) bool { return bytes.Equal(v, data) }) {
			versions = append(versions, data)
		}
	}
	return versions, nil
}

// A revision is a commit as listed for a search.
type revision struct {
	hash, tree          string
	committed, authored int64 // Unix seconds
}

// list returns the commits that git rev-list selects, newest first and at most
// limit of them. A limit of 0 sets none.
func (r *Repo) list(ctx context.Context, limit int, selection ...string) ([]revision, error) {
	// Without --encoding, the output follows the user's i18n.logOutputEncoding.
	args := []string{"rev-list", "--encoding=UTF-8", "--format=%H %T %ct %at"}
	if limit > 0 {
		args = append(args, "--max-count="+strconv.Itoa(limit))
	}
	out, err := output(ctx, r.Root, append(args, selection...)...)
	if err != nil {
		return nil, err
	}
	var revs []revision
	for line := range strings.SplitSeq(out, "\n") {
		if f := strings.Split(line, " "); len(f) == 4 { // not the "commit HASH" line before each
			committed, _ := strconv.ParseInt(f[2], 10, 64) // a broken date counts as 1970
			authored, _ := strconv.ParseInt(f[3], 10, 64)
			revs = append(revs, revision{f[0], f[1], committed, authored})
		}
	}
	return revs, nil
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
