package shape_test

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/compiler/shape"
	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

// The dot in the last element is escaped in link names.
const importPath = "example.com/p.v2"

const declarations = `package p

import "unsafe"

type (
	ID         int
	Alias      = ID
	Public     struct{ id int }
	private    struct{}
	Box[T any] struct{ v T }
	Address    = unsafe.Pointer
	Stringer   interface{ String() string }
)

func (*Public) String() string { return "" }
`

// An instance is the use of a generic function with type arguments.
type instance struct {
	params *types.TypeParamList
	args   *types.TypeList
}

// templates returns what Of makes of the instance.
func (i instance) templates() []string {
	spares := !compiler.ParseRelease(runtime.Version()).ShapesAllPointers()
	return shape.Scope{SparesShapedPointers: spares}.Of(i.params, i.args)
}

// check returns a package and the instance of each generic function in it.
func check(t *testing.T, source string) (*types.Package, map[string]instance) {
	t.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", source, 0)
	scenario.Must(t, err)
	info := &types.Info{Instances: map[*ast.Ident]types.Instance{}, Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Importer: importer.Default()}
	pkg, err := config.Check(importPath, fset, []*ast.File{file}, info)
	scenario.Must(t, err)
	instances := map[string]instance{}
	for id, used := range info.Instances {
		if fn, ok := info.Uses[id].(*types.Func); ok {
			instances[id.Name] = instance{fn.Signature().TypeParams(), used.TypeArgs}
		}
	}
	return pkg, instances
}

// compile returns the compiler's assembly listing, without inlining.
func compile(t *testing.T, source string) string {
	t.Helper()
	dir := scenario.Extract(t, "-- go.mod --\nmodule "+importPath+"\n\ngo 1.26\n-- p.go --\n"+source)
	return compiletest.Compile(t, dir, "", "-S", "-l")
}

var genericCall = regexp.MustCompile(`CALL\t\S*?\.\w+\[(.*)\]\(SB\)`)

// shapesCalled returns the type arguments of the first generic function that is
// called in a listing after the given start of a function's name.
func shapesCalled(listing, caller string) string {
	_, code, _ := strings.Cut(listing, "\n"+linkname.Escape(importPath)+"."+caller)
	if m := genericCall.FindStringSubmatch(code); m != nil {
		return m[1]
	}
	return "no call"
}

// funcName names the generic function of a test case, so that each has its own.
func funcName(prefix string, i int) string { return prefix + strconv.Itoa(i) }

func TestOfAgreesWithCompiler(t *testing.T) {
	tests := []struct{ params, args string }{
		{"T any", "int"},
		{"T any", "byte"},
		{"T any", "[]rune"},
		{"T any", "Alias"},
		{"T any", "[3]Alias"},
		{"T any", "Address"},
		{"T any", "Public"},
		{"T any", "Box[ID]"},
		{"T any", "map[string][]Box[*private]"},
		{"T any", "*Public"},
		{"T Stringer", "*Public"},
		{"T comparable", "*Public"},
		{"T ~*Public", "*Public"},
		{"T any", "any"},
		{"T any", "error"},
		{"T any", "[]error"},
		{"T any", "interface{ b(); Stringer; a(n int) bool; Z() }"},
		{"T any", "chan (<-chan int)"},
		{"T any", "chan<- chan int"},
		{"T any", "func(a int, rest ...string) (n int, err error)"},
		{"T any", "func() func([]int)"},
		{"T any", "struct{}"},
		{"T any", "struct{ A, b int `json:\"a\"`; _ bool }"},
		{"T any", "struct{ Public; *private; Alias; Box[int]; int; error }"},
		{"T any", "struct{ " + strings.Repeat("Long", 130) + " int }"},
		{"K comparable, V any", "ID, *ID"},
	}
	source := declarations
	for i, test := range tests {
		name := funcName("f", i)
		source += "func " + name + "[" + test.params + "]() {}\n"
		source += "func call" + name + "() { " + name + "[" + test.args + "]() }\n"
	}
	_, instances := check(t, source)
	listing := compile(t, source)
	for i, test := range tests {
		name := funcName("f", i)
		got := strings.Join(shape.Fill(instances[name].templates(), nil), ",")
		if want := shapesCalled(listing, "call"+name+" "); got != want {
			t.Errorf("[%s] for [%s]:\ngot  %s\nwant %s", test.args, test.params, got, want)
		}
	}
}

