package refactorings

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	libPath   = "example.com/m/lib"
	innerPath = libPath + "/internal/inner"
	innerFile = "internal/inner/inner.go"
	extraFile = "extra.go"
)

// A version is the text of the library's files, by name.
type version map[string]string

// code is a version that type-checks.
type code struct {
	version
	fset  *token.FileSet
	files []*ast.File
	pkg   *types.Package
	info  *types.Info
	funcs []*ast.FuncDecl
}

var standard = importer.ForCompiler(token.NewFileSet(), "source", nil)

type importFunc func(string) (*types.Package, error)

func (f importFunc) Import(path string) (*types.Package, error) { return f(path) }

// check returns nil if v has errors, other than unused names.
func check(v version) *code {
	c := &code{version: v, fset: token.NewFileSet(), info: &types.Info{
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Types: map[ast.Expr]types.TypeAndValue{},
	}}
	failed := false
	var inner *types.Package
	conf := types.Config{
		Error: func(err error) { failed = failed || !strings.Contains(err.Error(), "not used") },
		Importer: importFunc(func(path string) (*types.Package, error) {
			if path == innerPath {
				return inner, nil
			}
			return standard.Import(path)
		}),
	}
	var own []*ast.File
	for _, name := range slices.Sorted(maps.Keys(v)) {
		file, err := parser.ParseFile(c.fset, name, v[name], parser.SkipObjectResolution)
		if err != nil {
			return nil
		}
		if c.files = append(c.files, file); name == innerFile {
			inner, _ = conf.Check(innerPath, c.fset, []*ast.File{file}, c.info)
		} else {
			own = append(own, file)
		}
		for _, d := range file.Decls {
			if fn, ok := d.(*ast.FuncDecl); ok && fn.Body != nil {
				c.funcs = append(c.funcs, fn)
			}
		}
	}
	if c.pkg, _ = conf.Check(libPath, c.fset, own, c.info); failed {
		return nil
	}
	return c
}

// An edit replaces the text from pos to end.
type edit struct {
	pos, end token.Pos
	text     string
}

func insert(pos token.Pos, text string) edit { return edit{pos, pos, text} }
func replace(n ast.Node, text string) edit   { return edit{n.Pos(), n.End(), text} }

// apply returns the edited code, or nil if edits overlap or it does not type-check.
func (c *code) apply(edits []edit) *code {
	v := maps.Clone(c.version)
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.pos, b.pos) })
	for i, e := range slices.Backward(edits) {
		if i > 0 && edits[i-1].end > e.pos {
			return nil
		}
		file := c.fset.File(e.pos)
		v[file.Name()] = v[file.Name()][:file.Offset(e.pos)] + e.text + v[file.Name()][file.Offset(e.end):]
	}
	return check(v)
}

func (c *code) between(pos, end token.Pos) string {
	file := c.fset.File(pos)
	return c.version[file.Name()][file.Offset(pos):file.Offset(end)]
}

func (c *code) text(n ast.Node) string { return c.between(n.Pos(), n.End()) }

func (c *code) line(pos token.Pos) int { return c.fset.Position(pos).Line }

// uses returns the identifiers that declare or use an object.
func (c *code) uses(match func(types.Object) bool) (ids []*ast.Ident) {
	for _, file := range c.files {
		ast.Inspect(file, func(n ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok && c.info.ObjectOf(id) != nil && match(c.info.ObjectOf(id)) {
				ids = append(ids, id)
			}
			return true
		})
	}
	return ids
}

func (c *code) callee(call *ast.CallExpr) *types.Func {
	fun := ast.Unparen(call.Fun)
	if sel, ok := fun.(*ast.SelectorExpr); ok {
		fun = sel.Sel
	}
	id, _ := fun.(*ast.Ident)
	fn, _ := c.info.Uses[id].(*types.Func)
	return fn
}

func (c *code) calls(within ast.Node) (calls []*ast.CallExpr) {
	ast.Inspect(within, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok {
			calls = append(calls, call)
		}
		return true
	})
	return calls
}

