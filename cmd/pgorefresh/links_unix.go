//go:build unix

package main

import "syscall"

// hasOtherNames reports whether a file has more than one hard link.
func hasOtherNames(file string) bool {
	var info syscall.Stat_t
	return syscall.Stat(file, &info) == nil && info.Nlink > 1
}
