package git

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// maxObjectSize bounds an object in bytes. It is the limit on a profile, and
// far above any source file.
const maxObjectSize = 256 << 20

// An objectReader reads objects through one "git cat-file --batch", started on demand.
type objectReader struct {
	ctx context.Context // bounds the process, which outlives any one call
	dir string

	closed bool
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader

	lacking bool               // an object was asked for that is not at hand
	local   map[string]bool    // the objects at hand, once the clone proved partial
	folders map[string][]entry // by hash, since commits share most of their folders
}

// read returns the content of an object of the given kind. The error wraps
// [fs.ErrNotExist] if there is none at hand, or it is too large.
func (s *objectReader) read(hash, kind string) ([]byte, error) {
	if s.closed {
		return nil, fs.ErrClosed
	} else if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	if s.local == nil || s.local[hash] {
		data, err := s.ask(hash, kind)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
		s.stop()
		// Asked for what a partial clone lacks and may not fetch, some
		// versions of git exit. List the objects at hand, so that this happens once.
		if listErr := s.listLocal(); listErr != nil {
			return nil, listErr
		} else if s.local[hash] {
			return nil, fmt.Errorf("git cat-file: reading %s %s: %w; run git fsck", kind, hash, err)
		}
	}
	s.lacking = true
	return nil, fs.ErrNotExist
}

// ask requests an object from the process, which it starts if need be. An object of
// another kind, or one that is too large, counts as missing.
func (s *objectReader) ask(hash, kind string) ([]byte, error) {
	if s.cmd == nil {
		if err := s.start(); err != nil {
			return nil, errors.New("starting git cat-file: " + err.Error()) // Wrapped, a missing git would pass for a missing object.
		}
	}
	if _, err := io.WriteString(s.in, hash+"\n"); err != nil {
		return nil, err
	}
	header, err := s.out.ReadString('\n')
	if err != nil {
		return nil, err
	}
	f := strings.Fields(header) // "HASH KIND SIZE" or "HASH missing"
	if len(f) != 3 {
		s.lacking = true
		return nil, fs.ErrNotExist
	}
	size, err := strconv.ParseUint(f[2], 10, 64)
	if err != nil {
		return nil, err
	}
	if f[1] != kind || size > maxObjectSize {
		s.stop() // cheaper than reading past it
		return nil, fs.ErrNotExist
	}
	data := make([]byte, size+1) // a newline follows
	if _, err := io.ReadFull(s.out, data); err != nil {
		return nil, err
	}
	return data[:size], nil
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

// An entry is a file, link, folder or submodule in a folder.
type entry struct{ mode, name, hash string }

func byName(a, b entry) int { return strings.Compare(a.name, b.name) }

// entries returns what a folder holds, sorted by name. A file holds nothing, and so do
// a submodule and a folder that the clone lacks.
func (s *objectReader) entries(folder entry) ([]entry, error) {
	list, known := s.folders[folder.hash]
	if known || folder.mode != folderMode {
		return list, nil
	}
	data, err := s.read(folder.hash, "tree")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for text, size := string(data), len(folder.hash)/2; text != ""; { // each is "MODE NAME\x00" and a binary hash
		head, rest, _ := strings.Cut(text, "\x00")
		mode, name, ok := strings.Cut(head, " ")
		if !ok || len(rest) < size {
			return nil, fmt.Errorf("git tree %s is malformed; run git fsck", folder.hash)
		}
		list = append(list, entry{strings.TrimLeft(mode, "0"), name, hex.EncodeToString([]byte(rest[:size]))})
		text = rest[size:]
	}
	slices.SortFunc(list, byName)
	s.folders[folder.hash] = list
	return list, nil
}
