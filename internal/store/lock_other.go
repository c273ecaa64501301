//go:build !unix

package store

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// lockFolder locks an empty file that stands for the folder, since Windows cannot lock a folder.
func lockFolder(dir string) (unlock func(), err error) {
	name := fmt.Sprintf("pgorefresh-%.8x.lock", sha256.Sum256([]byte(strings.ToLower(dir))))
	return lockedfile.MutexAt(filepath.Join(os.TempDir(), name)).Lock()
}
