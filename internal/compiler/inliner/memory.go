package inliner

import (
	"go/ast"
	"go/constant"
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
		c.body.occupy(size)
	}
	if _, isParameter := t.(*types.TypeParam); isParameter {
		c.body.HoldsTypeArgument = true
	}
}

// Allocate notes what new, make, a slice's literal or a literal's address allocates. Even what
// the function returns or stores may stay in the frame once the function is inlined.
func (b *Body) Allocate(size int64) {
	if minStackAllocation <= size && size <= maxStackAllocation {
		b.occupy(size)
	}
}

// copyOf notes a value that is copied as a whole, as an argument is, or an array that a loop ranges over.
// Small copies reuse one place in the frame, so only one of 1 KB or more is counted.
func (c *counter) copyOf(e ast.Expr) {
	if t := c.Info.TypeOf(e); c.sizeOf(t) >= minStackAllocation {
		c.reserve(t)
	}
}

// sliceLength returns the length of a slice's literal.
func (c *counter) sliceLength(lit *ast.CompositeLit) (length int) {
	index := 0
	for _, element := range lit.Elts {
		if pair, keyed := element.(*ast.KeyValueExpr); keyed {
			index, _ = c.integer(pair.Key)
		}
		index++
		length = max(length, index)
	}
	return length
}

// allocateBy notes what a call of new or make allocates.
func (c *counter) allocateBy(call *ast.CallExpr) {
	switch t := c.underlying(call).(type) {
	case *types.Pointer:
		c.body.Allocate(c.sizeOf(t.Elem()))
	case *types.Slice:
		capacity := call.Args[len(call.Args)-1]
		if name, ok := capacity.(*ast.Ident); ok && len(c.assigned[c.Info.Uses[name]]) == 1 {
			capacity = c.assigned[c.Info.Uses[name]][0] // The compiler sees through a variable that never changes.
		}
		if n, known := c.integer(capacity); known {
			c.body.Allocate(int64(n) * c.sizeOf(t.Elem()))
		} else if name, ok := capacity.(*ast.Ident); ok && c.isParameter(name) {
			c.body.ElementSize = max(c.body.ElementSize, int(c.sizeOf(t.Elem())))
		}
	}
}

func (c *counter) isParameter(name *ast.Ident) bool {
	v, ok := c.Info.Uses[name].(*types.Var)
	return ok && v.Kind() == types.ParamVar
}

// integer returns the value of a constant. It stops counting just above maxStackAllocation.
func (c *counter) integer(e ast.Expr) (n int, known bool) {
	value := c.Info.Types[e].Value
	if value == nil {
		return 0, false
	}
	exact, known := constant.Int64Val(constant.ToInt(value))
	return int(min(exact, maxStackAllocation+1)), known
}

// noteConstants notes the constant arguments of a call that could be the length of a buffer.
func (c *counter) noteConstants(args []ast.Expr) {
	for _, arg := range args {
		if n, known := c.integer(arg); known && n <= maxStackAllocation {
			l := c.body.Lines[c.line]
			l.Constant = max(l.Constant, n)
			c.body.Lines[c.line] = l
		}
	}
}

func (b *Body) occupy(size int64) {
	b.Memory += int(size)
	b.Buffer = max(b.Buffer, int(size))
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
