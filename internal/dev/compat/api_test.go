package compat

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

const module = "github.com/pgorefresh/pgorefresh"

func TestAPI(t *testing.T) {
	golden(t, "api.txt", describe(publicPackages(t), promises(t, "api.txt")))
}

// publicPackages returns the packages directly below the module's root, as the
// compiler exports them, with dependencies first.
func publicPackages(t *testing.T) []*types.Package {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(scenario.Root, "[^_.]*", "*.go"))
	scenario.Must(t, err)
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", "-f", "{{.ImportPath}}\t{{.Export}}\t{{.Dir}}")
	for _, file := range files {
		list.Args = append(list.Args, filepath.Dir(file))
	}
	list.Dir, list.Stderr = scenario.Root, t.Output()
	out, err := list.Output()
	scenario.Must(t, err)

	exports := map[string]string{}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(importPath string) (io.ReadCloser, error) {
		return os.Open(exports[importPath])
	})
	var public []*types.Package
	for line := range strings.Lines(string(out)) {
		columns := strings.Split(strings.TrimSpace(line), "\t")
		importPath, export, dir := columns[0], columns[1], columns[2]
		exports[importPath] = export
		if strings.HasPrefix(importPath, module) {
			// The test cache notices only the folders that this process reads.
			_, err := os.ReadDir(dir)
			scenario.Must(t, err)
		}
		if path.Dir(importPath) == module {
			pkg, err := compiled.Import(importPath)
			scenario.Must(t, err)
			public = append(public, pkg)
		}
	}
	return public
}

// The released API of TestComparison has two parts, so that the types can move.
const (
	releasedTypes = `
type Kind uint8
func (k Kind) String() string { return "" }
type Options struct {
	Kind     Kind
	Progress func(step string)
	hidden   int
}
func (o *Options) Reset(all bool) {}
type Reader interface{ Read(data []byte) int }
`
	releasedValues = `
const First Kind = 1
const Limit = 2
var Default Options
func Run(name string, opts ...Options) (kinds map[string]Kind, err error) { return }
`
	aliases = `
import "m/internal/core"
type Kind = core.Kind
type Options = core.Options
type Reader = core.Reader
`
)

// TestComparison edits a small API, and checks which edits break its promises.
// Each is tried with the types in place, and with the types behind aliases.
func TestComparison(t *testing.T) {
	promised := describe([]*types.Package{check(t, "m/api", releasedTypes+releasedValues, nil)}, nil)
	for _, test := range []struct {
		name, old, new string
		broken         string // part of a promise that must be reported, or "" for none
	}{
		{"nothing", "", "", ""},
		{"parameter renamed", "name string", "title string", ""},
		{"parameter of a field renamed", "step string", "stage string", ""},
		{"result renamed", "kinds map", "found map", ""},
		{"type respelled", "[]byte", "[]uint8", ""},
		{"unexported field changed", "hidden   int", "secret string", ""},
		{"field added", "hidden   int", "More int", ""},
		{"second name added", "var Default", "type Category = Kind\nvar Default", ""},
		{"receiver made a value", "(o *Options)", "(o Options)", ""},

		{"function removed", "func Run", "func run", "func Run"},
		{"variable removed", "var Default", "var standard", "var Default"},
		{"field removed", "Progress", "progress", "Options.Progress"},
		{"method removed", "Reset", "reset", "Reset"},
		{"receiver made a pointer", "(k Kind)", "(k *Kind)", "(Kind) String"},
		{"parameter retyped", "all bool", "all int", "Reset"},
		{"variadic made a slice", "...Options", "[]Options", "func Run"},
		{"result retyped", "map[string]Kind", "map[string]uint8", "func Run"},
		{"field retyped", "Kind     Kind", "Kind uint8", "Options.Kind"},
		{"underlying type changed", "Kind uint8", "Kind uint16", "type Kind"},
		{"interface extended", "[]byte) int", "[]byte) int; Close()", "type Reader"},
		{"constant changed", "Kind = 1", "Kind = 3", "const First"},
		{"constant retyped", "Limit = 2", "Limit int = 2", "const Limit"},
		{"constant made a variable", "const Limit", "var Limit", "const Limit"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if !strings.Contains(releasedTypes+releasedValues, test.old) {
				t.Fatalf("the API does not hold %q", test.old)
			}
			edit := strings.NewReplacer(test.old, test.new).Replace
			core := check(t, "m/internal/core", edit(releasedTypes), nil)
			for layout, pkg := range map[string]*types.Package{
				"in place":       check(t, "m/api", edit(releasedTypes+releasedValues), nil),
				"behind aliases": check(t, "m/api", aliases+edit(releasedValues), core),
			} {
				broken := missing(promised, describe([]*types.Package{pkg}, promised))
				reported := slices.ContainsFunc(broken, func(line string) bool { return strings.Contains(line, test.broken) })
				if reported != (test.broken != "") {
					t.Errorf("%s: got the broken promises %q, want %q", layout, broken, test.broken)
				}
			}
		})
	}
}

// check type-checks a package that imports at most one other.
func check(t *testing.T, importPath, declarations string, imported *types.Package) *types.Package {
	t.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "file.go", "package "+path.Base(importPath)+declarations, 0)
	scenario.Must(t, err)
	config := types.Config{Importer: onlyImport{imported}}
	pkg, err := config.Check(importPath, fset, []*ast.File{file}, nil)
	scenario.Must(t, err)
	return pkg
}

// An onlyImport is an importer that knows one package.
type onlyImport struct{ pkg *types.Package }

func (i onlyImport) Import(string) (*types.Package, error) { return i.pkg, nil }
