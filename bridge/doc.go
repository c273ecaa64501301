// Package bridge carries a CPU profile to today's code, so that
// "go build -pgo" goes on optimizing the calls that were hot.
//
// [Refresh] is the way in. It finds the profiled code, matches it with
// today's, and returns a new profile with a [Report]. It changes no input and
// writes no file. It runs the go command and git to read the program, and
// never compiles or runs the program itself.
package bridge
