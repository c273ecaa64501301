package source

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"runtime"
	"slices"
	"sync"

	"github.com/pgorefresh/pgorefresh/internal/code/outline"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// Model fills in the bodies of declared functions, in place and on all cores.
// It skips those that it has seen before or did not make. A function that does
// not parse stays without lines. The only error is that of ctx.
func (l *Loader) Model(ctx context.Context, funcs []*ssacfg.Func) error {
	j := &job{ctx: ctx, wanted: map[*Package]map[*decl]*ssacfg.Func{}, cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
	for _, f := range funcs {
		d := l.decls[f]
		if d == nil || d.tried || f.External {
			continue
		}
		d.tried = true
		l.tried = append(l.tried, f)
		if d.modelled != nil {
			*f = *d.modelled
			continue
		}
		if j.wanted[d.pkg] == nil {
			j.wanted[d.pkg] = map[*decl]*ssacfg.Func{}
		}
		j.wanted[d.pkg][d] = f
	}
	var wg sync.WaitGroup
	for p := range j.wanted {
		wg.Go(func() { j.run(p) })
	}
	wg.Wait()
	j.building.Wait()
	return ctx.Err()
}

// Forget takes the bodies out of all functions again. The matcher looks at any
// body that happens to be there, so without this a refresh would depend on those
// that shared the loader before it. Model puts a body back at no cost.
func (l *Loader) Forget() {
	for _, f := range l.tried {
		d := l.decls[f]
		d.tried = false
		if d.outlined != nil {
			*f = *d.outlined
		}
	}
	l.tried = nil
}

// A job checks each package at most once, after the packages that it needs.
// A package that an earlier job checked is checked again only for more bodies,
// and its importers go on seeing the first result.
type job struct {
	ctx      context.Context
	wanted   map[*Package]map[*decl]*ssacfg.Func
	started  sync.Map // *Package to *sync.Once
	cores    chan struct{}
	building sync.WaitGroup
}

func (j *job) run(p *Package) {
	once, _ := j.started.LoadOrStore(p, new(sync.Once))
	once.(*sync.Once).Do(func() {
		if j.ctx.Err() != nil || p.types != nil && j.wanted[p] == nil {
			return
		}
		if p.Path == "unsafe" {
			p.types = types.Unsafe
			return
		}
		c := &check{Package: p, wanted: j.wanted[p]}
		j.cores <- struct{}{}
		var needs []*Package
		ok := c.try(func() { needs = c.parse() })
		<-j.cores

		var wg sync.WaitGroup
		for _, dep := range needs {
			wg.Go(func() { j.run(dep) })
		}
		wg.Wait()

		j.cores <- struct{}{}
		ok = ok && c.try(c.checkTypes)
		j.building.Go(func() { // importers need not wait for this
			if ok && c.wanted != nil && j.ctx.Err() == nil {
				c.try(c.build)
			}
			<-j.cores
		})
	})
}

// A check is one pass over a package, with some of its bodies.
type check struct {
	*Package
	wanted map[*decl]*ssacfg.Func
	ssa    ssacfg.Package
}

// try runs a step of the check, and reports whether that did without a panic. The
// type checker and the model meet all kinds of broken code, and one package must not stop the others.
func (c *check) try(step func()) (ok bool) {
	defer func() {
		if cause := recover(); cause != nil {
			c.note(fmt.Sprintf("%s: %v", c.Path, problem.Internal(fmt.Sprint(cause))))
		}
	}()
	step()
	return true
}

// parse parses the files without the unwanted bodies, and returns the imports
// that the rest mentions.
func (c *check) parse() (needs []*Package) {
	keep := map[*file]map[int]bool{}
	for d := range c.wanted {
		if d.file == nil {
			c.ssa.Literals = true
			continue
		}
		if keep[d.file] == nil {
			keep[d.file] = map[int]bool{}
		}
		keep[d.file][d.index] = true
	}
	c.ssa.Fset = c.loader.fset
	c.ssa.LoopsOwnClosures = c.loader.Release().LoopsOwnClosures()
	c.ssa.ShapesAllPointers = c.loader.Release().ShapesAllPointers()
	for _, f := range c.files {
		if tree := c.parseFile(f, keep[f]); tree != nil && tree.Name.Name == c.Name {
			c.ssa.Files = append(c.ssa.Files, tree)
		}
	}
	pruneDecls(c.ssa.Files, c.types == nil, c.ssa.Literals)
	for _, tree := range c.ssa.Files {
		needs = append(needs, c.pruneImports(tree)...)
	}
	slices.SortFunc(needs, ByPath)
	return slices.Compact(needs)
}

// parseFile parses a file with the given bodies, and without what holds a syntax
// error. It returns nil if nothing can be made of the file.
func (c *check) parseFile(f *file, keep map[int]bool) *ast.File {
	name, src := c.shownPath(f.name), c.text(f, keep)
	if src == nil {
		c.note(name + ": the file changed while it was read")
		return nil
	}
	tree, err := parser.ParseFile(c.ssa.Fset, name, src, parser.SkipObjectResolution)
	list, failed := errors.AsType[scanner.ErrorList](err)
	switch {
	case !failed:
		return tree
	case keep != nil:
		c.note(list[0].Error())
	default: // Its lines were not kept.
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

// text returns what is to be parsed of a file, or nil if it is not the file that was outlined.
func (c *check) text(f *file, keep map[int]bool) []byte {
	bare := keep == nil && (!c.ssa.Literals || f.Literals == 0)
	if text := f.declarations.Load(); bare && text != nil {
		return *text
	}
	src, err := c.read(f.name)
	if err != nil || outline.Sum(src) != f.Sum {
		return nil
	}
	if !bare {
		return f.Strip(src, func(i int) bool { return keep[i] }, c.ssa.Literals)
	}
	text := f.Declarations(src)
	f.declarations.Store(&text)
	return text
}

func (c *check) note(fault string) {
	if !slices.Contains(c.Unmodelled, fault) {
		c.Unmodelled = append(c.Unmodelled, fault)
	}
}

var errNoPackage = errors.New("package not found")

// Import implements types.Importer.
func (c *check) Import(path string) (*types.Package, error) {
	if dep := c.imports[path]; dep != nil && dep.types != nil {
		return dep.types, nil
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
		c.ssa.Info = &types.Info{
			Types:        map[ast.Expr]types.TypeAndValue{},
			Defs:         map[*ast.Ident]types.Object{},
			Uses:         map[*ast.Ident]types.Object{},
			Implicits:    map[ast.Node]types.Object{},
			Instances:    map[*ast.Ident]types.Instance{},
			Selections:   map[*ast.SelectorExpr]*types.Selection{},
			FileVersions: map[*ast.File]string{},
		}
	}
	c.ssa.Types = types.NewPackage(c.Path, c.Name)
	// The errors went to conf.Error.
	_ = types.NewChecker(&conf, c.ssa.Fset, c.ssa.Types, c.ssa.Info).Files(c.ssa.Files)
	if c.types == nil {
		c.types = c.ssa.Types
	}
}

// build models the wanted bodies and moves them into the indexed functions.
func (c *check) build() {
	stubs := make(map[string]*ssacfg.Func, len(c.wanted))
	decls := make(map[string]*decl, len(c.wanted))
	for d, f := range c.wanted {
		stubs[f.Name], decls[f.Name] = f, d
	}
	syntax := c.functionSyntax() // Build takes some bodies out of the files.
	for _, built := range ssacfg.Build(c.ssa) {
		if stub := stubs[built.Name]; stub != nil {
			built.Symbol = stub.Symbol
			decls[built.Name].outlined, decls[built.Name].modelled = new(*stub), built
			*stub = *built
			for _, closure := range stub.Closures {
				closure.Parent = stub
			}
			c.describe(stub, decls[built.Name], syntax)
		}
	}
}
