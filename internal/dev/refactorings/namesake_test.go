package refactorings

import (
	"fmt"
	"go/ast"
	"go/types"
	"math/rand/v2"
)

// This file holds the refactorings after which a name no longer leads to the code that had it.

// adapter returns the edit that keeps fn's old name for a function that passes its calls on.
func (c *code) adapter(fn *ast.FuncDecl, name string) edit {
	return insert(fn.End(), "\n\n"+c.header(fn, fn.Name.Name)+"{\n"+c.forward(fn, name)+"}")
}

// adapt moves a function's body and its callers to a new name. Without callers, that would be what wrap does.
func adapt(c *code, fn *ast.FuncDecl, r *rand.Rand) []edit {
	if c.callsOf(fn) == nil {
		return nil
	}
	name := newName(fn.Name.Name, r)
	return append(c.renameAll(name, is(c.info.Defs[fn.Name])), c.adapter(fn, name))
}

// adaptInterfaceMethod does the same for all the methods that are called through an interface.
func adaptInterfaceMethod(c *code, fn *ast.FuncDecl, r *rand.Rand) []edit {
	const declarationAndCall = 2
	if len(c.uses(abstractMethod(fn.Name.Name))) < declarationAndCall {
		return nil
	}
	name := newName(fn.Name.Name, r)
	edits := c.renameFamily(fn, name)
	for _, member := range c.funcs {
		if edits != nil && member.Recv != nil && member.Name.Name == fn.Name.Name {
			edits = append(edits, c.adapter(member, name))
		}
	}
	return edits
}

// renameBesideNamesake renames a method, and gives its old name to one that does something else.
// Calls through an interface would go to that one, so no interface may have the name.
func renameBesideNamesake(c *code, fn *ast.FuncDecl, r *rand.Rand) []edit {
	if fn.Recv == nil || c.callsOf(fn) == nil || c.uses(abstractMethod(fn.Name.Name)) != nil {
		return nil
	}
	const unrelated = "{\nfor _, code := range codes {\nif code > 9 {\ntrace(string(rune(code)))\n}\n}\npanic(len(codes))\n}"
	namesake := insert(fn.End(), "\n\n"+c.header(fn, fn.Name.Name)+unrelated)
	return append(c.renameAll(newName(fn.Name.Name, r), is(c.info.Defs[fn.Name])), namesake)
}

// exchangeNames swaps the names of two functions, or of two methods of one type that no interface has.
func exchangeNames(c *code, fn *ast.FuncDecl, r *rand.Rand) []edit {
	suits := func(f *ast.FuncDecl) bool {
		return ofLibrary(c, f) && c.receiverType(f) == c.receiverType(fn) && c.callsOf(f) != nil && c.uses(abstractMethod(f.Name.Name)) == nil
	}
	for _, i := range r.Perm(len(c.funcs)) {
		if other := c.funcs[i]; other != fn && suits(fn) && suits(other) {
			return append(c.renameAll(other.Name.Name, is(c.info.Defs[fn.Name])), c.renameAll(fn.Name.Name, is(c.info.Defs[other.Name]))...)
		}
	}
	return nil
}

// callByValue renames a function of some length, and leaves its name to a variable that holds it.
func callByValue(c *code, fn *ast.FuncDecl, r *rand.Rand) []edit {
	const leastLines = 8
	if fn.Recv != nil || c.callsOf(fn) == nil || c.line(fn.End())-c.line(fn.Pos()) < leastLines {
		return nil
	}
	name := newName(fn.Name.Name, r)
	return []edit{replace(fn.Name, name), insert(fn.End(), "\n\nvar "+fn.Name.Name+" = "+name)}
}

// splitBehindBranch makes a function choose between two variants of its body.
func splitBehindBranch(c *code, fn *ast.FuncDecl, _ *rand.Rand) []edit {
	lazy, eager := fn.Name.Name+"Lazy", fn.Name.Name+"Eager"
	choice := "if tracing {\n" + c.forward(fn, lazy) + "} else {\n" + c.forward(fn, eager) + "}\n"
	variants := "\n\n" + c.header(fn, lazy) + c.text(fn.Body) + "\n\n" + c.header(fn, eager) + c.text(fn.Body)
	return []edit{replace(fn.Body, fmt.Sprintf("{/*#%d*/\n%s}%s", c.markOf(fn), choice, variants))}
}

// addInit renumbers an init function and its closures.
func addInit(_ *code, fn *ast.FuncDecl, _ *rand.Rand) []edit {
	const another = "func init() {\nreset := func(on bool) {\ntracing = on\n}\nreset(len(codes) == 0)\n}\n\n"
	return []edit{insert(fn.Pos(), another)}
}

// abstractMethod matches the methods of interfaces that have a name.
func abstractMethod(name string) func(types.Object) bool {
	return func(obj types.Object) bool {
		method, _ := obj.(*types.Func)
		return obj.Name() == name && isAbstract(method)
	}
}
