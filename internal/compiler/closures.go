package compiler

import (
	"regexp"
	"strconv"
	"strings"
)

// LiteralName returns the name of the n'th function literal, counting from 1,
// of a function. The literals of a closure get only a number.
func LiteralName(owner string, ownerIsClosure bool, n int) string {
	if ownerIsClosure {
		return owner + "." + strconv.Itoa(n)
	}
	return owner + ".func" + strconv.Itoa(n)
}

// LoopBodyName returns the name of the body of a function's n'th loop over an
// iterator, counting from 1.
func LoopBodyName(owner string, n int) string { return owner + "-range" + strconv.Itoa(n) }

var closureNumbers = regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+|-range\d+)*$`)

// ClosureNumbers returns the end of a closure's name that only counts, such as ".func2.1".
func ClosureNumbers(name string) string { return closureNumbers.FindString(name) }

// IsClosureCopy reports whether a closure has the name of a copy that inlining
// made. The original is named after the function that declares it, the holder,
// with nothing but numbers added. Both names are given without their packages.
func IsClosureCopy(closure, holder string) bool {
	rest, ok := strings.CutPrefix(closure, holder)
	if ok {
		return ClosureNumbers(rest) != rest
	}
	// Go 1.20 names the literals of package variables "glob..func1", and not after init.
	return !strings.HasPrefix(closure, "glob.")
}
