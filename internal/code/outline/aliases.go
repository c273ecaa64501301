package outline

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
)

// This file deals with methods that are declared on an alias, which the compiler
// names after the type that the alias stands for.

// An Alias is a declaration "type A = T" or "type A = *T".
type Alias struct {
	Name, Type string
	Pointer    bool
}

// aliases returns the aliases of named types in a type declaration.
func aliases(declaration []byte) []Alias {
	if !bytes.Contains(declaration, []byte("=")) {
		return nil
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p;"+string(declaration), parser.SkipObjectResolution)
	if err != nil {
		return nil // Type-checking reports it.
	}
	var found []Alias
	for n := range ast.Preorder(file) {
		spec, ok := n.(*ast.TypeSpec)
		if !ok || !spec.Assign.IsValid() {
			continue
		}
		target := ast.Unparen(spec.Type)
		star, pointer := target.(*ast.StarExpr)
		if pointer {
			target = ast.Unparen(star.X)
		}
		if id, ok := target.(*ast.Ident); ok {
			found = append(found, Alias{spec.Name.Name, id.Name, pointer})
		}
	}
	return found
}

// Unalias returns the compiler's name for a [Func.Name], given the aliases of its package by name.
func Unalias(name string, aliases map[string]Alias) string {
	// Broken code can have a cycle of aliases, which the count ends.
	for range len(aliases) {
		receiver, method, isMethod := strings.Cut(name, ".")
		alias, ok := aliases[strings.Trim(receiver, "(*)")]
		switch {
		case !isMethod || !ok:
			return name
		case alias.Pointer || strings.HasPrefix(receiver, "(*"):
			name = "(*" + alias.Type + ")." + method
		default:
			name = alias.Type + "." + method
		}
	}
	return name
}
