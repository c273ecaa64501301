package compiler

import (
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// GrowSlice is the runtime function behind append.
const GrowSlice = "runtime.growslice"

var builtinCalls = map[string]string{
	"append": GrowSlice,
	"copy":   "runtime.memmove",
	"delete": "runtime.mapdelete",
	"clear":  "runtime.mapclear",
	"close":  "runtime.closechan",
}

// InsertedFor returns the runtime function that the compiler may call for an
// instruction, or "". For a family of functions it returns how their names start.
func InsertedFor(instr ssa.Instruction) string {
	switch instr := instr.(type) {
	case *ssa.Lookup:
		if !isString(instr.X.Type()) {
			return "runtime.mapaccess"
		}
	case *ssa.MapUpdate:
		return "runtime.mapassign"
	case *ssa.MakeMap:
		return "runtime.makemap"
	case *ssa.MakeSlice:
		return MakeSlice
	case *ssa.MakeChan:
		return "runtime.makechan"
	case *ssa.MakeClosure:
		return NewObject
	case *ssa.Alloc:
		if instr.Comment == "makeslice" { // of a constant size
			return MakeSlice
		}
		if instr.Heap {
			return NewObject
		}
	case *ssa.MakeInterface:
		if _, ptr := instr.X.Type().Underlying().(*types.Pointer); !ptr {
			return "runtime.conv"
		}
	case *ssa.Range:
		if !isString(instr.X.Type()) {
			return "runtime.mapIter"
		}
		return "runtime.decoderune"
	case *ssa.Convert:
		switch from, to := isString(instr.X.Type()), isString(instr.Type()); {
		case to && !from:
			return "runtime.slice"
		case from && !to:
			return "runtime.stringtoslice"
		}
	case *ssa.BinOp:
		return insertedOperator(instr)
	case *ssa.UnOp:
		if instr.Op == token.ARROW {
			return "runtime.chanrecv"
		}
	case *ssa.Send:
		return "runtime.chansend"
	case *ssa.Select:
		return "runtime.select"
	case *ssa.Go:
		return "runtime.newproc"
	case *ssa.Defer:
		return "runtime.deferproc"
	case *ssa.Panic:
		return "runtime.gopanic"
	case *ssa.Call:
		if builtin, ok := instr.Call.Value.(*ssa.Builtin); ok {
			return builtinCalls[builtin.Name()]
		}
	}
	return ""
}

func insertedOperator(op *ssa.BinOp) string {
	switch {
	case !isString(op.X.Type()):
		return ""
	case op.Op == token.ADD:
		return "runtime.concatstring"
	case op.Op == token.EQL || op.Op == token.NEQ:
		return "runtime.memequal"
	}
	return "runtime.cmpstring"
}

func isString(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}

// Accounts reports whether an operation, as [InsertedFor] names it, can lead to a call of callee.
// The elements of a map literal are assigned on the line where it starts.
func Accounts(operation, callee string) bool {
	return strings.HasPrefix(callee, operation) || (operation == "runtime.makemap" && strings.HasPrefix(callee, "runtime.mapassign"))
}
