package pgofile

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// replace makes data the content of the regular file at path. Windows does not
// promise an atomic rename, but the data is on disk before the old file goes.
func replace(path string, data []byte) (err error) {
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = os.Remove(f.Name()) // the first error matters more
		}
	}()
	_, err = f.Write(data)
	if err = cmp.Or(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	// Windows refuses to rename over a file that is open, and virus scanners open new files for a moment. This tries again.
	return robustio.Rename(f.Name(), path)
}
