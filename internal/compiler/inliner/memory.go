package inliner

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// This file adds up the memory that a function's variables take in its frame.

const (
	// Beyond these sizes the compiler puts a variable, or what new and make
	// allocate, on the heap; see cmd/compile/internal/ir/cfg.go.
	maxStackVariable   = 128 << 10
	maxStackAllocation = 64 << 10

	// minStackAllocation is the size from which an allocation is taken to be a
	// buffer that stays on the stack. Nearly all smaller ones are objects that escape.
	minStackAllocation = 1 << 10

	// maxRegisterFields is the most words or fields of a value that lives in registers.
	maxRegisterFields = 4
)

// fields reserves memory for parameters and results, which become variables of
// the host when the function is inlined. The lists may be nil.
func (c *counter) fields(lists ...*ast.FieldList) {
	for _, list := range lists {
		if list == nil {
			continue
		}
		for _, field := range list.List {
			for range max(1, len(field.Names)) {
				c.reserve(c.Info.TypeOf(field.Type))
			}
		}
	}
}

// reserve notes a variable of type t, which may be nil.
func (c *counter) reserve(t types.Type) {
	if size := c.sizeOf(t); size > 0 && size <= maxStackVariable && !c.fitsRegisters(t) {
		c.occupy(size)
	}
}

// isLocal reports whether a name is that of a variable in a function.
func (c *counter) isLocal(name *ast.Ident) bool {
	v, ok := c.Info.ObjectOf(name).(*types.Var)
	return ok && v.Kind() != types.PackageVar
}

// allocation returns the size of what an expression allocates, if that is a constant, and otherwise 0.
func (c *counter) allocation(e ast.Expr) int64 {
	if address, ok := e.(*ast.UnaryExpr); ok && address.Op == token.AND {
		if lit, ok := address.X.(*ast.CompositeLit); ok {
			return c.sizeOf(c.Info.TypeOf(lit))
		}
	}
	call, ok := e.(*ast.CallExpr)
	if !ok || !c.Info.Types[call.Fun].IsBuiltin() || len(call.Args) == 0 {
		return 0
	}
	switch t := c.underlying(call).(type) {
	case *types.Pointer:
		if types.ExprString(call.Fun) == "new" {
			return c.sizeOf(t.Elem())
		}
	case *types.Slice:
		if capacity := c.Info.Types[call.Args[len(call.Args)-1]].Value; capacity != nil && types.ExprString(call.Fun) == "make" {
			n, _ := constant.Int64Val(constant.ToInt(capacity))
			return min(n, maxStackVariable) * c.sizeOf(t.Elem())
		}
	}
	return 0
}

// allocate notes what new, make or a literal's address allocates for a variable.
// What the function returns is on the heap, and at best inlining saves that allocation.
func (c *counter) allocate(variable *ast.Ident, size int64) {
	if minStackAllocation <= size && size <= maxStackAllocation && !c.returns(c.Info.ObjectOf(variable)) {
		c.occupy(size)
	}
}

// returns reports whether a variable is one of the function's results.
func (c *counter) returns(variable types.Object) bool {
	if variable.(*types.Var).Kind() == types.ResultVar {
		return true
	}
	for n := range ast.Preorder(c.block) {
		if s, ok := n.(*ast.ReturnStmt); ok {
			for _, result := range s.Results {
				if name, ok := result.(*ast.Ident); ok && c.Info.ObjectOf(name) == variable {
					return true
				}
			}
		}
	}
	return false
}

func (c *counter) occupy(size int64) {
	c.body.Memory += int(size)
	c.body.Buffer = max(c.body.Buffer, int(size))
}

// fitsRegisters follows CanSSA in cmd/compile/internal/ssa.
func (c *counter) fitsRegisters(t types.Type) bool {
	if c.sizeOf(t) > maxRegisterFields*c.Sizes.Sizeof(types.Typ[types.Uintptr]) {
		return false
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		return t.Len() <= 1 && c.fitsRegisters(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			if !c.fitsRegisters(field.Type()) {
				return false
			}
		}
		return t.NumFields() <= maxRegisterFields
	}
	return true
}

// sizeOf returns the size of a type in bytes, without padding, or 0 for nil. A type
// parameter counts as an interface. It stops counting just above maxStackVariable.
func (c *counter) sizeOf(t types.Type) int64 {
	if t == nil {
		return 0
	}
	var size int64
	switch t := t.Underlying().(type) {
	case *types.Array:
		size = min(max(t.Len(), 0), maxStackVariable+1) * c.sizeOf(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			size += c.sizeOf(field.Type())
		}
	case *types.Basic:
		if t.Kind() != types.Invalid && t.Info()&types.IsUntyped == 0 {
			size = c.Sizes.Sizeof(t)
		}
	case *types.Tuple:
	default:
		size = c.Sizes.Sizeof(t)
	}
	return min(size, maxStackVariable+1)
}
