package compiler

import (
	"go/ast"
	"go/types"
	"regexp"
	"strconv"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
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

// SpellLike returns a closure's name in the style of a recorded one at the same depth. From
// Go 1.27 on, a copy keeps the name and number of its original. But whether that is ".func1"
// or ".1" depends on whether the function that it was copied into is a closure.
func SpellLike(recorded, name string) string {
	numbers := ClosureNumbers(name)
	was, is := strings.Split(ClosureNumbers(recorded), "."), strings.Split(numbers, ".")
	if len(was) != len(is) || strings.Count(recorded, "-range") != strings.Count(name, "-range") {
		return name
	}
	for i := 1; i < len(is); i++ {
		is[i] = strings.TrimPrefix(is[i], "func")
		if strings.HasPrefix(was[i], "func") {
			is[i] = "func" + is[i]
		}
	}
	return strings.TrimSuffix(name, numbers) + strings.Join(is, ".")
}

// IsLoopBody reports whether a name is that of the body of a loop over an iterator.
func IsLoopBody(name string) bool {
	return strings.HasSuffix(strings.TrimRight(name, "0123456789"), "-range")
}

// SkipsLiterals reports whether a closure's recorded name passes through fewer function
// literals than its name in the source. When inlining copies the body of a loop, the closures
// in it are numbered as if the function that it is inlined into had declared them.
func SkipsLiterals(recorded, original string) bool {
	return strings.Count(ClosureNumbers(recorded), ".") < strings.Count(ClosureNumbers(original), ".")
}

// PassesToC reports whether some code calls a C function with arguments. Cgo wraps
// the call in a closure if one of them may hold a pointer, which renumbers the others.
func PassesToC(code ast.Node) bool {
	for n := range ast.Preorder(code) {
		call, ok := n.(*ast.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && types.ExprString(sel.X) == "C" {
			return true
		}
	}
	return false
}

var firstNumber = regexp.MustCompile(`^\.func(\d+)`)

// ShiftClosure returns the numbers of a recorded closure, as [ClosureNumbers] gives
// them, after the change that turned the closure named was into the one named is.
func ShiftClosure(recorded, was, is string) string {
	number := func(name string) int {
		m := firstNumber.FindStringSubmatch(ClosureNumbers(name))
		if m == nil {
			return 0
		}
		n, _ := strconv.Atoi(m[1]) // The pattern admits only digits.
		return n
	}
	return firstNumber.ReplaceAllLiteralString(ClosureNumbers(recorded), ".func"+strconv.Itoa(max(1, number(recorded)+number(is)-number(was))))
}

var numberedInit = regexp.MustCompile(`^init\.\d+$`)

// IsNumberedInit reports whether a name is that of an init function. The compiler numbers
// those of a package in the order of its files, so one more renames all that follow.
func IsNumberedInit(name string) bool {
	return strings.Contains(name, ".init.") && numberedInit.MatchString(linkname.Local(name))
}
