package match

import (
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// trampolines are assembly functions that may call on and leave no frame.
var trampolines = map[ssacfg.Key]bool{
	ssacfg.KeyOf("reflect.call"): true, ssacfg.KeyOf("runtime.reflectcall"): true, ssacfg.KeyOf("runtime.systemstack"): true,
}

// plainlyInserted start the names of the runtime functions for map and slice
// operations, which the model shows on their lines.
var plainlyInserted = []string{"runtime.mapaccess", "runtime.mapassign", "runtime.growslice", "runtime.makeslice"}

// insertedPrefixes start the names of the runtime functions that the compiler
// calls on its own; see cmd/compile/internal/typecheck/_builtin/runtime.go.
var insertedPrefixes = []string{
	"assert", "c64", "c128", "chan", "closechan", "cmpstring", "concat", "conv", "countrunes", "decoderune",
	"defer", "duff", "efaceeq", "f32", "f64", "gcWriteBarrier", "goPanic", "gopanic", "gorecover", "growslice",
	"ifaceeq", "inter", "intstring", "make", "mallocgc", "map", "mem", "moveSlice", "newobject", "newproc",
	"nilinter", "panic", "print", "rand", "select", "slice", "str", "type", "unsafe", "wb",
}

func isRuntime(name string) bool {
	pkg := linkname.Package(name)
	return pkg == "" || pkg == "runtime" || strings.HasPrefix(pkg, "internal/runtime/")
}

// interrupts reports whether a callee may appear under any line at all.
func interrupts(callee string) bool {
	return strings.HasPrefix(callee, "runtime.asyncPreempt") || strings.HasPrefix(callee, "runtime.morestack") ||
		callee == "runtime.newstack" || strings.HasPrefix(callee, "runtime.sigpanic")
}

// inserted reports whether a call may be one that the source does not spell out.
func inserted(caller, callee string) bool {
	local := linkname.Local(callee)
	switch {
	case !isRuntime(callee):
		return false
	case linkname.Package(callee) == "" || interrupts(callee):
		return true
	case !isRuntime(caller):
		return local != "" && 'a' <= local[0] && local[0] <= 'z'
	}
	return slices.ContainsFunc(insertedPrefixes, func(prefix string) bool { return strings.HasPrefix(local, prefix) })
}

// implicit reports whether only calls that the compiler inserts reach a
// function. Those that hash and compare are also called through a map's type.
func implicit(name string) bool {
	return linkname.Package(name) == "runtime" && inserted(name, name) && !strings.Contains(name, "hash") && !strings.Contains(name, "equal")
}

func isPlainlyInserted(name string) bool {
	return slices.ContainsFunc(plainlyInserted, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
