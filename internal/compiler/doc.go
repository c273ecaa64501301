// Package compiler holds what pgorefresh knows about the Go compiler and its
// releases. No other package compares Go versions or lists runtime functions.
//
// A [Release] answers the questions whose answers differ between releases. The
// rest of the package describes the calls that the compiler inserts, the code
// that it drops, and how it names closures. The packages below it cover one
// topic each: linkname and shape spell names, edges reads a profile as the
// compiler does, inliner predicts what it inlines, and decisions parses what it reports.
//
// To support a new release, compare its cmd/compile with the rules here, run
// the tests with it, and add it to verified in release.go.
package compiler
