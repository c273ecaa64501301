package source

import (
	"testing"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/outline"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// allDeclarations is like reachOf, but keeps every declaration of the wanted packages and their imports.
func allDeclarations(wanted map[*Package]map[*decl]*ssacfg.Func) map[*splitFile][]outline.Choice {
	r := reachOf(wanted)
	seen := map[*Package]bool{}
	var keepAll func(p *Package)
	keepAll = func(p *Package) {
		if seen[p] || p.Path == "unsafe" {
			return
		}
		seen[p] = true
		for _, parts := range p.split().declared {
			r.keep(parts, false)
		}
		for _, parts := range p.split().methods {
			r.keep(parts, false)
		}
		for _, dep := range p.imports {
			keepAll(dep)
		}
	}
	for p := range wanted {
		keepAll(p)
	}
	for i := 0; i < len(r.queue); i++ {
		r.follow(r.queue[i])
	}
	return r.files
}

// BenchmarkReach models the functions of one package of gofmt, with what they mention and with all declarations.
func BenchmarkReach(b *testing.B) {
	loader, err := Load(b.Context(), gotool.Command{Dir: b.TempDir()}, "cmd/gofmt")
	scenario.Must(b, err)
	tree, err := loader.Tree(loader.Matched[0])
	scenario.Must(b, err)
	p := tree.Package("go/printer")
	wanted := map[*Package]map[*decl]*ssacfg.Func{p: {}}
	for _, f := range p.Funcs {
		wanted[p][loader.decls[f]] = f
	}
	b.Run("mentioned", func(b *testing.B) {
		for b.Loop() {
			newJob(wanted, reachOf(wanted).files).run(b.Context())
		}
	})
	all := allDeclarations(wanted)
	b.Run("all", func(b *testing.B) {
		for b.Loop() {
			newJob(wanted, all).run(b.Context())
		}
	})
}
