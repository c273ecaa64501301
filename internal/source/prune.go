package source

import (
	"go/ast"
	"path"
	"slices"
	"strconv"
)

// pruneFuncs removes the functions and methods that have no body left and that
// nothing left mentions. Exported methods may implement an interface, so they
// stay, as exported functions do if the result is for importers.
func pruneFuncs(files []*ast.File, imported bool) {
	mentioned := map[string]bool{"init": true, "main": true}
	note := func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			mentioned[id.Name] = true
		}
		return true
	}
	for _, file := range files {
		for _, d := range file.Decls {
			if fn, ok := d.(*ast.FuncDecl); !ok || fn.Body != nil {
				ast.Inspect(d, note)
			}
		}
	}
	for _, file := range files {
		file.Decls = slices.DeleteFunc(file.Decls, func(d ast.Decl) bool {
			fn, ok := d.(*ast.FuncDecl)
			return ok && fn.Body == nil && !mentioned[fn.Name.Name] && (!fn.Name.IsExported() || fn.Recv == nil && !imported)
		})
	}
}

// pruneImports removes the imports that only the stripped bodies used, and
// returns the packages of the others. It counts a use of cgo as an error,
// which is how SSA must treat it.
func (c *check) pruneImports(tree *ast.File) (needs []*Package) {
	used := map[string]bool{".": true}
	cgo := slices.ContainsFunc(tree.Imports, func(s *ast.ImportSpec) bool { return s.Path.Value == `"C"` })
	ast.Inspect(tree, func(n ast.Node) bool {
		if sel, ok := n.(*ast.SelectorExpr); ok {
			if x, ok := sel.X.(*ast.Ident); ok {
				if used[x.Name] = true; cgo && x.Name == "C" {
					c.ssa.Errors = append(c.ssa.Errors, x.Pos())
				}
			}
		}
		return true
	})
	unused := func(spec ast.Spec) bool {
		s, ok := spec.(*ast.ImportSpec)
		if !ok {
			return false
		}
		spelled, _ := strconv.Unquote(s.Path.Value)
		dep, name := c.imports[spelled], path.Base(spelled)
		if s.Name != nil {
			name = s.Name.Name
		} else if dep != nil {
			name = dep.Name
		}
		if used[name] && dep != nil {
			needs = append(needs, dep)
		}
		return !used[name]
	}
	tree.Decls = slices.DeleteFunc(tree.Decls, func(d ast.Decl) bool {
		gen, ok := d.(*ast.GenDecl)
		if ok {
			gen.Specs = slices.DeleteFunc(gen.Specs, unused)
		}
		return ok && len(gen.Specs) == 0
	})
	return needs
}
