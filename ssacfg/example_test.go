package ssacfg_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

func ExampleBuild() {
	const source = `package shop

type Item interface{ Price() int }

func Total(items []Item) (sum int) {
	for _, item := range items {
		sum += item.Price()
	}
	return withTax(sum)
}

func withTax(net int) int { return net * 6 / 5 }
`
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "shop.go", source, 0)
	if err != nil {
		log.Fatal(err)
	}
	files := []*ast.File{file}
	info := &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
	pkg, err := new(types.Config).Check("example.com/shop", fset, files, info)
	if err != nil {
		log.Fatal(err)
	}

	funcs := ssacfg.Build(ssacfg.Package{Fset: fset, Files: files, Types: pkg, Info: info})
	total := ssacfg.NewProgram(funcs).Func("example.com/shop.Total")
	fmt.Println("starts at line", total.Start)
	for _, line := range total.Lines {
		for _, site := range line.Sites {
			fmt.Printf("+%d calls %s\n", site.Offset, site.Callee)
		}
	}
	// Output:
	// starts at line 5
	// +2 calls Price
	// +4 calls example.com/shop.withTax
}
