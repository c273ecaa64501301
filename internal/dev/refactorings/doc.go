// Package refactorings measures the matcher where the right answer is known.
// It holds only tests.
//
// They copy packages from GOROOT, mark every call with a comment, apply seeded
// refactorings, and refresh a made-up profile across them. The comments travel
// with the code and the matcher never reads them, so they tell where each call
// should have gone. Half of the rounds run backwards, which turns extracting
// into inlining by hand and splitting into merging.
//
// A quick subset runs by default. For the full table:
//
//	go test ./internal/dev/refactorings -v -rounds 156
//
// With -keep and a folder, each round's versions and profile stay there for the
// command to explain.
package refactorings
