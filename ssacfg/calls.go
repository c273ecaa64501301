package ssacfg

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
)

// call walks a call expression and returns its site, or nil if it is a
// conversion or a built-in.
func (w *body) call(call *ast.CallExpr) *Site {
	w.walk(call.Fun)
	closures := len(w.fn.Closures)
	for _, arg := range call.Args {
		w.walk(arg)
	}
	if tv := w.Info.Types[call.Fun]; tv.IsType() || tv.IsBuiltin() {
		return nil
	}
	site := w.site(call.Fun, call.Lparen)
	for _, arg := range call.Args {
		if lit, ok := ast.Unparen(arg).(*ast.FuncLit); ok && len(w.fn.Closures) > closures {
			site.Body = w.bodies[lit].fn
		}
	}
	return site
}

// site adds a call of fun at pos.
func (w *body) site(fun ast.Expr, pos token.Pos) *Site {
	l := w.line(pos)
	site := &Site{Offset: l.Offset, Kind: Dynamic}
	l.Sites = append(l.Sites, site)
	w.calls[pos] = site

	id := calledIdent(fun)
	switch fn, isFunc := w.Info.Uses[id].(*types.Func); {
	case isFunc && fn.Signature().Recv() != nil && types.IsInterface(fn.Signature().Recv().Type()):
		site.Kind, site.Callee = Interface, fn.Name()
	case isFunc:
		callee, recv := funcKey(fn)
		site.Kind, site.Callee, site.TypeArgs = Static, callee, w.typeArgs(fn, recv, w.Info.Instances[id].TypeArgs)
	case id != nil && w.Info.Uses[id] == nil:
		site.Kind, site.Callee = Interface, id.Name // What did not resolve may be any function or method of that name.
	default:
		site.Signature = signatureHash(w.Info.TypeOf(fun))
	}
	return site
}

// typeArgs returns [Site.TypeArgs] for a call of fn with the given type arguments
// of its own. Its receiver's type is nil if it has none.
func (w *body) typeArgs(fn *types.Func, recv *types.Named, own *types.TypeList) []string {
	params := fn.Origin().Signature().TypeParams()
	args, want := w.scope.Of(params, own), params.Len()
	if recv != nil {
		args = append(w.scope.Of(recv.Origin().TypeParams(), recv.TypeArgs()), args...)
		want += recv.TypeParams().Len()
	}
	if want == 0 || len(args) != want {
		return nil
	}
	return args
}

// noteInstance adds to [Func.Instances] the type of a value, or the type that it points to.
func (w *body) noteInstance(t types.Type) {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.TypeArgs().Len() == 0 || named.Obj().Pkg() != w.Types {
		return
	}
	if args := w.scope.Of(named.Origin().TypeParams(), named.TypeArgs()); len(args) == named.TypeArgs().Len() {
		w.fn.Instances = append(w.fn.Instances, Instance{named.Obj().Name(), args})
	}
}

// calledIdent returns the name in f, x.f or f[T], or nil.
func calledIdent(fun ast.Expr) *ast.Ident {
	switch e := ast.Unparen(fun).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.IndexExpr:
		return calledIdent(e.X)
	case *ast.IndexListExpr:
		return calledIdent(e.X)
	}
	return nil
}

// noteAppend handles "x =" with an append on the next line. The compiler
// puts the call of growslice on the line of the equals sign.
func (w *body) noteAppend(assign *ast.AssignStmt) {
	call, ok := assign.Rhs[0].(*ast.CallExpr)
	if !ok || w.offset(call.Lparen) == w.offset(assign.TokPos) {
		return
	}
	if id, ok := call.Fun.(*ast.Ident); ok && id.Name == "append" {
		l := w.line(assign.TokPos)
		l.Sites = append(l.Sites, &Site{Offset: l.Offset, Kind: Inserted, Callee: compiler.GrowSlice})
	}
}
