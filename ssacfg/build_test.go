package ssacfg_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// build models a file of package p that imports nothing, closures included.
// Type errors are passed on to Build, and options may set its other inputs.
func build(t *testing.T, source string, options ...func(*ssacfg.Package)) *ssacfg.Program {
	t.Helper()
	pkg := ssacfg.Package{Fset: token.NewFileSet(), Literals: true, Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Instances: map[*ast.Ident]types.Instance{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
	}}
	file, err := parser.ParseFile(pkg.Fset, "p.go", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	pkg.Files = []*ast.File{file}
	config := types.Config{Error: func(err error) {
		if e, ok := errors.AsType[types.Error](err); ok {
			pkg.Errors = append(pkg.Errors, e.Pos)
		}
	}}
	pkg.Types, _ = config.Check("p", pkg.Fset, pkg.Files, pkg.Info) // The errors went to config.Error.
	for _, option := range options {
		option(&pkg)
	}
	var funcs []*ssacfg.Func
	for _, f := range ssacfg.Build(pkg) {
		funcs = slices.AppendSeq(funcs, f.All())
	}
	return ssacfg.NewProgram(funcs)
}

// sites lists a function's calls, as in "+2 static p.f".
func sites(f *ssacfg.Func) []string {
	kinds := map[ssacfg.SiteKind]string{
		ssacfg.Static: "static", ssacfg.Interface: "interface", ssacfg.Dynamic: "dynamic", ssacfg.Inserted: "inserted",
	}
	var list []string
	for _, line := range f.Lines {
		for _, s := range line.Sites {
			list = append(list, strings.TrimSpace(fmt.Sprintf("+%d %s %s", s.Offset, kinds[s.Kind], s.Callee)))
		}
	}
	return list
}

func TestSiteKinds(t *testing.T) {
	program := build(t, `package p
type Stepper interface{ Step() }
func double(n int) int { return 2 * n }
func f(s Stepper, g func(int) int, m map[int]int) int {
	s.Step()
	n := g(len(m))
	n += m[int(uint8(n))]
	return double(n)
}`)
	f := program.Func("p.f")
	want := []string{"+1 interface Step", "+2 dynamic", "+3 inserted runtime.mapaccess", "+4 static p.double"}
	if diff := cmp.Diff(want, sites(f)); diff != "" {
		t.Fatalf("sites (-want +got):\n%s", diff)
	}
	if got, want := f.Line(2).Sites[0].Signature, program.Func("p.double").Signature; got == 0 || got != want {
		t.Errorf("the dynamic call has the signature %x, want that of double, %x", got, want)
	}
}

func TestIllTypedBodyKeepsItsCalls(t *testing.T) {
	program := build(t, `package p
func broken(n int) {
	if n > undefined {
		sound(n)
	}
}
func sound(n int) {
	if n > 0 {
		broken(n)
	}
}`)
	broken, sound := program.Func("p.broken"), program.Func("p.sound")
	if got, want := sites(broken), []string{"+2 static p.sound"}; !slices.Equal(got, want) || len(broken.Blocks) != 1 {
		t.Errorf("got %q in %d blocks, want %q in one", got, len(broken.Blocks), want)
	}
	if len(sound.Blocks) < 2 {
		t.Errorf("its neighbour has %d blocks, want a graph", len(sound.Blocks))
	}
}

const summing = `package p
func weigh(n int) int { return n }
func other(n int) int { return n }
func f(values []int) (sum int) {
	for _, v := range values {
		if v < 0 {
			panic("negative")
		}
		sum += weigh(v) * 3
	}
	return sum
}`

// Each hash must survive the edits that its documentation says it ignores.
func TestHashesUnderEdits(t *testing.T) {
	type kept struct{ strict, loose, call bool }
	before := build(t, summing).Func("p.f")
	for _, test := range []struct {
		name, old, new string
		want           kept
	}{
		{"lines added", "\t\tif v", "\n// A comment.\nif v", kept{true, true, true}},
		{"local renamed", "sum", "total", kept{true, true, true}},
		{"callee respelled", "weigh", "Weigh_", kept{true, true, true}},
		{"callee replaced", "weigh(v)", "other(v)", kept{true, true, false}},
		{"constant changed", "* 3", "* 4", kept{false, true, true}},
		{"operator changed", "* 3", "/ 3", kept{false, true, true}},
		{"conversion added", "weigh(v)", "int(int8(weigh(v)))", kept{false, false, true}},
	} {
		after := build(t, strings.ReplaceAll(summing, test.old, test.new)).Func("p.f")
		got := kept{after.Strict == before.Strict, after.Loose == before.Loose, after.Call == before.Call}
		if got != test.want {
			t.Errorf("%s: kept %+v, want %+v", test.name, got, test.want)
		}
	}
}

func TestGraph(t *testing.T) {
	const panicLine, callLine = 3, 5
	f := build(t, summing).Func("p.f")
	labels := map[string]bool{}
	for _, b := range f.Blocks {
		if b.Label == "" || labels[b.Label] {
			t.Errorf("the label %q is empty or taken", b.Label)
		}
		labels[b.Label] = true
		for _, next := range b.Succs {
			if !slices.Contains(next.Preds, b) || !slices.Contains(f.Blocks, next) {
				t.Errorf("the edge from %s to %s is known to only one end", b.Label, next.Label)
			}
		}
		if want := b == f.BlockAt(panicLine); b.Cold != want {
			t.Errorf("%s: Cold is %t, want %t", b.Label, b.Cold, want)
		}
	}
	shifted := build(t, strings.Replace(summing, "\tfor", "\n\n\tfor", 1)).Func("p.f")
	if got, want := shifted.BlockAt(callLine+2).Label, f.BlockAt(callLine).Label; got != want {
		t.Errorf("two lines further down, the call is in block %s, want %s", got, want)
	}
}
