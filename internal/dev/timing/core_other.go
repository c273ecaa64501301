//go:build !linux

package timing

import (
	"fmt"
	"runtime"
)

// CheckSystem returns an error if [Compare] cannot run on this system.
func CheckSystem() error {
	return fmt.Errorf("timing pins programs to one core, which is not supported on %s; run it on Linux", runtime.GOOS)
}

func onOneCore(func() error) error { return CheckSystem() }
