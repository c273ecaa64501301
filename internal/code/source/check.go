package source

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/outline"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A check is one job's pass over a package: it parses, checks types, and builds the wanted bodies.
type check struct {
	*Package
	job      *job
	wanted   map[*decl]*ssacfg.Func
	excerpts []excerpt
	ssa      ssacfg.Package
	checked  chan struct{} // closed once importers may read ssa.Types
}

// An excerpt is what a job needs of a file.
type excerpt struct {
	*splitFile
	choices []outline.Choice
}

// parse parses the excerpts.
func (c *check) parse() {
	c.ssa.Fset = c.job.fset
	c.ssa.LoopsOwnClosures = c.loader.Release().LoopsOwnClosures()
	c.ssa.ShapesAllPointers = c.loader.Release().ShapesAllPointers()
	for d := range c.wanted {
		c.ssa.Literals = c.ssa.Literals || d.file == nil
	}
	slices.SortFunc(c.excerpts, func(a, b excerpt) int { return cmp.Compare(a.order, b.order) })
	for _, e := range c.excerpts {
		tree := c.parseFile(e)
		if tree == nil {
			continue
		}
		tree.GoVersion = c.files[e.order].GoVersion // An excerpt has no //go:build line.
		c.ssa.Files = append(c.ssa.Files, tree)
		if e.imports["C"] != nil {
			// FakeImportC hides the error at a use of C, but its type is invalid, and SSA cannot be built for it.
			c.ssa.Errors = append(c.ssa.Errors, usesOfC(tree)...)
		}
	}
}

// parseFile parses an excerpt, and leaves out the declarations with syntax errors. It returns nil if
// nothing can be made of it.
func (c *check) parseFile(e excerpt) *ast.File {
	name, src := c.shownPath(e.name), e.Excerpt(e.choices)
	tree, err := parser.ParseFile(c.ssa.Fset, name, src, parser.SkipObjectResolution)
	list, failed := errors.AsType[scanner.ErrorList](err)
	switch {
	case !failed:
		return tree
	case outline.KeepsLines(e.choices):
		c.note(list[0].Error())
	default:
		c.note(name + ": " + list[0].Msg)
	}
	// After an error the parser may misread any later declaration, so it gets only the sound ones.
	if tree, err = parser.ParseFile(c.ssa.Fset, name, outline.Mend(src, parses), parser.SkipObjectResolution); err != nil {
		return nil
	}
	return tree
}

func parses(declaration []byte) bool {
	_, err := parser.ParseFile(token.NewFileSet(), "", append([]byte("package p\n"), declaration...), parser.SkipObjectResolution)
	return err == nil
}

func usesOfC(tree *ast.File) (uses []token.Pos) {
	for n := range ast.Preorder(tree) {
		if sel, ok := n.(*ast.SelectorExpr); ok {
			if x, ok := sel.X.(*ast.Ident); ok && x.Name == "C" {
				uses = append(uses, x.Pos())
			}
		}
	}
	return uses
}

var errNoPackage = errors.New("package not found")

// Import implements types.Importer.
func (c *check) Import(path string) (*types.Package, error) {
	dep := c.imports[path]
	switch other := c.job.checks[dep]; {
	case path == "unsafe":
		return types.Unsafe, nil
	case other != nil && other.ssa.Types != nil:
		return other.ssa.Types, nil
	case other == nil && dep != nil:
		// The job needs no declaration of this package. The import was kept for what only
		// looked like a use of it, such as a field of a variable with the same name.
		empty := types.NewPackage(dep.Path, dep.Name)
		empty.MarkComplete()
		return empty, nil
	}
	return nil, errNoPackage
}

func (c *check) checkTypes() {
	conf := types.Config{
		Importer: c, FakeImportC: true, Sizes: types.SizesFor("gc", c.loader.Env.GOARCH),
		IgnoreFuncBodies: c.wanted == nil, DisableUnusedImportCheck: true,
		Error: func(err error) {
			if e, ok := errors.AsType[types.Error](err); ok && !e.Soft {
				c.ssa.Errors = append(c.ssa.Errors, e.Pos)
			}
		},
	}
	if c.wanted != nil {
		expressions, uses, definitions := c.countSyntax()
		c.ssa.Info = &types.Info{
			Types:        make(map[ast.Expr]types.TypeAndValue, expressions),
			Defs:         make(map[*ast.Ident]types.Object, definitions),
			Uses:         make(map[*ast.Ident]types.Object, uses),
			Implicits:    map[ast.Node]types.Object{},
			Instances:    map[*ast.Ident]types.Instance{},
			Selections:   map[*ast.SelectorExpr]*types.Selection{},
			FileVersions: map[*ast.File]string{},
		}
	}
	c.ssa.Types = types.NewPackage(c.Path, c.Name)
	// The errors went to conf.Error.
	_ = types.NewChecker(&conf, c.ssa.Fset, c.ssa.Types, c.ssa.Info).Files(c.ssa.Files)
}

// countSyntax estimates how many entries the checker records, so that its maps can be made
// large enough. Letting them grow to that size costs twice as much.
func (c *check) countSyntax() (expressions, uses, definitions int) {
	names := 0
	for _, file := range c.ssa.Files {
		for n := range ast.Preorder(file) {
			switch n.(type) {
			case *ast.Ident:
				names++
			case *ast.SelectorExpr: // The checker records x.f and not f, so counting the name f covers it.
			case ast.Expr:
				expressions++
			}
		}
	}
	const namesPerDefinition = 5 // roughly
	definitions = names / namesPerDefinition
	uses = names - definitions
	return expressions + uses, uses, definitions
}

// build models the wanted bodies and moves them into the indexed functions.
func (c *check) build() {
	if c.Dir != "" { // An old package is never compiled, so the inliner need not know it.
		c.ssa.Syntax = map[*ssacfg.Func]ast.Node{}
	}
	for _, built := range ssacfg.Build(c.ssa) {
		stub := c.Func(linkname.Local(built.Name))
		d := c.loader.decls[stub]
		if c.wanted[d] == nil {
			continue
		}
		built.Symbol = stub.Symbol
		d.outlined, d.modelled = new(*stub), built
		*stub = *built
		for _, closure := range stub.Closures {
			closure.Parent = stub
		}
		c.describe(stub, d)
	}
}
