//go:build linux && (amd64 || arm64)

package workload

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This file stops a process at its first attempt to change a file. A seccomp filter holds
// such a system call back, and tells a listener; see seccomp_unotify(2).

// changingCalls change the file system whatever their arguments are, or hide their arguments from a filter.
var changingCalls = append([]uint32{
	unix.SYS_TRUNCATE, unix.SYS_UNLINKAT, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_MKDIRAT, unix.SYS_MKNODAT,
	unix.SYS_LINKAT, unix.SYS_SYMLINKAT, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT,
	unix.SYS_OPENAT2, unix.SYS_IO_URING_SETUP,
}, olderChangingCalls...)

// writeFilter returns the filter's program.
func writeFilter() []unix.SockFilter {
	// These are offsets in struct seccomp_data. Both architectures are little-endian.
	const callNumber, thirdArgument = 0, 32
	const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skipUnless := func(test uint16, value uint32, instructions uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: instructions}
	}
	notify := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}

	program := []unix.SockFilter{load(callNumber)}
	for _, call := range changingCalls {
		program = append(program, skipUnless(unix.BPF_JEQ, call, 1), notify)
	}
	checkFlags := []unix.SockFilter{load(thirdArgument), skipUnless(unix.BPF_JSET, writeFlags, 1), notify}
	return slices.Concat(program, []unix.SockFilter{skipUnless(unix.BPF_JEQ, unix.SYS_OPENAT, uint8(len(checkFlags)))}, checkFlags, []unix.SockFilter{allow})
}

// forbidWrites applies the filter to the calling thread, and so to the processes that it starts. That thread must
// be locked, and must end afterwards. At the first attempt to write, onWrite is called, which must kill the process.
// The listener ends when stop is called.
func forbidWrites(onWrite func()) (stop func(), err error) {
	filter := writeFilter()
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMayWrite, err)
	}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return nil, fmt.Errorf("%w: %w", ErrMayWrite, errno)
	}
	stopped, stopper, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, unix.Close(int(listener)))
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		events := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}, {Fd: int32(stopped.Fd()), Events: unix.POLLIN}}
		for events[0].Revents == 0 && events[1].Revents == 0 {
			_, _ = unix.Poll(events, -1) // It fails only if a signal interrupts it.
		}
		if events[0].Revents&unix.POLLIN != 0 {
			onWrite()
		}
	}()
	return func() {
		_ = stopper.Close() // None of these holds any data.
		<-done
		_, _ = stopped.Close(), unix.Close(int(listener))
	}, nil
}
