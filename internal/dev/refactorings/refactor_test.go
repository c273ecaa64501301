package refactorings

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// A refactoring changes one of the functions that it suits.
type refactoring struct {
	forward, backward string
	suits             func(c *code, fn *ast.FuncDecl) bool
	edits             func(c *code, fn *ast.FuncDecl, r *rand.Rand) []edit // nil if it does not apply after all
}

var refactorings = []refactoring{
	{"renamed", "renamed", ofLibrary, rename},
	{"receiver renamed", "receiver renamed", ofLibrary, renameReceiver},
	{"value to pointer receiver", "pointer to value receiver", ofLibrary, pointerReceiver},
	{"method to function", "function to method", ofLibrary, methodToFunction},
	{"moved to another package", "moved to another package", ofLibrary, move},
	{"function to closure", "closure to function", ofLibrary, functionToClosure},
	{"loop to range-over-func", "range-over-func to loop", ofLibrary, rangeOverFunc},
	{"body moved behind a wrapper", "wrapper inlined by hand", ofLibrary, wrap},
	{"statements extracted", "function inlined by hand", ofLibrary, extract},
	{"split into variants", "variants merged", ofLibrary, split},
	{"made generic", "made concrete", ofLibrary, generalize},
	{"type made generic", "type made concrete", ofLibrary, generalizeType},
	{"names exchanged", "names exchanged", ofLibrary, exchangeNames},
	{"interface method renamed", "interface method renamed", ofLibrary, renameInterfaceMethod},
	{"name left to an adapter", "adapter's name taken back", ofLibrary, adapt},
	{"family left to adapters", "adapters' name taken back", ofLibrary, adaptInterfaceMethod},
	{"renamed beside a namesake", "renamed over a namesake", ofLibrary, renameBesideNamesake},
	{"called through a func value", "no longer a func value", ofLibrary, callByValue},
	{"split behind a branch", "branch of variants merged", ofLibrary, splitBehindBranch},
	{"extracted two deep", "merged into a caller further up", ofLibrary, extractTwoDeep},
	{"receiver of a call retyped", "receiver of a call retyped", isGuarded, retypeGuard},
	{"package split", "packages merged", ofLibrary, splitPackage},
	{"init function added", "init function removed", isAddedInit, addInit},
}

// ofLibrary reports whether fn is an ordinary function that was copied from GOROOT.
func ofLibrary(c *code, fn *ast.FuncDecl) bool {
	return !isInit(c, fn) && !c.inFile(fn, extraFile) && fn.Name.Name != "Retry" && len(fn.Body.List) > 0
}

func isInit(_ *code, fn *ast.FuncDecl) bool { return fn.Recv == nil && fn.Name.Name == "init" }

func isAddedInit(c *code, fn *ast.FuncDecl) bool { return isInit(c, fn) && c.inFile(fn, extraFile) }

var vocabulary = strings.Fields("apply build collect consume emit fetch handle load process resolve step visit Entry Item Node Part Piece State Unit Value")

// newName returns a name near the old one, or one that has nothing to do with it.
func newName(old string, r *rand.Rand) string {
	verb, noun := vocabulary[r.IntN(12)], vocabulary[12+r.IntN(8)]
	switch r.IntN(4) {
	case 0:
		if !token.IsExported(old) {
			return strings.ToUpper(old[:1]) + old[1:]
		}
		return old + noun
	case 1:
		return old + noun
	}
	return verb + noun
}

func (c *code) renameAll(to string, match func(types.Object) bool) (edits []edit) {
	for _, id := range c.uses(match) {
		edits = append(edits, replace(id, to))
	}
	return edits
}

func is(obj types.Object) func(types.Object) bool {
	return func(other types.Object) bool { return other == obj }
}

func rename(c *code, fn *ast.FuncDecl, r *rand.Rand) []edit {
	return c.renameAll(newName(fn.Name.Name, r), is(c.info.Defs[fn.Name]))
}