// A generic function passes on a type that is built from its own type parameters.
func TestFillAgreesWithCompiler(t *testing.T) {
	tests := []struct{ outerArgs, innerArg string }{
		{"ID, string", "A"},
		{"ID, string", "B"},
		{"ID, *Public", "B"},
		{"ID, string", "[]A"},
		{"ID, Public", "map[A]B"},
		{"ID, string", "*A"},
		{"ID, string", "*Box[B]"},
		{"ID, string", "Box[A]"},
		{"ID, string", "func(A) []Box[B]"},
	}
	source := declarations
	for i, test := range tests {
		outer, inner := funcName("outer", i), funcName("inner", i)
		source += "func " + inner + "[T any]() {}\n"
		source += "func " + outer + "[A comparable, B any]() { " + inner + "[" + test.innerArg + "]() }\n"
		source += "func call" + outer + "() { " + outer + "[" + test.outerArgs + "]() }\n"
	}
	_, instances := check(t, source)
	listing := compile(t, source)
	for i, test := range tests {
		outer, inner := funcName("outer", i), funcName("inner", i)
		caller := shape.Fill(instances[outer].templates(), nil)
		got := strings.Join(shape.Fill(instances[inner].templates(), caller), ",")
		if want := shapesCalled(listing, outer+"[go.shape."); got != want {
			t.Errorf("[%s] within [%s]:\ngot  %s\nwant %s", test.innerArg, test.outerArgs, got, want)
		}
	}
}

func TestUnknownShapes(t *testing.T) {
	_, instances := check(t, `package p
func local[T any]() {}
func forwarded[T any]() {}
func caller[A, B any]() {
	type inside struct{}
	local[[]inside]()
	forwarded[[]B]()
}`)
	if got := instances["local"].templates(); got != nil {
		t.Errorf("a type that is declared in a function has the shapes %q, want none", got)
	}
	templates := instances["forwarded"].templates()
	for _, caller := range [][]string{nil, {"go.shape.int"}, {"go.shape.int", linkname.Elided}} {
		if got := shape.Fill(templates, caller); got != nil {
			t.Errorf("within %q: got %q, want no shapes", caller, got)
		}
	}
	want := []string{"go.shape.[]go.shape.int"}
	if got := shape.Fill(templates, []string{linkname.Elided, "go.shape.int"}); !slices.Equal(got, want) {
		t.Errorf("with an unused argument elided: got %q, want %q", got, want)
	}
}

func TestSignature(t *testing.T) {
	pkg, _ := check(t, declarations+`
func plain(id Alias, rest ...byte) (n int, err error) { return }
func generic[T any](T) {}`)
	signature := func(name string) *types.Signature { return pkg.Scope().Lookup(name).(*types.Func).Signature() }
	const want = "(example.com/p%2ev2.ID, ...uint8) (int, error)"
	if got, ok := shape.Signature(signature("plain")); !ok || got != want {
		t.Errorf("got %q and %t, want %q", got, ok, want)
	}
	if got, ok := shape.Signature(signature("generic")); ok {
		t.Errorf("a generic function has the signature %q, want none", got)
	}
}

func TestPrefixOfCommand(t *testing.T) {
	if got := shape.Prefix(types.NewPackage("example.com/cmd/tool", "main")); got != "main" {
		t.Errorf("got %q, want main", got)
	}
}
