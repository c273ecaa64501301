package match_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"

	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

const profiledSource = `package shop

func Total(prices []int) int {
	return sum(prices) * 6 / 5
}

func sum(prices []int) (n int) {
	for _, price := range prices {
		n += price
	}
	return n
}
`

// Today the call is three lines further down, and its callee has a new name.
const todaysSource = `package shop

func Total(prices []int) int {
	if len(prices) == 0 {
		return 0
	}
	return addUp(prices) * 6 / 5
}

func addUp(prices []int) (n int) {
	for _, price := range prices {
		n += price
	}
	return n
}
`

// This example carries one recorded call over an edit and a rename.
func Example() {
	old, today := model(profiledSource), model(todaysSource)

	// The profile says that Total called sum one line below its start.
	sum := &match.Sampled{Name: "shop.sum", File: "shop.go", Start: 7, Old: old.Func("shop.sum")}
	total := &match.Sampled{Name: "shop.Total", File: "shop.go", Start: 3, Old: old.Func("shop.Total")}
	total.Calls = []match.Call{{Offset: 1, Callee: sum}}

	result := match.Programs([]*match.Sampled{total, sum}, today, match.Options{NameDistance: match.DefaultNameDistance})
	stack := result.Carry([]match.Frame{
		{Func: total, Name: total.Name, Line: 4},
		{Func: sum, Name: sum.Name, Line: 9},
	})
	caller, callee := stack[0], stack[1]
	fmt.Printf("%s +%d calls %s (%s)\n", caller.Name, caller.Offset, callee.Name, caller.Quality)
	// Output:
	// shop.Total +4 calls shop.addUp (adjusted)
}

// model builds the functions of a file that imports nothing.
func model(source string) *ssacfg.Program {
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
	pkg, err := new(types.Config).Check("shop", fset, files, info)
	if err != nil {
		log.Fatal(err)
	}
	return ssacfg.NewProgram(ssacfg.Build(ssacfg.Package{Fset: fset, Files: files, Types: pkg, Info: info}))
}