func literals(within ast.Node) (found []*ast.FuncLit) {
	for n := range ast.Preorder(within) {
		if lit, ok := n.(*ast.FuncLit); ok {
			found = append(found, lit)
		}
	}
	return found
}

func (c *code) named(name string) *ast.FuncDecl {
	return c.funcs[slices.IndexFunc(c.funcs, func(fn *ast.FuncDecl) bool { return fn.Name.Name == name })]
}

func (c *code) inFile(fn *ast.FuncDecl, name string) bool {
	return c.fset.File(fn.Pos()).Name() == name
}

func (c *code) callsOf(fn *ast.FuncDecl) (found []*ast.CallExpr) {
	for _, file := range c.files {
		found = append(found, slices.DeleteFunc(c.calls(file), func(call *ast.CallExpr) bool { return c.callee(call) != c.info.Defs[fn.Name] })...)
	}
	return found
}

// A mark is the number in a comment that follows a call's opening parenthesis
// or a function's opening brace.
type mark int

var (
	anyMark  = regexp.MustCompile(`/\*#(\d+)\*/`)
	markText = regexp.MustCompile("^" + anyMark.String())
)

func (c *code) markAt(open token.Pos) mark {
	file := c.fset.File(open)
	if m := markText.FindStringSubmatch(c.version[file.Name()][file.Offset(open)+1:]); m != nil {
		n, _ := strconv.Atoi(m[1])
		return mark(n)
	}
	return 0
}

func (c *code) markOf(fn *ast.FuncDecl) mark { return c.markAt(fn.Body.Lbrace) }

// header returns the text of a function up to its body, with another name.
func (c *code) header(fn *ast.FuncDecl, name string) string {
	return c.between(fn.Pos(), fn.Name.Pos()) + name + c.between(fn.Name.End(), fn.Body.Lbrace)
}

func (c *code) marked(m mark) *ast.FuncDecl {
	if i := slices.IndexFunc(c.funcs, func(fn *ast.FuncDecl) bool { return c.markAt(fn.Body.Lbrace) == m }); i >= 0 {
		return c.funcs[i]
	}
	return nil
}

// load copies a standard package, with the given extra file, and marks it.
func load(t *testing.T, importPath, extra string) *code {
	p, err := build.Import(importPath, "", 0)
	if err != nil {
		t.Fatal(err)
	}
	v := version{extraFile: "package " + p.Name + "\n" + extra, innerFile: innerText}
	for _, name := range p.GoFiles {
		text, err := os.ReadFile(filepath.Join(p.Dir, name))
		if err != nil {
			t.Fatal(err)
		}
		v[name] = string(text)
	}
	c := check(v)
	if c == nil {
		t.Fatalf("%s does not type-check on its own", importPath)
	}
	var edits []edit
	next := func(open token.Pos) { edits = append(edits, insert(open+1, fmt.Sprintf("/*#%d*/", len(edits)+1))) }
	for _, fn := range c.funcs {
		next(fn.Body.Lbrace)
		for _, call := range c.calls(fn) {
			next(call.Lparen)
		}
		for _, lit := range literals(fn) {
			next(lit.Body.Lbrace)
		}
	}
	return c.apply(edits)
}

// write makes a module of the code and returns its main package's folder.
func (c *code) write(t *testing.T) string {
	files := version{"main.go": "package main\n\nimport _ \"" + libPath + "\"\n\nfunc main() {}\n"}
	for name, text := range c.version {
		files["lib/"+name] = text
	}
	return writeModule(t, files)
}

// writeAsMain makes a module in which the library is the main package.
func (c *code) writeAsMain(t *testing.T) string {
	files := version{"main.go": "package main\n\nfunc main() {}\n", "lib/" + innerFile: c.version[innerFile]}
	for _, file := range c.files {
		if name := c.fset.File(file.Pos()).Name(); name != innerFile {
			files[name] = c.between(file.FileStart, file.Name.Pos()) + "main" + c.between(file.Name.End(), file.FileEnd)
		}
	}
	return writeModule(t, files)
}

func writeModule(t *testing.T, files version) string {
	dir := t.TempDir()
	files["go.mod"] = "module example.com/m\n\ngo 1.26\n"
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
