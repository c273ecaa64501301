//go:build unix

package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// lockFolder locks the folder itself. That leaves no file behind, and holds between users and containers.
func lockFolder(dir string) (unlock func(), err error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = f.Close() } // It was only opened for the lock.
	if err := unix.Flock(int(f.Fd()), unix.LOCK_EX); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}
