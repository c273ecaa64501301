package source

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file gives the modelled functions of today's packages their [inliner.Body].

// Describe returns what the inliner needs to know of a function or closure that
// has been modelled.
func (l *Loader) Describe(f *ssacfg.Func) (inliner.Body, bool) {
	body, ok := l.bodies[f]
	return body, ok
}

// An extent is the place of a function in the source.
type extent struct {
	file        string
	start, span int
}

// functionSyntax returns the syntax of the functions that have bodies, closures
// included, by their places. Of several in one place, the outermost comes first.
// It returns nil for an old package, which is never compiled.
func (c *check) functionSyntax() map[extent][]ast.Node {
	if c.Dir == "" {
		return nil
	}
	found := map[extent][]ast.Node{}
	add := func(n ast.Node) {
		start, end := c.ssa.Fset.Position(n.Pos()), c.ssa.Fset.Position(n.End()-1)
		at := extent{start.Filename, start.Line, end.Line - start.Line}
		found[at] = append(found[at], n)
	}
	for _, file := range c.ssa.Files {
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if n.Body != nil {
					own := *n
					add(&own)
				}
				return n.Body != nil
			case *ast.FuncLit:
				add(n)
			case *ast.RangeStmt:
				if t := c.ssa.Info.TypeOf(n.X); t != nil {
					if _, iterator := t.Underlying().(*types.Signature); iterator {
						add(n)
					}
				}
			}
			return true
		})
	}
	return found
}

// describe describes a declared function and its closures, and takes their syntax out of the map.
func (c *check) describe(declared *ssacfg.Func, d *decl, syntax map[extent][]ast.Node) {
	sizes := types.SizesFor("gc", c.loader.Env.GOARCH)
	for f := range declared.All() {
		at := extent{f.File, f.Start, f.Span}
		if len(syntax[at]) == 0 || sizes == nil {
			continue
		}
		src := inliner.Source{Node: syntax[at][0], Info: c.ssa.Info, Sizes: sizes}
		src.Offset = func(pos token.Pos) int { return c.ssa.Fset.Position(pos).Line - f.Start }
		syntax[at] = syntax[at][1:]
		if f == declared && d.file != nil {
			src.Directives = d.file.Funcs[d.index].Directives
		}
		body := inliner.Describe(src)
		c.loader.mu.Lock()
		c.loader.bodies[f] = body
		c.loader.mu.Unlock()
	}
}
