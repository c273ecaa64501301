package main

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// This file tells whether two names lead to one file.

// sameFile reports whether a and b exist and are one file.
func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// samePlace reports whether a and b are one file, or will be once it is written.
func samePlace(a, b string) bool {
	if sameFile(a, b) {
		return true
	}
	a, b = resolve(a), resolve(b)
	return sameName(filepath.Base(a), filepath.Base(b)) && sameFile(filepath.Dir(a), filepath.Dir(b))
}

// sameName compares base names as the system's usual file system does.
func sameName(a, b string) bool {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return strings.EqualFold(a, b)
	}
	return a == b
}

// maxLinks bounds a chain of symbolic links, as on Linux.
const maxLinks = 40

// resolve returns the absolute name of the file that a write to path reaches.
// Unlike [filepath.EvalSymlinks], it follows a link whose target does not exist
// yet. It stops at a missing folder or in a cycle, where a write fails too.
func resolve(path string) string {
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
		if err != nil {
			break
		}
		path = target
		if !filepath.IsAbs(target) {
			path = dir + separator + target
		}
	}
	return path
}

// extension returns a file's extension in lower case.
func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// writesTo reports whether w is the open file that path names.
func writesTo(w io.Writer, path string) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	open, openErr := f.Stat()
	named, namedErr := os.Stat(path)
	return openErr == nil && namedErr == nil && os.SameFile(open, named)
}

// hasName reports whether path, or the file that it links to, has a base name.
func hasName(path, name string) bool {
	return sameName(filepath.Base(path), name) || sameName(filepath.Base(resolve(path)), name)
}
