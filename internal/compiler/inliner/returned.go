package inliner

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// findFlows fills in what is assigned and what is returned.
func (c *counter) findFlows() {
	c.assigned = map[types.Object][]ast.Expr{}
	assign := func(name *ast.Ident, value ast.Expr) {
		c.assigned[c.Info.ObjectOf(name)] = append(c.assigned[c.Info.ObjectOf(name)], value)
	}
	ast.Inspect(c.block, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ReturnStmt:
			c.returned = append(c.returned, n.Results...)
		case *ast.ValueSpec:
			for i := range min(len(n.Names), len(n.Values)) {
				assign(n.Names[i], n.Values[i])
			}
		case *ast.AssignStmt:
			for i := range min(len(n.Lhs), len(n.Rhs)) {
				if name, ok := n.Lhs[i].(*ast.Ident); ok {
					assign(name, n.Rhs[i])
				}
			}
		}
		_, isClosure := n.(*ast.FuncLit)
		return !isClosure
	})
}

// returnedAllocations returns [Body.Returned]. It follows an allocation through one variable.
func (c *counter) returnedAllocations() []int {
	returned := slices.Clone(c.returned)
	for variable, values := range c.assigned {
		v, ok := variable.(*types.Var)
		isReturned := func(e ast.Expr) bool {
			name, ok := e.(*ast.Ident)
			return ok && c.Info.Uses[name] == variable
		}
		if ok && v.Kind() != types.PackageVar && (v.Kind() == types.ResultVar || slices.ContainsFunc(c.returned, isReturned)) {
			returned = append(returned, values...)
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