func (c *code) receiverType(fn *ast.FuncDecl) types.Object {
	if fn.Recv == nil {
		return nil
	}
	typ := fn.Recv.List[0].Type
	if star, ok := typ.(*ast.StarExpr); ok {
		typ = star.X
	}
	if generic, ok := typ.(*ast.IndexExpr); ok {
		typ = generic.X
	}
	id, _ := typ.(*ast.Ident)
	return c.info.Uses[id]
}

func renameReceiver(c *code, fn *ast.FuncDecl, r *rand.Rand) []edit {
	if typ := c.receiverType(fn); typ != nil {
		return c.renameAll(newName(typ.Name(), r), is(typ))
	}
	return nil
}

func pointerReceiver(c *code, fn *ast.FuncDecl, _ *rand.Rand) []edit {
	if c.receiverType(fn) == nil {
		return nil
	}
	typ := fn.Recv.List[0].Type
	if star, ok := typ.(*ast.StarExpr); ok {
		return []edit{replace(star, c.text(star.X))}
	}
	return []edit{insert(typ.Pos(), "*")}
}

func methodToFunction(c *code, fn *ast.FuncDecl, _ *rand.Rand) []edit {
	typ := c.receiverType(fn)
	if typ == nil || fn.Recv.List[0].Names == nil {
		return nil
	}
	name := strings.ToLower(strings.Join(slices.Collect(linkname.Words(c.pkg.Name()+"."+typ.Name()+"."+fn.Name.Name)), "_"))
	edits := []edit{{fn.Recv.Pos(), fn.Type.Params.Opening + 1, name + "(" + c.text(fn.Recv.List[0]) + ", "}}
	for _, call := range c.callsOf(fn) {
		sel := ast.Unparen(call.Fun).(*ast.SelectorExpr)
		m := c.markAt(call.Lparen)
		edits = append(edits, edit{call.Pos(), call.Lparen + 1 + token.Pos(len(fmt.Sprintf("/*#%d*/", m))), fmt.Sprintf("%s(/*#%d*/%s, ", name, m, c.text(sel.X))})
	}
	return edits
}

func move(c *code, fn *ast.FuncDecl, _ *rand.Rand) []edit { return c.moveToInner(fn) }

// splitPackage moves a function together with those that it calls by name.
func splitPackage(c *code, fn *ast.FuncDecl, _ *rand.Rand) []edit {
	group := []*ast.FuncDecl{fn}
	for i := 0; i < len(group); i++ {
		for _, callee := range c.funcs {
			calledThere := slices.ContainsFunc(c.callsOf(callee), func(call *ast.CallExpr) bool { return within(call, group[i]) })
			if callee.Recv == nil && calledThere && !slices.Contains(group, callee) {
				group = append(group, callee)
			}
		}
	}
	if len(group) == 1 {
		return nil
	}
	return c.moveToInner(group...)
}

func within(inner, outer ast.Node) bool {
	return outer.Pos() < inner.Pos() && inner.Pos() < outer.End()
}

// moveToInner moves functions to the other package, and exports them.
func (c *code) moveToInner(group ...*ast.FuncDecl) (edits []edit) {
	var moved strings.Builder
	exported := func(name string) string { return strings.ToUpper(name[:1]) + name[1:] }
	for _, fn := range group {
		if fn.Recv != nil || c.callsOf(fn) == nil || c.inFile(fn, innerFile) {
			return nil
		}
		edits = append(edits, replace(fn, ""))
		for _, call := range c.callsOf(fn) {
			if !slices.ContainsFunc(group, func(other *ast.FuncDecl) bool { return within(call, other) }) {
				edits = append(edits, replace(call.Fun, "inner."+exported(fn.Name.Name)))
			}
		}
		moved.WriteString("\n\n" + c.text(fn))
	}
	text := moved.String()
	for _, fn := range group {
		text = regexp.MustCompile(`\b`+fn.Name.Name+`\(`).ReplaceAllString(text, exported(fn.Name.Name)+"(")
	}
	for _, file := range c.files {
		if file.Name.Name == "inner" {
			edits = append(edits, insert(file.End(), text))
		} else if !strings.Contains(c.version[c.fset.File(file.Pos()).Name()], innerPath) {
			edits = append(edits, insert(file.Name.End(), "; import \""+innerPath+"\""))
		}
	}
	return edits
}

