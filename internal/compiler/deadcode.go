package compiler

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// DeadCode finds the code that constants make unreachable. The compiler's front
// end drops it before it numbers closures, so closure names depend on these
// rules. They restate what the writer in cmd/compile/internal/noder does.
type DeadCode struct{ Info *types.Info }

// StaticBool returns 1 if e is always true, -1 if it is always false, else 0.
func (d DeadCode) StaticBool(e ast.Expr) int {
	if v := d.Info.Types[e].Value; v != nil && v.Kind() == constant.Bool {
		if constant.BoolVal(v) {
			return 1
		}
		return -1
	}
	bin, ok := e.(*ast.BinaryExpr)
	if !ok || (bin.Op != token.LAND && bin.Op != token.LOR) {
		return 0
	}
	x, y := d.StaticBool(bin.X), d.StaticBool(bin.Y)
	if bin.Op == token.LAND {
		return min(x, y)
	}
	return max(x, y)
}

// ShortCircuits reports whether the left operand of && or || always decides it.
func (d DeadCode) ShortCircuits(e *ast.BinaryExpr) bool {
	left := d.StaticBool(e.X)
	return (e.Op == token.LAND && left < 0) || (e.Op == token.LOR && left > 0)
}

// LiveStatements returns the part of a list that the compiler keeps. It drops
// nothing that comes before a label.
func (d DeadCode) LiveStatements(list []ast.Stmt) []ast.Stmt {
	lastLabel := -1
	for i, s := range list {
		if _, ok := s.(*ast.LabeledStmt); ok {
			lastLabel = i
		}
	}
	for i, s := range list {
		if i >= lastLabel && d.terminates(s) {
			return list[:i+1]
		}
	}
	return list
}

// terminates reports whether the compiler drops the statements after s.
func (d DeadCode) terminates(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		return s.Tok == token.GOTO
	case *ast.ExprStmt:
		call, ok := ast.Unparen(s.X).(*ast.CallExpr)
		if !ok || !d.Info.Types[call.Fun].IsBuiltin() {
			return false
		}
		id, ok := ast.Unparen(call.Fun).(*ast.Ident)
		return ok && id.Name == "panic"
	case *ast.IfStmt:
		known := d.StaticBool(s.Cond)
		return (known > 0 || d.terminates(s.Else)) && (known < 0 || d.terminates(s.Body))
	case *ast.BlockStmt:
		return len(s.List) > 0 && d.terminates(s.List[len(s.List)-1])
	}
	return false
}

// LiveClauses returns the clauses of a switch, or the only one that a constant tag can reach.
func (d DeadCode) LiveClauses(s *ast.SwitchStmt) []ast.Stmt {
	all := s.Body.List
	tag := constant.MakeBool(true)
	if s.Tag != nil {
		tag = d.Info.Types[s.Tag].Value
	}
	if tag == nil {
		return all
	}
	var target *ast.CaseClause
search:
	for _, stmt := range all {
		clause, ok := stmt.(*ast.CaseClause)
		if !ok {
			return all
		}
		if clause.List == nil {
			target = clause
		}
		for _, e := range clause.List {
			v := d.Info.Types[e].Value
			if v == nil || v.Kind() != tag.Kind() {
				return all
			}
			if constant.Compare(tag, token.EQL, v) {
				target = clause
				break search
			}
		}
	}
	if target == nil {
		return nil
	}
	if slices.ContainsFunc(target.Body, func(s ast.Stmt) bool {
		branch, ok := s.(*ast.BranchStmt)
		return ok && branch.Tok == token.FALLTHROUGH
	}) {
		return all
	}
	return []ast.Stmt{target}
}
