package git

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// maxObjectSize bounds an object in bytes. It is the limit on a profile, and
// far above any source file.
const maxObjectSize = 256 << 20

// An objectReader reads objects through one "git cat-file --batch", started on demand.
type objectReader struct {
	ctx context.Context // bounds the process, which outlives any one call
	dir string

	lacking atomic.Bool // an object was asked for that is not at hand

	mu     sync.Mutex
	closed bool
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	local  map[string]bool // the objects at hand, once the clone proved partial
}

// read returns the content of an object of the given kind. The error wraps
// [fs.ErrNotExist] if there is none at hand, or it is too large.
func (s *objectReader) read(hash, kind string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, fs.ErrClosed
	} else if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	if s.local != nil && isHash(hash) && !s.local[hash] {
		s.lacking.Store(true)
	} else if isHash(hash) {
		data, found, err := s.ask(hash, kind)
		if found {
			return data, nil
		}
		if err != nil {
			s.stop()
			// Asked for what a partial clone lacks and may not fetch, some
			// versions of git exit. List the objects at hand, so that this happens once.
			if listErr := s.listLocal(); listErr != nil {
				return nil, listErr
			} else if s.local[hash] {
				return nil, fmt.Errorf("git cat-file: reading %s %s: %w; run git fsck", kind, hash, err)
			}
			s.lacking.Store(true)
		}
	}
	return nil, fmt.Errorf("git %s %q: %w", kind, hash, fs.ErrNotExist)
}

// ask requests an object from the process, which it starts if need be. An object of
// another kind, or one that is too large, is not found. The caller holds s.mu.
func (s *objectReader) ask(hash, kind string) (data []byte, found bool, err error) {
	if s.cmd == nil {
		if err := s.start(); err != nil {
			return nil, false, err
		}
	}
	if _, err := io.WriteString(s.in, hash+"\n"); err != nil {
		return nil, false, err
	}
	header, err := s.out.ReadString('\n')
	if err != nil {
		return nil, false, err
	}
	f := strings.Fields(header) // "HASH KIND SIZE" or "HASH missing"
	if len(f) != 3 {
		s.lacking.Store(true)
		return nil, false, nil
	}
	size, err := strconv.ParseUint(f[2], 10, 64)
	if err != nil {
		return nil, false, err
	}
	if f[1] != kind || size > maxObjectSize {
		s.stop() // cheaper than reading past it
		return nil, false, nil
	}
	data = make([]byte, size+1) // a newline follows
	if _, err := io.ReadFull(s.out, data); err != nil {
		return nil, false, err
	}
	return data[:size], true, nil
}

func (s *objectReader) start() error {
	cmd := command(s.ctx, s.dir, "cat-file", "--batch")
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.cmd, s.in, s.out = cmd, in, bufio.NewReader(out)
	return nil
}

func (s *objectReader) stop() {
	if s.cmd != nil {
		// The process only reads, so how it ends is of no interest.
		_ = s.in.Close()
		_ = s.cmd.Process.Kill()
		_ = s.cmd.Wait()
		s.cmd = nil
	}
}

func (s *objectReader) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
	s.closed = true
}

// listLocal fills in s.local, once.
func (s *objectReader) listLocal() error {
	if s.local != nil {
		return s.ctx.Err()
	}
	out, err := output(s.ctx, s.dir, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
	if err != nil {
		return err
	}
	s.local = map[string]bool{}
	for hash := range strings.FieldsSeq(out) {
		s.local[hash] = true
	}
	return nil
}

// The modes that git gives to what is no regular file, without leading zeros.
const (
	folderMode    = "40000"
	submoduleMode = "160000"
	symlinkMode   = "120000"
)

// An entry is a file, link or folder in a tree. A submodule is a folder
// without a hash.
type entry struct {
	name, hash string
	mode       fs.FileMode
}

// entries returns the entries of a tree in git's order. If want is not nil, it
// selects them by name.
func (s *objectReader) entries(tree string, want func(name []byte) bool) ([]entry, error) {
	if tree == "" {
		return nil, nil
	}
	data, err := s.read(tree, "tree")
	if err != nil {
		return nil, err
	}
	var list []entry
	for size := len(tree) / 2; len(data) > 0; { // each is "MODE NAME\x00" and a binary hash
		head, rest, _ := bytes.Cut(data, []byte{0})
		mode, name, ok := bytes.Cut(head, []byte(" "))
		if !ok || len(rest) < size {
			return nil, fmt.Errorf("git tree %s is malformed; run git fsck", tree)
		}
		data = rest[size:]
		if want != nil && !want(name) {
			continue
		}
		e := entry{string(name), hex.EncodeToString(rest[:size]), 0o444}
		switch string(bytes.TrimLeft(mode, "0")) {
		case folderMode:
			e.mode = fs.ModeDir | 0o555
		case submoduleMode:
			e.mode, e.hash = fs.ModeDir|0o555, ""
		case symlinkMode:
			e.mode |= fs.ModeSymlink
		}
		list = append(list, e)
	}
	return list, nil
}