func functionToClosure(c *code, fn *ast.FuncDecl, _ *rand.Rand) []edit {
	calls := c.callsOf(fn)
	if fn.Recv != nil || calls == nil {
		return nil
	}
	for _, caller := range c.funcs {
		if caller != fn && caller.Pos() < calls[0].Pos() && calls[0].End() < caller.End() {
			return []edit{replace(fn, ""), insert(caller.Body.List[0].Pos(), fn.Name.Name+" := func"+c.between(fn.Name.End(), fn.End())+"\n")}
		}
	}
	return nil
}

func rangeOverFunc(c *code, fn *ast.FuncDecl, _ *rand.Rand) (edits []edit) {
	ast.Inspect(fn, func(n ast.Node) bool {
		if loop, ok := n.(*ast.RangeStmt); ok && edits == nil && slices.ContainsFunc(c.calls(loop.Body), func(call *ast.CallExpr) bool { return c.callee(call) != nil }) {
			edits = []edit{insert(loop.X.Pos(), "each("), insert(loop.X.End(), ")")}
		}
		return true
	})
	return edits
}

// forward returns the statement by which fn passes its call on to the function of another name.
func (c *code) forward(fn *ast.FuncDecl, name string) string {
	call := ""
	if fn.Type.Results != nil {
		call = "return "
	}
	if fn.Recv != nil && fn.Recv.List[0].Names != nil {
		call += fn.Recv.List[0].Names[0].Name + "."
	}
	var args []string
	for v := range c.info.Defs[fn.Name].(*types.Func).Signature().Params().Variables() {
		args = append(args, v.Name())
	}
	return call + name + "(" + strings.Join(args, ", ") + ")\n"
}

func wrap(c *code, fn *ast.FuncDecl, r *rand.Rand) []edit {
	name := newName(fn.Name.Name, r)
	wrapper := fmt.Sprintf("{/*#%d*/\n%s}\n\n", c.markOf(fn), c.forward(fn, name))
	return []edit{insert(fn.Body.Lbrace, wrapper+c.header(fn, name))}
}

func extract(c *code, fn *ast.FuncDecl, r *rand.Rand) []edit { return extractDeep(c, fn, r, 1) }

func extractTwoDeep(c *code, fn *ast.FuncDecl, r *rand.Rand) []edit { return extractDeep(c, fn, r, 2) }

// extractDeep moves some statements to the end of a chain of new functions.
func extractDeep(c *code, fn *ast.FuncDecl, r *rand.Rand, depth int) []edit {
	var lists [][]ast.Stmt
	ast.Inspect(fn, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			lists = append(lists, n.List)
		case *ast.CaseClause:
			lists = append(lists, n.Body)
		}
		return true
	})
	list := lists[r.IntN(len(lists))]
	if len(list) < 2 {
		return nil
	}
	from := r.IntN(len(list) - 1)
	run := &ast.BlockStmt{List: list[from:min(len(list), from+2+r.IntN(3))]}
	pos, end := run.List[0].Pos(), run.List[len(run.List)-1].End()
	if pos == fn.Body.List[0].Pos() && end == fn.Body.List[len(fn.Body.List)-1].End() {
		return nil // That is what wrap does, and it gives both functions the mark.
	}
	if !slices.ContainsFunc(c.calls(run), func(call *ast.CallExpr) bool { return c.callee(call) != nil }) {
		return nil
	}
	var args, params []string
	ast.Inspect(run, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		if v, ok := c.info.Uses[id].(*types.Var); ok && !v.IsField() && fn.Pos() < v.Pos() && v.Pos() < pos && !slices.Contains(args, v.Name()) {
			args, params = append(args, v.Name()), append(params, v.Name()+" "+types.TypeString(v.Type(), func(p *types.Package) string {
				return strings.TrimPrefix(p.Name(), c.pkg.Name())
			}))
		}
		return true
	})
	if slices.ContainsFunc(params, func(param string) bool { return strings.Contains(param, " func(") }) {
		return nil // The call graph cannot follow a closure that is passed as an argument.
	}
	statements, helpers := c.between(pos, end), ""
	for range depth {
		name := newName(fn.Name.Name, r)
		helpers += "\n\nfunc " + name + "(" + strings.Join(params, ", ") + ") {\n" + statements + "\n}"
		statements = name + "(" + strings.Join(args, ", ") + ")"
	}
	return []edit{{pos, end, statements}, insert(fn.End(), helpers)}
}

