package source

import (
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

// describe describes a declared function and its closures.
func (c *check) describe(declared *ssacfg.Func, d *decl) {
	sizes := types.SizesFor("gc", c.loader.Env.GOARCH)
	for f := range declared.All() {
		src := inliner.Source{Node: c.ssa.Syntax[f], Info: c.ssa.Info, Sizes: sizes}
		src.Offset = func(pos token.Pos) int { return c.ssa.Fset.Position(pos).Line - f.Start }
		if f == declared && d.file != nil {
			src.Node, src.Directives = c.ssa.Syntax[d.modelled], d.file.Funcs[d.index].Directives
		}
		if src.Node == nil || sizes == nil {
			continue
		}
		body := inliner.Describe(src)
		c.loader.mu.Lock()
		c.loader.bodies[f] = body
		c.loader.mu.Unlock()
	}
}
