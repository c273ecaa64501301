package ssacfg

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/shape"
)

// SourceScheme is the scheme of the functions that Build returns.
const SourceScheme Scheme = "source/1"

// A Package is type-checked source, as input for Build.
type Package struct {
	Fset  *token.FileSet
	Files []*ast.File // in the compiler's order; only declarations with a Body are modelled
	Types *types.Package
	Info  *types.Info // with every map allocated but Scopes

	// Errors holds the positions of type errors.
	Errors []token.Pos

	// Literals asks for the function literals in package variables, as the
	// closures of a function named "init".
	Literals bool

	// Syntax, unless it is nil, receives the FuncDecl, FuncLit or RangeStmt of each function.
	Syntax map[*Func]ast.Node

	// LoopsOwnClosures names a closure in the body of a loop over an iterator
	// after that body, as Go does from 1.27 on, not after the function around it.
	LoopsOwnClosures bool

	// ShapesAllPointers gives a pointer to a type that is built from type parameters
	// the shape of any other pointer, as Go does from 1.27 on.
	ShapesAllPointers bool
}

// maxSSALines is the length above which a function gets lines and calls but a
// single block. Building SSA is quadratic in the number of branches, and takes
// about two seconds at this length.
const maxSSALines = 40_000

// Build models the functions of a package, with their closures below them.
// A body that is ill-typed keeps its lines and the calls that did resolve, in
// a single block. Build changes pkg.Info, and for a while pkg.Files.
func Build(pkg Package) []*Func {
	b := &builder{
		Package: pkg, dead: compiler.DeadCode{Info: pkg.Info}, prefix: shape.Prefix(pkg.Types),
		bodies: map[ast.Node]*body{}, blocks: map[*ast.FuncDecl]*ast.BlockStmt{}, wordings: map[string]wording{},
	}
	var funcs []*Func
	var sound []*ast.FuncDecl
	inits := 0
	for _, file := range pkg.Files {
		for _, d := range file.Decls {
			decl, ok := d.(*ast.FuncDecl)
			if !ok {
				continue
			}
			obj, _ := pkg.Info.Defs[decl.Name].(*types.Func)
			name := ""
			if decl.Recv == nil && decl.Name.Name == "init" {
				name = b.prefix + ".init." + strconv.Itoa(inits)
				inits++
			}
			b.blocks[decl] = decl.Body
			if decl.Body == nil || obj == nil {
				continue
			}
			if name == "" {
				name, _ = funcKey(obj)
			}
			f := b.declared(name, decl, obj.Signature())
			funcs = append(funcs, f)
			if f.Span <= maxSSALines && !b.illTyped(decl) {
				sound = append(sound, decl)
			}
		}
	}
	inOrder := pkg.Info.InitOrder
	pkg.Info.InitOrder = nil
	if pkg.Literals {
		funcs = append(funcs, b.initializers(inOrder))
		for _, init := range inOrder {
			if hasLiteral(init.Rhs) && !b.illTyped(init.Rhs) {
				pkg.Info.InitOrder = append(pkg.Info.InitOrder, init)
			}
		}
	}
	b.buildSSA(sound)
	for decl, block := range b.blocks {
		decl.Body = block
	}
	for _, body := range b.bodies {
		body.finish()
	}
	return funcs
}

type builder struct {
	Package
	dead   compiler.DeadCode
	prefix string
	bodies map[ast.Node]*body               // by FuncDecl, FuncLit or RangeStmt
	blocks map[*ast.FuncDecl]*ast.BlockStmt // the body of each declaration, which trySSA may take out

	wordings map[string]wording // caches wordingOf
}

func hasLiteral(n ast.Node) (found bool) {
	ast.Inspect(n, func(n ast.Node) bool {
		_, ok := n.(*ast.FuncLit)
		found = found || ok
		return !found
	})
	return found
}

func (b *builder) illTyped(n ast.Node) bool {
	for _, pos := range b.Errors {
		if n.Pos() <= pos && pos < n.End() {
			return true
		}
	}
	return false
}

// buildSSA gives blocks to the functions that decls declare. The SSA builder
// panics on code whose types are invalid because of an error elsewhere, and
// then the culprits are found by halving.
func (b *builder) buildSSA(decls []*ast.FuncDecl) {
	switch {
	case len(decls) == 0 && b.Info.InitOrder == nil:
	case b.trySSA(decls):
	case b.Info.InitOrder != nil:
		b.Info.InitOrder = nil
		b.buildSSA(decls)
	case len(decls) > 1:
		b.buildSSA(decls[:len(decls)/2])
		b.buildSSA(decls[len(decls)/2:])
	}
}

// trySSA gives blocks to the functions that decls declare, unless the SSA builder panics.
func (b *builder) trySSA(decls []*ast.FuncDecl) bool {
	// The builder takes every declaration that has a body.
	for decl := range b.blocks {
		decl.Body = nil
	}
	for _, decl := range decls {
		decl.Body = b.blocks[decl]
	}
	pkg := b.ssaPackage()
	if pkg == nil {
		return false
	}
	var visit func(fn *ssa.Function)
	visit = func(fn *ssa.Function) {
		if fn == nil {
			return
		}
		if body := b.bodies[fn.Syntax()]; body != nil {
			body.addBlocks(fn)
		}
		for _, closure := range fn.AnonFuncs {
			visit(closure)
		}
	}
	for _, decl := range decls {
		visit(pkg.Prog.FuncValue(b.Info.Defs[decl.Name].(*types.Func)))
	}
	visit(pkg.Func("init"))
	return true
}

// ssaPackage runs the SSA builder. It returns nil if that panics.
func (b *builder) ssaPackage() *ssa.Package {
	defer func() { _ = recover() }()
	prog := ssa.NewProgram(b.Fset, ssa.BareInits|ssa.GlobalDebug)
	for _, imported := range b.Types.Imports() {
		prog.CreatePackage(imported, nil, nil, true)
	}
	pkg := prog.CreatePackage(b.Types, b.Files, b.Info, false)
	pkg.Build()
	return pkg
}

// funcKey returns the link name of a function without type arguments, and the
// receiver's type if it is a method of a named type.
func funcKey(fn *types.Func) (string, *types.Named) {
	if fn.Pkg() == nil {
		return fn.Name(), nil
	}
	prefix := shape.Prefix(fn.Pkg()) + "."
	recv := fn.Signature().Recv()
	if recv == nil {
		return prefix + fn.Name(), nil
	}
	t := types.Unalias(recv.Type())
	ptr, isPtr := t.(*types.Pointer)
	if isPtr {
		t = types.Unalias(ptr.Elem())
	}
	named, ok := t.(*types.Named)
	switch {
	case !ok:
		return prefix + fn.Name(), nil
	case isPtr:
		return prefix + "(*" + named.Obj().Name() + ")." + fn.Name(), named
	}
	return prefix + named.Obj().Name() + "." + fn.Name(), named
}

func signatureHash(t types.Type) Hash {
	if t == nil {
		return 0
	}
	if sig, ok := t.Underlying().(*types.Signature); ok {
		if text, ok := shape.Signature(sig); ok {
			return Hash(0).Add(text)
		}
	}
	return 0
}
