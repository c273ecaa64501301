package pgofile

import (
	"go/build"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// This file tells which file a name leads to.

// DefaultName is the name of the profile that go build takes from a main package's folder.
const DefaultName = "default.pgo"

// maxLinks bounds a chain of symbolic links, as on Linux.
const maxLinks = 40

// Resolve returns the absolute name of the file that a write to path reaches.
// Unlike [filepath.EvalSymlinks], it follows a link whose target does not exist
// yet. It stops at a missing folder or in a cycle, where a write fails too, and at
// the name of an open descriptor, to which /dev/stdout leads.
func Resolve(path string) string {
	const separator = string(filepath.Separator)
	// The working folder may itself be named through a link.
	if wd, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = wd + separator + path
	}
	for range maxLinks {
		// Split, unlike Dir and Join, keeps "..", whose meaning depends on the links before it.
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			break
		}
		path = filepath.Join(dir, name)
		target, err := os.Readlink(path)
		if err != nil || holdsDescriptors(dir) {
			break
		}
		path = target
		if !filepath.IsAbs(target) {
			path = dir + separator + target
		}
	}
	return path
}

// holdsDescriptors reports whether the entries of dir stand for open files.
// Redirected to a file, /dev/stdout looks regular, but whoever opened that
// file would not see a replacement.
func holdsDescriptors(dir string) bool {
	proc, _ := filepath.Match("/proc/*/fd", dir) // the pattern is valid
	return proc || dir == "/dev/fd"
}

// IsStream reports whether path names a device, a pipe or an open descriptor, which is written to and never replaced.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	return (err == nil && !info.IsDir() && !info.Mode().IsRegular()) || holdsDescriptors(filepath.Dir(Resolve(path)))
}

// Exists reports whether there is a file, a folder or a link of that name.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// From returns the path for a name that is given relative to a folder, as with -C. An empty name stays empty.
func From(dir, name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// IsCommand reports whether a folder holds a main package, even one whose files have errors.
func IsCommand(dir string) bool {
	pkg, _ := build.ImportDir(dir, 0)
	return pkg.Name == "main"
}

// SameFile reports whether a and b exist and are one file, if only through hard links.
func SameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// SamePlace reports whether a write to a is also one to b. Neither need exist.
func SamePlace(a, b string) bool {
	a, b = Resolve(a), Resolve(b)
	return sameName(filepath.Base(a), filepath.Base(b)) && SameFile(filepath.Dir(a), filepath.Dir(b))
}

// IsDefault reports whether path, or the file that it links to, has the name [DefaultName].
func IsDefault(path string) bool {
	return sameName(filepath.Base(path), DefaultName) || sameName(filepath.Base(Resolve(path)), DefaultName)
}

// sameName compares base names as the system's usual file system does.
func sameName(a, b string) bool {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return strings.EqualFold(a, b)
	}
	return a == b
}
