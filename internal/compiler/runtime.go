package compiler

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// This file answers questions about the runtime functions that a profile names.
// Many of their calls have no counterpart in the source, because the compiler
// inserted them.

// InRuntime reports whether a function belongs to the runtime. A name without a
// package, such as gcWriteBarrier, does.
func InRuntime(name string) bool {
	pkg := linkname.Package(name)
	return pkg == "" || pkg == "runtime" || strings.HasPrefix(pkg, "internal/runtime/")
}

// Interrupts reports whether a callee can appear below any line at all, because
// a signal or a stack check leads to it.
func Interrupts(callee string) bool {
	return EnteredBySignal(callee) || callee == "runtime.newstack" || strings.HasPrefix(callee, "runtime.morestack")
}

// EnteredBySignal reports whether a signal, and not a call, enters a function.
func EnteredBySignal(name string) bool {
	return hasAnyPrefix(name, "runtime.asyncPreempt", "runtime.sigpanic")
}

// ComparesValues reports whether the compiler made a function to compare values of some
// type. Its call may be recorded on a line outside the caller.
func ComparesValues(name string) bool { return strings.HasPrefix(name, "type:.eq.") }

// insertedPrefixes start the names of the runtime functions that the compiler
// calls on its own; see cmd/compile/internal/typecheck/_builtin/runtime.go.
var insertedPrefixes = []string{
	"assert", "c64", "c128", "chan", "closechan", "cmpstring", "concat", "conv", "countrunes", "decoderune",
	"defer", "duff", "efaceeq", "f32", "f64", "gcWriteBarrier", "goPanic", "gopanic", "gorecover", "growslice",
	"ifaceeq", "inter", "intstring", "make", "mallocgc", "map", "mem", "moveSlice", "newobject", "newproc",
	"nilinter", "panic", "print", "rand", "select", "slice", "str", "type", "unsafe", "wb",
}

// MayInsert reports whether a call may be one that the source does not spell out.
func MayInsert(caller, callee string) bool {
	local := linkname.Local(callee)
	switch {
	case !InRuntime(callee):
		return false
	case linkname.Package(callee) == "" || Interrupts(callee):
		return true
	case !InRuntime(caller) && RunsDefers(callee):
		return true
	case !InRuntime(caller):
		// Outside the runtime, source cannot name its unexported functions.
		return local != "" && 'a' <= local[0] && local[0] <= 'z'
	}
	return hasAnyPrefix(local, insertedPrefixes...)
}

// RunsDefers reports whether a function is one that runtime.deferreturn calls.
// Stacks leave that out, so a function seems to call these where it returns.
func RunsDefers(name string) bool { return strings.HasPrefix(name, "runtime.(*_panic).") }

// OnlyInserted reports whether only inserted calls reach a function, so that no
// func value leads to it. Those that hash and compare are not among them, since
// a map's type points to them.
func OnlyInserted(name string) bool {
	if strings.Contains(name, "hash") || strings.Contains(name, "equal") {
		return false
	}
	return RunsDefers(name) || (linkname.Package(name) == "runtime" && MayInsert(name, name))
}

// operations lists the runtime functions for map, slice and select operations, by the
// start of their names. Their calls are inserted, but only on a line that has
// the given text.
var operations = []struct{ prefix, text string }{
	{"runtime.mapaccess", "["},
	{"runtime.mapassign", "["},
	{"runtime.growslice", "append("},
	{MakeSlice, "make("},
	{"runtime.selectgo", "select"},
}

// OperationText returns the text that a line must have for the compiler to call
// a function there. It reports false unless [IsOperation] holds.
func OperationText(callee string) (string, bool) {
	for _, op := range operations {
		if strings.HasPrefix(callee, op.prefix) {
			return op.text, true
		}
	}
	return "", false
}

// IsOperation reports whether a function is a map, slice or select operation, whose
// calls are inserted but can be seen in the source.
func IsOperation(callee string) bool {
	_, ok := OperationText(callee)
	return ok
}

// DependsOnAnalysis reports whether calls of a function come and go with escape
// analysis or the number of defers, and so with edits to other lines.
func DependsOnAnalysis(callee string) bool {
	return hasAnyPrefix(callee,
		NewObject, "runtime.mallocgc", "runtime.conv", "runtime.moveSlice",
		"runtime.growsliceBuf", "runtime.defer", "runtime.(*_panic)")
}

// Trampolines are the assembly functions that call a function they are given, and may leave no stack frame of their own.
var Trampolines = []string{"reflect.call", "runtime.reflectcall", "runtime.systemstack"}

var generated = regexp.MustCompile(`(-fm|\.(gowrap|deferwrap)\d+)$|^[^(]*\.(init|map\.init\.\d+)$|^runtime\._[A-Z]`)

// Generated reports whether the toolchain made a function up: a wrapper, a
// package's initializer, or the runtime's stand-in for a sample without a stack.
func Generated(name string) bool {
	methodNamedInit := linkname.Bare(name) == "init" && linkname.Local(name) != "init"
	return !methodNamedInit && generated.MatchString(name)
}

// IsPlaceholder reports whether the runtime puts a function on stacks although
// it called nothing.
func IsPlaceholder(name string) bool {
	return hasAnyPrefix(name, "runtime._", "runtime.goexit", "runtime.systemstack_switch", "runtime/pprof.lostProfileEvent")
}

// KeepsWrapper reports whether a stack trace shows a wrapper that calls callee.
// It leaves out all other wrappers.
func KeepsWrapper(callee string) bool {
	return callee == "runtime.gopanic" || callee == "runtime.sigpanic" || callee == "runtime.panicwrap"
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
