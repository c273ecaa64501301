package refactorings

import (
	"go/ast"
	"go/token"
	"go/types"
	"math/rand/v2"
	"slices"
)

// generalizeType gives a method's receiver a type parameter.
func generalizeType(c *code, fn *ast.FuncDecl, _ *rand.Rand) (edits []edit) {
	typ := c.receiverType(fn)
	if typ == nil {
		return nil
	}
	for _, id := range c.uses(is(typ)) {
		inOwnMethod := slices.ContainsFunc(c.funcs, func(method *ast.FuncDecl) bool {
			return c.receiverType(method) == typ && method.Pos() <= id.Pos() && id.Pos() < method.End()
		})
		switch _, declares := c.info.Defs[id].(*types.TypeName); {
		case declares:
			edits = append(edits, insert(id.End(), "[Tag any]"))
		case inOwnMethod:
			edits = append(edits, insert(id.End(), "[Tag]"))
		default:
			edits = append(edits, insert(id.End(), "[int]"))
		}
	}
	return edits
}

// withInt returns the instance that generalizeType uses of a generic type, and any other type as it is.
func withInt(typ types.Type) types.Type {
	if named, ok := typ.(*types.Named); ok && named.TypeParams().Len() > 0 {
		typ, _ = types.Instantiate(nil, typ, []types.Type{types.Typ[types.Int]}, false) // It fails only if asked to validate.
	}
	return typ
}

func isGuarded(_ *code, fn *ast.FuncDecl) bool { return fn.Name.Name == "guardedReset" }

// retypeGuard gives a variable another type with the same method, as when a Mutex becomes an RWMutex. Both types stay in use.
func retypeGuard(c *code, _ *ast.FuncDecl, _ *rand.Rand) []edit {
	const declaration = "guard      plainLock"
	at := c.pkg.Scope().Lookup("guard").Pos()
	return []edit{{at, at + token.Pos(len(declaration)), "guard sharedLock"}}
}
