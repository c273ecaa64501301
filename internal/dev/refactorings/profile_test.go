package refactorings

import (
	"fmt"
	"go/ast"
	"go/types"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// A function is a declaration, literal or loop body, named as the compiler would.
type function struct {
	name, file string
	start      int
}

// A call is a call whose callee is known.
type call struct {
	mark           mark
	caller, callee *function
	line           int
	dispatched     bool // it goes through an interface, so the same mark has other callees too
}

// graph is the call graph of one version, worked out without the product.
type graph struct {
	funcs map[mark][]*function
	calls []call
}

func (c *code) function(fn *types.Func) *function {
	name, sig := fn.Name(), fn.Signature()
	if recv := sig.Recv(); recv != nil {
		typ := types.TypeString(recv.Type(), func(*types.Package) string { return "" })
		typ = strings.Replace(typ, "[Tag]", "[go.shape.int]", 1)
		if name = typ + "." + name; strings.HasPrefix(typ, "*") {
			name = "(" + typ + ")." + fn.Name()
		}
	} else if sig.TypeParams().Len() > 0 {
		name += "[go.shape.int]"
	} else if name == "init" {
		inits := slices.DeleteFunc(slices.Clone(c.funcs), func(decl *ast.FuncDecl) bool { return !isInit(c, decl) })
		name = fmt.Sprint("init.", slices.IndexFunc(inits, func(decl *ast.FuncDecl) bool { return c.info.Defs[decl.Name] == fn }))
	}
	at := c.fset.Position(fn.Pos())
	if !strings.HasPrefix(fn.Pkg().Path(), libPath) {
		return &function{name: fn.Pkg().Path() + "." + name, start: 1}
	}
	return &function{fn.Pkg().Path() + "." + name, libPath + "/" + at.Filename, at.Line}
}

func (c *code) graph() *graph {
	g := &graph{funcs: map[mark][]*function{}}
	known := map[types.Object]*function{}
	lookup := func(fn *types.Func) *function {
		if fn = fn.Origin(); known[fn] == nil {
			known[fn] = c.function(fn)
		}
		return known[fn]
	}
	for variable, fn := range c.funcValues() {
		known[variable] = lookup(fn)
	}
	for _, decl := range c.funcs {
		outer := lookup(c.info.Defs[decl.Name].(*types.Func))
		g.funcs[c.markAt(decl.Body.Lbrace)] = append(g.funcs[c.markAt(decl.Body.Lbrace)], outer)
		literals, ranges := 0, 0
		var walk func(in *function, body ast.Node)
		walk = func(in *function, body ast.Node) {
			ast.Inspect(body, func(n ast.Node) bool {
				switch n := n.(type) {
				case *ast.DeferStmt, *ast.GoStmt:
					if in == outer {
						literals += countOutermostLiterals(n)
					}
					return false
				case *ast.AssignStmt:
					if lit, ok := n.Rhs[0].(*ast.FuncLit); ok && in == outer {
						literals++
						closure := &function{fmt.Sprint(outer.name, ".func", literals), outer.file, c.line(lit.Pos())}
						id, _ := n.Lhs[0].(*ast.Ident)
						known[c.info.Defs[id]] = closure
						g.funcs[c.markAt(lit.Body.Lbrace)] = append(g.funcs[c.markAt(lit.Body.Lbrace)], closure)
						walk(closure, lit.Body)
						return false
					}
				case *ast.FuncLit:
					if in == outer {
						literals++
					}
					return false
				case *ast.RangeStmt:
					if _, ok := c.info.TypeOf(n.X).(*types.Signature); ok && in == outer {
						ranges++
						loop := &function{fmt.Sprint(outer.name, "-range", ranges), outer.file, c.line(n.For)}
						each := c.function(c.pkg.Scope().Lookup("each").(*types.Func))
						each.name, each.start = each.name+".func1", each.start+1
						g.calls = append(g.calls, call{caller: in, callee: each, line: loop.start}, call{caller: each, callee: loop, line: each.start + 2})
						walk(loop, n.Body)
						return false
					}
				case *ast.CallExpr:
					for _, callee := range c.callees(n, known, lookup) {
						g.calls = append(g.calls, call{c.markAt(n.Lparen), in, callee, c.line(n.Lparen), isAbstract(c.callee(n))})
					}
				}
				return true
			})
		}
		walk(outer, decl.Body)
	}
	return g
}

func countOutermostLiterals(within ast.Node) (count int) {
	ast.Inspect(within, func(n ast.Node) bool {
		_, isLiteral := n.(*ast.FuncLit)
		if isLiteral {
			count++
		}
		return !isLiteral
	})
	return count
}

// funcValues returns the package's variables that are initialized with a function.
func (c *code) funcValues() map[types.Object]*types.Func {
	found := map[types.Object]*types.Func{}
	for _, init := range c.info.InitOrder {
		id, _ := init.Rhs.(*ast.Ident)
		if fn, ok := c.info.Uses[id].(*types.Func); ok {
			found[init.Lhs[0]] = fn
		}
	}
	return found
}

// asMain renames the library's functions to those of package main.
func (g *graph) asMain() {
	rename := func(f *function) {
		if local, ok := strings.CutPrefix(f.name, libPath+"."); ok {
			f.name, f.file = "main."+local, strings.Replace(f.file, libPath, path.Dir(libPath), 1)
		}
	}
	for _, funcs := range g.funcs {
		for _, f := range funcs {
			rename(f)
		}
	}
	for _, c := range g.calls {
		rename(c.caller)
		rename(c.callee)
	}
}

// isAbstract reports whether fn, which may be nil, is the method of an interface.
func isAbstract(fn *types.Func) bool {
	return fn != nil && fn.Signature().Recv() != nil && types.IsInterface(fn.Signature().Recv().Type())
}

// callees resolves a call by name, of a local closure or a variable, or through one of the library's interfaces.
func (c *code) callees(n *ast.CallExpr, known map[types.Object]*function, lookup func(*types.Func) *function) (found []*function) {
	fn := c.callee(n)
	if id, ok := n.Fun.(*ast.Ident); ok && fn == nil && c.info.Uses[id] != nil && known[c.info.Uses[id]] != nil {
		return []*function{known[c.info.Uses[id]]}
	}
	switch {
	case fn == nil || fn.Pkg() == nil || !strings.HasPrefix(fn.Pkg().Path(), libPath) && (fn.Signature().TypeParams() != nil || fn.Origin() != fn):
		return nil
	case !isAbstract(fn):
		return []*function{lookup(fn)}
	}
	for _, decl := range c.funcs {
		method := c.info.Defs[decl.Name].(*types.Func)
		if decl.Recv != nil && decl.Name.Name == fn.Name() &&
			types.Implements(types.NewPointer(withInt(c.receiverType(decl).Type())), fn.Signature().Recv().Type().Underlying().(*types.Interface)) {
			found = append(found, lookup(method))
		}
	}
	return found
}

// sampledShare is the share of the calls that the profile has, as real ones never have all.
const sampledShare = 0.7

// profile makes up a profile: each sampled call below a few of its callers, and
// one sample in every function. It returns the sampled calls too.
func (g *graph) profile(r *rand.Rand) (*profile.Profile, []call) {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}}
	funcs := map[function]*profile.Function{}
	frame := func(f *function, line int) *profile.Location {
		if funcs[*f] == nil {
			funcs[*f] = &profile.Function{ID: uint64(len(funcs) + 1), Name: f.name, Filename: f.file, StartLine: int64(f.start)}
			p.Function = append(p.Function, funcs[*f])
		}
		id := uint64(len(p.Location) + 1)
		p.Location = append(p.Location, &profile.Location{ID: id, Address: id, Line: []profile.Line{{Function: funcs[*f], Line: int64(line)}}})
		return p.Location[id-1]
	}
	sampled := slices.DeleteFunc(slices.Clone(g.calls), func(c call) bool { return c.mark != 0 && r.Float64() > sampledShare })
	for _, c := range sampled {
		stack := []*profile.Location{frame(c.callee, c.callee.start), frame(c.caller, c.line)}
		for range 3 {
			callers := slices.DeleteFunc(slices.Clone(sampled), func(up call) bool { return up.callee != c.caller })
			if len(callers) == 0 {
				break
			}
			c = callers[r.IntN(len(callers))]
			stack = append(stack, frame(c.caller, c.line))
		}
		p.Sample = append(p.Sample, &profile.Sample{Location: stack, Value: []int64{1 + r.Int64N(9)}})
	}
	for m := range mark(maxMarks) {
		for _, f := range g.funcs[m] {
			p.Sample = append(p.Sample, &profile.Sample{Location: []*profile.Location{frame(f, f.start)}, Value: []int64{1}})
		}
	}
	return p, sampled
}

const maxMarks = 10_000
