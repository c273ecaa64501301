package ssacfg

import (
	"go/ast"
	"go/constant"
	"go/token"
	"slices"
)

// The compiler's front end drops code that constants make unreachable before
// it numbers closures, so closure names depend on these rules. They restate
// what cmd/compile/internal/noder's writer does.

// staticBool returns 1 if e is always true, -1 if it is always false, else 0.
func (w *body) staticBool(e ast.Expr) int {
	if v := w.Info.Types[e].Value; v != nil && v.Kind() == constant.Bool {
		if constant.BoolVal(v) {
			return 1
		}
		return -1
	}
	bin, ok := e.(*ast.BinaryExpr)
	if !ok || bin.Op != token.LAND && bin.Op != token.LOR {
		return 0
	}
	x, y := w.staticBool(bin.X), w.staticBool(bin.Y)
	if bin.Op == token.LAND {
		return min(x, y)
	}
	return max(x, y)
}

// terminates reports whether the compiler drops the statements after s.
func (w *body) terminates(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		return s.Tok == token.GOTO
	case *ast.ExprStmt:
		call, ok := ast.Unparen(s.X).(*ast.CallExpr)
		if !ok || !w.Info.Types[call.Fun].IsBuiltin() {
			return false
		}
		id, ok := ast.Unparen(call.Fun).(*ast.Ident)
		return ok && id.Name == "panic"
	case *ast.IfStmt:
		known := w.staticBool(s.Cond)
		return (known > 0 || w.terminates(s.Else)) && (known < 0 || w.terminates(s.Body))
	case *ast.BlockStmt:
		return len(s.List) > 0 && w.terminates(s.List[len(s.List)-1])
	}
	return false
}

// liveClauses returns the clauses of a switch, or the only one that a constant tag can reach.
func (w *body) liveClauses(s *ast.SwitchStmt) []ast.Stmt {
	all := s.Body.List
	tag := constant.MakeBool(true)
	if s.Tag != nil {
		tag = w.Info.Types[s.Tag].Value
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
			v := w.Info.Types[e].Value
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
