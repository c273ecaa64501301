//go:build !windows

package pgofile

import (
	"path/filepath"

	"github.com/google/renameio/v2"
)

// replace atomically makes data the content of the regular file at path.
func replace(path string, data []byte) error {
	// A file made in the target's own folder inherits that folder's group and ACL.
	return renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}
