package inliner

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// returnedAllocations returns [Body.Returned]. It follows an allocation through one variable.
func (c *counter) returnedAllocations() []int {
	var returned []ast.Expr
	assigned := map[types.Object][]ast.Expr{}
	ast.Inspect(c.block, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ReturnStmt:
			returned = append(returned, n.Results...)
		case *ast.AssignStmt:
			for i, value := range n.Rhs[:min(len(n.Lhs), len(n.Rhs))] {
				if name, ok := n.Lhs[i].(*ast.Ident); ok {
					assigned[c.Info.ObjectOf(name)] = append(assigned[c.Info.ObjectOf(name)], value)
				}
			}
		}
		_, isClosure := n.(*ast.FuncLit)
		return !isClosure
	})
	for variable, values := range assigned {
		v, ok := variable.(*types.Var)
		isReturned := func(e ast.Expr) bool {
			name, ok := e.(*ast.Ident)
			return ok && c.Info.Uses[name] == variable
		}
		if ok && v.Kind() != types.PackageVar && (v.Kind() == types.ResultVar || slices.ContainsFunc(returned, isReturned)) {
			returned = append(returned, slices.DeleteFunc(values, func(e ast.Expr) bool { return !c.allocates(e) })...)
		}
	}
	var offsets []int
	for _, e := range returned {
		if c.allocates(e) {
			offsets = append(offsets, c.Offset(e.Pos()))
		}
	}
	slices.Sort(offsets)
	return slices.Compact(offsets)
}

// allocates reports whether an expression calls new or make, or takes the address of a literal.
func (c *counter) allocates(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.UnaryExpr:
		_, isLiteral := e.X.(*ast.CompositeLit)
		return isLiteral && e.Op == token.AND
	case *ast.CallExpr:
		name, ok := e.Fun.(*ast.Ident)
		return ok && c.Info.Types[name].IsBuiltin() && (name.Name == "new" || name.Name == "make")
	}
	return false
}
