package compiler

import (
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// This file describes the calls that show in machine code.

// Parts of the names of the functions that start and run deferred calls and goroutines.
const (
	DeferWrapper = ".deferwrap"
	GoWrapper    = ".gowrap"
	DeferReturn  = "runtime.deferreturn"
	NewGoroutine = "runtime.newproc"
)

// The functions that allocate for new and for make.
const (
	NewObject = "runtime.newobject"
	MakeSlice = "runtime.makeslice"
)

// A Role is what a call of the runtime means for the block that it is in.
type Role uint8

// The roles.
const (
	RoleNone       Role = iota
	RolePanic           // a panic of the program's own, which does not return
	RoleCheck           // a failed run-time check, which does not return
	RoleStackCheck      // grows the stack and starts the function again
	RoleBarrier         // the slow path of a pointer write
)

// RoleOf returns the role of a call of the given function.
func RoleOf(callee string) Role {
	name, inRuntime := strings.CutPrefix(callee, "runtime.")
	switch {
	case !inRuntime:
		return RoleNone
	case name == "gopanic" || name == "throw":
		return RolePanic
	case hasAnyPrefix(name, "panic", "goPanic") && !hasAnyPrefix(name, "panicCheck", "panicking"):
		return RoleCheck
	case strings.HasPrefix(name, "morestack"):
		return RoleStackCheck
	case strings.HasPrefix(name, "gcWriteBarrier") || name == "wbMove" || name == "wbZero":
		return RoleBarrier
	}
	return RoleNone
}

// LikelyInserted reports whether the compiler, rather than the source of caller,
// is the likely author of a call instruction. It is stricter than [MayInsert],
// because its answer goes into the hashes of machine code.
func LikelyInserted(caller, callee string) bool {
	name, inRuntime := strings.CutPrefix(callee, "runtime.")
	switch {
	case !inRuntime:
		return linkname.Package(callee) == "" // such as type:.eq.T
	case name == "" || name[0] < 'a' || name[0] > 'z':
		return false
	case !strings.HasPrefix(caller, "runtime."):
		return true // Outside the runtime, source cannot name its unexported functions.
	case name != "throw" && RoleOf(callee) != RoleNone:
		return true
	}
	return hasAnyPrefix(name,
		"newobject", "growslice", "makeslice", "mapaccess", "mapassign", "concatstring", "convT", "duff", "deferproc", "print")
}
