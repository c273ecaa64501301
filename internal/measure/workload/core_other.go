//go:build !linux

package workload

import (
	"errors"
	"syscall"
)

// Cores returns nil, since an invocation can be pinned to a core only on Linux.
func Cores() []Core { return nil }

func pinThread(Core) error { return errors.ErrUnsupported }

func endWithThread(*syscall.SysProcAttr) {}

func watchThreads(int) func() float64 { return func() float64 { return 0 } }
