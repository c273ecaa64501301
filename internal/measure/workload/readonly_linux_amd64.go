package workload

import "golang.org/x/sys/unix"

// olderChangingCalls are those that only amd64 has. Go uses none, but C may. An open
// of this kind counts even if it only reads. The builds then take turns without need, which is safe.
var olderChangingCalls = []uint32{
	unix.SYS_OPEN, unix.SYS_CREAT, unix.SYS_UNLINK, unix.SYS_RENAME, unix.SYS_MKDIR, unix.SYS_RMDIR, unix.SYS_MKNOD,
	unix.SYS_LINK, unix.SYS_SYMLINK, unix.SYS_CHMOD, unix.SYS_CHOWN, unix.SYS_LCHOWN, unix.SYS_UTIME, unix.SYS_UTIMES,
}
