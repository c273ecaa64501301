// Package bridge carries a CPU profile to today's code, so that
// "go build -pgo" goes on optimizing the calls that were hot.
//
// [Refresh] is the way in. It finds the profiled code, matches it with
// today's, and returns a new profile with a [Report]. It changes no input and
// writes no file. It runs the go command and git to read the program, and
// never compiles or runs the program itself.
//
// Three words recur. A call that has no place in today's code is parked: it stays in the
// profile, on a line where the compiler finds no call. A hot call is withheld if the profile
// hides it on purpose, since inlining it would not pay. A nested key is an edge that makes
// the compiler inline a call inside a body that it has inlined already; its offset changes
// whenever one of the two functions moves in its file.
package bridge
