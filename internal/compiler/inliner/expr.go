package inliner

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// This file counts the nodes of expressions.

// node counts one node with the given operands, which may be nil.
func (c *counter) node(operands ...ast.Expr) {
	c.body.Nodes++
	for _, e := range operands {
		c.expr(e)
	}
}

// underlying returns the underlying type of an expression, or nil if it did not check.
func (c *counter) underlying(e ast.Expr) types.Type {
	if t := c.Info.TypeOf(e); t != nil {
		return t.Underlying()
	}
	return nil
}

func (c *counter) expr(e ast.Expr) {
	if e == nil {
		return
	}
	switch tv := c.Info.Types[e]; {
	case tv.IsType():
		return
	case tv.Value != nil:
		c.node()
		return
	}
	switch e := e.(type) {
	case *ast.Ident:
		c.node()
		if v, ok := c.Info.Defs[e].(*types.Var); ok && e.Name != "_" {
			c.body.Nodes += declarationNodes
			c.reserve(v.Type())
		}
	case *ast.ParenExpr:
		c.expr(e.X)
	case *ast.SelectorExpr:
		c.selector(e)
	case *ast.CallExpr:
		c.call(e)
	case *ast.CompositeLit:
		c.literal(e)
		c.reserve(c.Info.TypeOf(e))
	case *ast.FuncLit:
		c.body.Nodes += closureNodes
	case *ast.UnaryExpr:
		if lit, ok := e.X.(*ast.CompositeLit); ok && e.Op == token.AND {
			c.node()
			c.literal(lit)
			c.body.Allocate(c.sizeOf(c.Info.TypeOf(lit)))
		} else {
			c.node(e.X)
			c.body.Nodes -= c.addressDiscount(e)
		}
	case *ast.BinaryExpr:
		c.binary(e)
	case *ast.StarExpr:
		c.node(e.X)
	case *ast.TypeAssertExpr:
		c.node(e.X)
	case *ast.IndexExpr:
		c.node(e.X, e.Index)
	case *ast.SliceExpr:
		c.node(e.X, e.Low, e.High, e.Max)
	default:
		c.node()
	}
}

// addressDiscount returns the nodes that are free in &x.f, where f is the first field of a variable.
func (c *counter) addressDiscount(e *ast.UnaryExpr) int {
	field, isField := e.X.(*ast.SelectorExpr)
	if e.Op != token.AND || !isField {
		return 0
	}
	_, ofVariable := field.X.(*ast.Ident)
	if s := c.Info.Selections[field]; ofVariable && s != nil && slices.Equal(s.Index(), []int{0}) {
		return 2
	}
	return 0
}

func (c *counter) binary(e *ast.BinaryExpr) {
	if c.dead.ShortCircuits(e) {
		c.node()
		return
	}
	c.node(e.X, e.Y)
}

func (c *counter) selector(e *ast.SelectorExpr) {
	selection := c.Info.Selections[e]
	if selection == nil {
		c.node() // a name from another package
		return
	}
	c.node(e.X)
	c.body.Nodes += len(selection.Index()) - 1 // the embedded fields on the way
}

func (c *counter) literal(lit *ast.CompositeLit) {
	c.node()
	_, isStruct := c.underlying(lit).(*types.Struct)
	if slice, isSlice := c.underlying(lit).(*types.Slice); isSlice {
		c.node()
		c.body.Allocate(int64(c.sliceLength(lit)) * c.sizeOf(slice.Elem()))
	}
	for _, element := range lit.Elts {
		pair, keyed := element.(*ast.KeyValueExpr)
		switch {
		case keyed && isStruct:
			c.node(pair.Value)
		case keyed:
			c.node(pair.Key, pair.Value)
		case isStruct:
			c.node(element)
		default:
			c.expr(element)
		}
	}
}

func (c *counter) call(call *ast.CallExpr) {
	fun := ast.Unparen(call.Fun)
	switch tv := c.Info.Types[fun]; {
	case tv.IsType() && len(call.Args) == 1:
		c.expr(call.Args[0])
		if !c.convertsForFree(call) {
			c.node()
		}
		return
	case tv.IsBuiltin():
		c.builtin(call, fun)
		return
	}

	c.node(call.Args...)
	c.noteConstants(call.Args)
	for _, arg := range call.Args {
		c.copyOf(arg)
	}
	c.callee(fun)
	if len(call.Args) == 1 {
		c.tuple(call.Args[0])
	}
	if sig, ok := c.underlying(fun).(*types.Signature); ok && sig.Variadic() && !call.Ellipsis.IsValid() {
		c.body.Nodes += 2 // the slice that holds the last arguments
	}
}

// callee counts the expression that a call calls.
func (c *counter) callee(fun ast.Expr) {
	switch fun := fun.(type) {
	case *ast.Ident:
		c.node()
		if v, ok := c.Info.Uses[fun].(*types.Var); ok && c.comesFromCaller(v) {
			c.body.Discount += callCost - parameterCallCost
		}
	case *ast.SelectorExpr:
		c.selector(fun)
		c.noteInterface(fun)
		if fun.Sel.Name == "GetCallerPC" || fun.Sel.Name == "GetCallerSP" {
			c.prevent(ReadsPC)
		}
		// A method of a concrete type costs no node, unless its receiver needs a & or a *.
		if s := c.Info.Selections[fun]; s != nil && s.Kind() == types.MethodVal && !types.IsInterface(s.Recv()) {
			_, has := s.Recv().Underlying().(*types.Pointer)
			_, wants := s.Obj().(*types.Func).Signature().Recv().Type().(*types.Pointer)
			if has == wants {
				c.body.Nodes--
			}
		}
	default:
		c.expr(fun)
	}
}

// comesFromCaller reports whether a variable is a parameter, or is captured from an enclosing function.
func (c *counter) comesFromCaller(v *types.Var) bool {
	return v.Kind() != types.PackageVar && v.Pos() < c.block.Pos()
}

// convertsForFree reports whether a conversion generates no code.
func (c *counter) convertsForFree(conversion *ast.CallExpr) bool {
	from, to := c.underlying(conversion.Args[0]), c.underlying(conversion)
	if from == nil || to == nil {
		return false
	}
	word := func(t types.Type) bool {
		basic, isBasic := t.(*types.Basic)
		_, isPointer := t.(*types.Pointer)
		return isPointer || (isBasic && (basic.Kind() == types.UnsafePointer || basic.Kind() == types.Uintptr))
	}
	return types.Identical(from, to) || (word(from) && word(to))
}

func (c *counter) builtin(call *ast.CallExpr, fun ast.Expr) {
	c.node(call.Args...)
	name, _ := fun.(*ast.Ident)
	if name == nil {
		return // It is from package unsafe.
	}
	switch name.Name {
	case "recover":
		c.prevent(Recovers)
	case "new", "make":
		c.allocateBy(call)
	case "panic":
		c.node()
	}
}
