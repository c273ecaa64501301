package workload

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// A Folder is the absolute path of a temporary folder for profiles and executables.
type Folder string

// NewFolder makes a folder whose name has the given prefix. It must be closed.
func NewFolder(prefix string) (Folder, error) {
	dir, err := os.MkdirTemp("", prefix)
	if err != nil {
		return "", fmt.Errorf("%w; set TMPDIR to a writable folder", err)
	}
	dir, err = filepath.Abs(dir)
	return Folder(dir), err
}

// Close removes the folder.
func (f Folder) Close() error { return os.RemoveAll(string(f)) }

// Store writes a profile or another file, and returns its path. The name is a hash of the
// content, since some keys of the build cache hold only a profile's path.
func (f Folder) Store(data []byte) (string, error) {
	file := filepath.Join(string(f), fmt.Sprintf("%x.pgo", sha256.Sum256(data)))
	if err := os.WriteFile(file, data, 0o600); err != nil {
		return "", fmt.Errorf("%w; set TMPDIR to a folder with space", err)
	}
	return file, nil
}
