package main

import (
	"go/build"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file recognizes what a file is, by its name, its content or its use.

var (
	moduleFiles = []string{"go.mod", "go.sum", "go.work", "go.work.sum"}

	// foreignExtensions are those of the files that go build takes from a
	// package's folder besides Go; see "go help filetype".
	foreignExtensions = []string{
		".c", ".cc", ".cpp", ".cxx", ".m", ".h", ".hh", ".hpp", ".hxx",
		".f", ".for", ".f90", ".s", ".sx", ".swig", ".swigcxx", ".syso",
	}

	documentationNames = []string{
		"readme", "changelog", "changes", "history", "contributing", "license", "notice", "authors", "security", "code_of_conduct",
	}
)

// isSource reports whether the go command reads a file, or would if it existed,
// under the given name or under the one that this links to.
func isSource(file string) bool { return hasSourceName(file) || hasSourceName(resolve(file)) }

func hasSourceName(file string) bool {
	dir, name := filepath.Dir(file), strings.ToLower(filepath.Base(file))
	switch {
	case extension(name) == ".go" || slices.Contains(moduleFiles, name):
		return true
	case name == "modules.txt":
		return filepath.Base(dir) == "vendor"
	case slices.Contains(foreignExtensions, extension(name)):
		return holdsGoFiles(dir)
	}
	return false
}

func holdsGoFiles(dir string) bool {
	entries, _ := os.ReadDir(dir) // The go command finds nothing in an unreadable folder either.
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return extension(e.Name()) == ".go" })
}

// isDocumentation reports whether a file has a name such as README.md.
func isDocumentation(file string) bool {
	stem, _, _ := strings.Cut(filepath.Base(file), ".")
	return slices.Contains(documentationNames, strings.ToLower(stem))
}

// isEmbedded reports whether a //go:embed pattern covers a file, which is given
// by its absolute path. Only packages in the folders above it can embed it.
func isEmbedded(file string) bool {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		pkg, _ := build.ImportDir(dir, 0) // The patterns are known even if some files have errors.
		below := filepath.ToSlash(file[len(dir)+1:])
		for _, pattern := range slices.Concat(pkg.EmbedPatterns, pkg.TestEmbedPatterns, pkg.XTestEmbedPatterns) {
			if covers(strings.TrimPrefix(pattern, "all:"), below) {
				return true
			}
		}
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return false
}

// covers reports whether a pattern matches a relative path or a folder on it.
func covers(pattern, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if matched, _ := path.Match(pattern, name); matched {
			return true
		}
	}
	return false
}

// reportStart matches the first reportStartSize bytes of a report.
var reportStart = regexp.MustCompile(`(?s)\A(### pgorefresh: |tool: pgorefresh\n|<!doctype html>.*<title>pgorefresh( · |<))`)

const reportStartSize = 4096

// holdsReport reports whether a regular file starts as pgorefresh's reports do.
func holdsReport(file string) bool {
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close() //nolint:errcheck // it is only read
	start, err := io.ReadAll(io.LimitReader(f, reportStartSize))
	return err == nil && reportStart.Match(start)
}
