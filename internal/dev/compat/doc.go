// Package compat holds the project to its two promises, and has only tests:
// whatever the docs of a release showed keeps working, and whatever it wrote still opens.
//
// The lists in testdata only grow. After adding a flag or a JSON field, run
//
//	go test ./internal/dev/compat -update
//
// which also writes a profile for a new format version. The profiles of
// earlier versions are never written again.
package compat
