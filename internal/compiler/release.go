package compiler

import (
	"cmp"
	"go/version"
	"regexp"
	"slices"
)

// A Release is a version of the Go toolchain, such as "go1.26.8". One that
// cannot be parsed is taken to be newer than any that is known.
type Release string

// ParseRelease finds the release in a toolchain's version text. A development
// toolchain says "devel go1.28-abcdef", and experiments and vendors append to that.
func ParseRelease(text string) Release { return Release(cmp.Or(releaseInText.FindString(text), "go")) }

var releaseInText = regexp.MustCompile(`go\d+(\.\d+)*((rc|beta)\d+)?`)

// Lang returns the language version, such as "go1.26", or "" if r is malformed.
func (r Release) Lang() string { return version.Lang(string(r)) }

// Before reports whether r has an earlier language version than other.
func (r Release) Before(other Release) bool {
	return r.Lang() != "" && version.Compare(r.Lang(), other.Lang()) < 0
}

// verified lists the releases whose compilers the tests are run against.
var verified = []string{string(OldestVerified), "go1.27"}

// OldestVerified is the first of those releases.
const OldestVerified Release = "go1.26"

// Verified reports whether r is known to use a profile in the way that this
// package describes. Go documents little of that, so it can change at any release.
func (r Release) Verified() bool { return slices.Contains(verified, r.Lang()) }

// RenamesClosureCopies reports whether a closure gets a new name when the
// function around it is inlined.
func (r Release) RenamesClosureCopies() bool { return r.Before("go1.27") }

// LoopsOwnClosures reports whether a closure in the body of a loop over an
// iterator is named after that body, and not after the function around it.
func (r Release) LoopsOwnClosures() bool { return !r.Before("go1.27") }

// ShapesAllPointers reports whether a pointer to a type that is built from type
// parameters gets the same shape as other pointers.
func (r Release) ShapesAllPointers() bool { return !r.Before("go1.27") }

// OldestReadable is the first release whose executables can be read, because
// their function tables spell out shapes.
const OldestReadable Release = "go1.21"

// GofuncWord returns the word offset of the field gofunc in the runtime's
// moduledata. The magic number of the function table does not tell it.
func (r Release) GofuncWord() int {
	if r.Before("go1.27") {
		return 40
	}
	return 43
}