func split(c *code, fn *ast.FuncDecl, _ *rand.Rand) []edit {
	calls := c.callsOf(fn)
	if len(calls) < 2 || slices.ContainsFunc(calls, func(call *ast.CallExpr) bool { return within(call, fn) }) {
		return nil
	}
	variant := func(suffix, first string) string {
		at := fn.Body.List[0].Pos()
		return c.between(fn.Pos(), fn.Name.End()) + suffix + c.between(fn.Name.End(), at) + first + c.between(at, fn.End())
	}
	edits := []edit{replace(fn, variant("Fast", "")+"\n\n"+variant("Checked", "if tracing {\ntrace(\"checked\")\n}\n"))}
	for i, call := range calls {
		edits = append(edits, insert(call.Lparen, []string{"Fast", "Checked"}[i%2]))
	}
	return edits
}

func generalize(c *code, fn *ast.FuncDecl, _ *rand.Rand) []edit {
	calls := c.callsOf(fn)
	if fn.Recv != nil || calls == nil {
		return nil
	}
	edits := []edit{{fn.Name.End(), fn.Type.Params.Opening + 1, "[Tag any](_ Tag, "}}
	for _, call := range calls {
		edits = append(edits, insert(call.Lparen+1+token.Pos(len(fmt.Sprintf("/*#%d*/", c.markAt(call.Lparen)))), "0, "))
	}
	return edits
}

func renameInterfaceMethod(c *code, fn *ast.FuncDecl, r *rand.Rand) []edit {
	return c.renameFamily(fn, newName(fn.Name.Name, r))
}

// renameFamily renames all the methods of fn's name, if an interface has one.
func (c *code) renameFamily(fn *ast.FuncDecl, name string) []edit {
	abstract := false
	edits := c.renameAll(name, func(obj types.Object) bool {
		method, ok := obj.(*types.Func)
		if !ok || obj.Name() != fn.Name.Name || obj.Pkg() != c.pkg || method.Signature().Recv() == nil {
			return false
		}
		abstract = abstract || types.IsInterface(method.Signature().Recv().Type())
		return true
	})
	if !abstract || fn.Recv == nil {
		return nil
	}
	return edits
}

// editBody makes one everyday change: it adds a check, renames a variable or changes a constant.
func editBody(c *code, fn *ast.FuncDecl, r *rand.Rand) (edits []edit) {
	switch r.IntN(3) {
	case 0:
		return []edit{insert(fn.Body.List[r.IntN(len(fn.Body.List))].Pos(), "// Note it.\nif tracing {\ntrace(\"here\")\n}\n")}
	case 1:
		locals := c.uses(func(obj types.Object) bool {
			_, ok := obj.(*types.Var)
			return ok && fn.Pos() < obj.Pos() && obj.Pos() < fn.End()
		})
		if len(locals) == 0 {
			return nil
		}
		return c.renameAll("current", is(c.info.ObjectOf(locals[r.IntN(len(locals))])))
	}
	ast.Inspect(fn.Body, func(n ast.Node) bool {
		if lit, ok := n.(*ast.BasicLit); ok && edits == nil && lit.Kind == token.INT {
			edits = []edit{replace(lit, "("+lit.Value+" + 1)")}
		}
		return true
	})
	return edits
}
