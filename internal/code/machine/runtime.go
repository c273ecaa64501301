package machine

import (
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// This file holds what the package knows of the names in the runtime.

const (
	deferWrapper = ".deferwrap"
	goWrapper    = ".gowrap"
	deferReturn  = "runtime.deferreturn"
)

// A role is what a call of the runtime means for the block that it is in.
type role uint8

const (
	roleNone       role = iota
	rolePanic           // the program's own; it does not return
	roleCheck           // a failed run-time check; it does not return
	roleStackCheck      // grows the stack and starts the function again
	roleBarrier         // the slow path of a pointer write
)

func roleOf(callee string) role {
	switch name, ok := strings.CutPrefix(callee, "runtime."); {
	case !ok:
	case name == "gopanic" || name == "throw":
		return rolePanic
	case hasAnyPrefix(name, "panic", "goPanic") && !hasAnyPrefix(name, "panicCheck", "panicking"):
		return roleCheck
	case strings.HasPrefix(name, "morestack"):
		return roleStackCheck
	case strings.HasPrefix(name, "gcWriteBarrier") || name == "wbMove" || name == "wbZero":
		return roleBarrier
	}
	return roleNone
}

// isInserted reports whether the compiler, rather than the source of caller,
// is the likely author of a call. Outside the runtime, source cannot name its
// unexported functions.
func isInserted(caller, callee string) bool {
	name, ok := strings.CutPrefix(callee, "runtime.")
	switch {
	case !ok:
		return linkname.Package(callee) == "" // such as type:.eq.T
	case name == "" || name[0] < 'a' || name[0] > 'z':
		return false
	case !strings.HasPrefix(caller, "runtime."):
		return true
	}
	return name != "throw" && roleOf(callee) != roleNone || hasAnyPrefix(name,
		"newobject", "growslice", "makeslice", "mapaccess", "mapassign", "concatstring", "convT", "duff", "deferproc", "print")
}

// keepsWrapper reports whether a stack trace shows a wrapper that calls callee.
func keepsWrapper(callee string) bool {
	return callee == "runtime.gopanic" || callee == "runtime.sigpanic" || callee == "runtime.panicwrap"
}

// interrupts reports whether a signal, not a call, enters the function.
func interrupts(name string) bool {
	return name == "runtime.asyncPreempt" || strings.HasPrefix(name, "runtime.sigpanic")
}

// isPlaceholder reports whether the runtime puts the function on stacks
// although it called nothing.
func isPlaceholder(name string) bool {
	return hasAnyPrefix(name, "runtime._", "runtime.goexit", "runtime.systemstack_switch", "runtime/pprof.lostProfileEvent")
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}
