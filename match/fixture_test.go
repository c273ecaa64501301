package match

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// model builds the functions of a package p that imports nothing.
func model(tb testing.TB, src string) *ssacfg.Program {
	tb.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", "package p\n"+src, parser.SkipObjectResolution)
	if err != nil {
		tb.Fatal(err)
	}
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Instances: map[*ast.Ident]types.Instance{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
	}
	pkg, err := new(types.Config).Check("p", fset, []*ast.File{file}, info)
	if err != nil {
		tb.Fatal(err)
	}
	var funcs []*ssacfg.Func
	for _, f := range ssacfg.Build(ssacfg.Package{Fset: fset, Files: []*ast.File{file}, Types: pkg, Info: info}) {
		funcs = slices.AppendSeq(funcs, f.All())
	}
	return ssacfg.NewProgram(funcs)
}

// A fixture is two versions of package p and some stacks of the old one.
type fixture struct {
	old, new *ssacfg.Program
	sampled  []*Sampled
	stacks   [][]Frame
}

// newFixture parses stacks such as "f+2 > g+0", outermost first. If alone is
// set, the matcher does not get the old code.
func newFixture(tb testing.TB, old, new string, alone bool, stacks ...string) *fixture {
	x := &fixture{old: model(tb, old), new: model(tb, new)}
	known := map[string]*Sampled{}
	for _, text := range stacks {
		var stack []Frame
		for frame := range strings.SplitSeq(text, " > ") {
			plus := strings.LastIndex(frame, "+")
			offset, _ := strconv.Atoi(frame[plus+1:])
			name := linkname.Parse(frame[:plus])
			if name.Package != "runtime" {
				name = linkname.Parse("p." + frame[:plus])
			}
			s := known[name.Key()]
			if s == nil {
				s = &Sampled{Name: name.Key(), File: "p.go", Start: 1, Mode: Foreign}
				if f := x.old.Func(s.Name); f != nil {
					s.Start, s.Mode, s.Old = f.Start, Expected, f
					if alone {
						if s.Old = nil; f.Parent != nil {
							s.Holder = f.Outermost().Name
						}
					}
				}
				known[s.Name], x.sampled = s, append(x.sampled, s)
			}
			if n := len(stack); n > 0 {
				caller := stack[n-1]
				caller.Func.Calls = append(caller.Func.Calls, Call{caller.Line - caller.Func.Start, s})
			}
			stack = append(stack, Frame{Func: s, Name: name.String(), TypeArgs: name.TypeArgs(), Line: s.Start + offset})
		}
		x.stacks = append(x.stacks, stack)
	}
	for _, s := range x.sampled {
		slices.SortStableFunc(s.Calls, func(a, b Call) int { return a.Offset - b.Offset })
	}
	return x
}

func (x *fixture) match(opts Options) *Result {
	opts.Module = func(string) string { return "p" }
	if x.sampled[0].Old != nil {
		opts.Existed = func(name string) bool { return x.old.Func(name) != nil }
	}
	r := Programs(x.sampled, x.new, opts)
	for _, stack := range x.stacks {
		r.Learn(stack)
	}
	return r
}

// carried spells today's stacks. A parked frame has the offset "?", a folded
// one is left out, and a leaf has none.
func (x *fixture) carried(r *Result) (stacks []string) {
	for _, stack := range x.stacks {
		var frames []string
		placed := r.Carry(stack)
		for i, p := range placed {
			name := strings.TrimPrefix(p.Name, "p.")
			switch {
			case p.Folded:
			case i == len(placed)-1:
				frames = append(frames, name)
			case p.Quality == Unmatched:
				frames = append(frames, name+"+?")
			default:
				frames = append(frames, fmt.Sprintf("%s+%d", name, p.Offset))
			}
		}
		stacks = append(stacks, strings.Join(frames, " > "))
	}
	return stacks
}
