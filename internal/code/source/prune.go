package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
)

// A pruner finds the declarations that the kept bodies can reach. It goes by
// names alone, so it keeps more than is needed, and never less.
type pruner struct {
	mentioned map[string]bool
	waiting   map[string][]ast.Node // declarations and specs, by each name that they declare
	queue     []ast.Node
}

// pruneDecls removes the declarations that nothing kept mentions, which is most
// of a large package. Exported ones stay if the result is for importers, and
// variables that hold literals stay if those are wanted.
func pruneDecls(files []*ast.File, imported, literals bool) {
	p := &pruner{mentioned: map[string]bool{}, waiting: map[string][]ast.Node{}}
	kept := map[ast.Node]bool{}
	declare := func(n ast.Node, root bool, names ...*ast.Ident) {
		for _, name := range names {
			root = root || imported && name.IsExported()
			p.waiting[name.Name] = append(p.waiting[name.Name], n)
		}
		if root {
			p.queue = append(p.queue, n)
		}
	}
	for _, file := range files {
		for _, d := range file.Decls {
			switch d := d.(type) {
			case *ast.FuncDecl:
				// An exported method may implement an interface, so it goes with its type.
				if d.Recv != nil && d.Name.IsExported() && d.Body == nil {
					declare(d, false, receiverType(d)...)
				} else {
					declare(d, d.Body != nil || d.Name.Name == "init", d.Name)
				}
			case *ast.GenDecl:
				if d.Tok == token.CONST && !numberConstants(d) {
					for _, spec := range d.Specs {
						declare(d, false, spec.(*ast.ValueSpec).Names...)
					}
					continue
				}
				for _, spec := range d.Specs {
					switch spec := spec.(type) {
					case *ast.ValueSpec:
						declare(spec, literals && d.Tok == token.VAR, spec.Names...)
					case *ast.TypeSpec:
						declare(spec, false, spec.Name)
					}
				}
			}
		}
	}
	for ; len(p.queue) > 0; p.queue = p.queue[1:] {
		if n := p.queue[0]; !kept[n] {
			kept[n] = true
			ast.Walk(p, n)
		}
	}
	for _, file := range files {
		file.Decls = slices.DeleteFunc(file.Decls, func(d ast.Decl) bool {
			gen, ok := d.(*ast.GenDecl)
			if !ok || kept[d] || gen.Tok == token.IMPORT {
				return !ok && !kept[d]
			}
			gen.Specs = slices.DeleteFunc(gen.Specs, func(spec ast.Spec) bool { return !kept[spec] })
			return len(gen.Specs) == 0
		})
	}
}

// Visit implements ast.Visitor.
func (p *pruner) Visit(n ast.Node) ast.Visitor {
	if id, ok := n.(*ast.Ident); ok && !p.mentioned[id.Name] {
		p.mentioned[id.Name], p.queue = true, append(p.queue, p.waiting[id.Name]...)
	}
	return p
}

// receiverType returns the first name in a method's receiver type, if it has one.
func receiverType(method *ast.FuncDecl) (name []*ast.Ident) {
	for _, field := range method.Recv.List {
		ast.Inspect(field.Type, func(n ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok && name == nil {
				name = []*ast.Ident{id}
			}
			return name == nil
		})
	}
	return name
}

// numberConstants gives each constant of a plain enumeration its own value, so
// that any can be left out. It reports whether the group is one.
func numberConstants(group *ast.GenDecl) bool {
	if len(group.Specs) == 0 {
		return false
	}
	first := group.Specs[0].(*ast.ValueSpec)
	if len(first.Values) != 1 || types.ExprString(first.Values[0]) != "iota" ||
		slices.ContainsFunc(group.Specs[1:], func(spec ast.Spec) bool { return spec.(*ast.ValueSpec).Values != nil }) {
		return false
	}
	for i, spec := range group.Specs {
		spec := spec.(*ast.ValueSpec)
		spec.Type, spec.Values = first.Type, []ast.Expr{&ast.BasicLit{ValuePos: spec.Pos(), Kind: token.INT, Value: strconv.Itoa(i)}}
	}
	return true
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
