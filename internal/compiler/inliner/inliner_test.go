package inliner_test

import (
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/dev/stagetest"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

const program = `-- go.mod --
module example.com/m

go 1.26
-- main.go --
package main

type node struct {
	next *node
	keys []int
}

func main() {}

//go:noinline
func barred(n int) int { return n }

func defers(c chan int)  { defer close(c) }
func spawns(n int)       { go barred(n) }
func recovers() bool     { return recover() != nil }
func square(n int) int   { return n * n }
func inlines(n int) int  { return square(n) + square(n+1) }
func oneCall(n int) int  { return barred(n) }
func twoCalls(n int) int { return barred(n) + barred(n+1) }

func find(n *node, key int) *node {
	for ; n != nil; n = n.next {
		for _, k := range n.keys {
			if k == key {
				return n
			}
		}
	}
	return nil
}

func classify(c byte, counts map[byte]int) string {
	counts[c]++
	switch {
	case c >= '0' && c <= '9':
		return "digit"
	case c == ' ':
		return "space"
	}
	return "other"
}
`

var verdict = regexp.MustCompile(`(can|cannot) inline (\w+)(?: with cost (\d+)|: function too complex: cost (\d+)|:)`)

func TestCostsAgreeWithCompiler(t *testing.T) {
	const functions, tolerance = 11, 0.15
	dir := scenario.Extract(t, program)
	code := stagetest.Load(t, dir)
	for _, toolchain := range []compiletest.Toolchain{"", compiletest.Next} {
		t.Run(string(toolchain), func(t *testing.T) {
			verdicts := verdict.FindAllStringSubmatch(toolchain.Compile(t, dir, "", "-m=2"), -1)
			var funcs []*ssacfg.Func
			said := map[*ssacfg.Func][]string{}
			for _, v := range verdicts {
				if f := code.Program().Func("main." + v[2]); f != nil {
					funcs, said[f] = append(funcs, f), v
				}
			}
			if len(funcs) != functions {
				t.Fatalf("the compiler judged %d functions, want %d", len(funcs), functions)
			}
			code.ForInliner(t.Context(), funcs)
			model := inliner.New(code, nil)
			for f, v := range said {
				cost, inlinable := model.Cost(inliner.Instance{Name: f.Name, Func: f})
				if inlinable != (v[1] == "can") {
					t.Errorf("%s: inlinable is %v, but the compiler says %q", f.Name, inlinable, v[0])
				}
				if want, err := strconv.ParseFloat(v[3]+v[4], 64); err == nil && (float64(cost) < want*(1-tolerance) || float64(cost) > want*(1+tolerance)) {
					t.Errorf("%s costs %d, but the compiler says %q", f.Name, cost, v[0])
				}
			}
		})
	}
}

func TestAllocations(t *testing.T) {
	code := stagetest.Load(t, scenario.Extract(t, program+`
var kept *node

func direct() *[2048]byte { return new([2048]byte) }

func through() (map[int]int, error) {
	kept = &node{}
	m := make(map[int]int)
	return m, nil
}

func sized(n int) []int64 { return make([]int64, n) }
func constant() int       { return len(sized(512)) }

var table [300]int64

func literal(n int) int64  { return []int64{255: 1}[n] }
func variable(i int) int64 { n := 256; return make([]int64, n)[i] }
func ranging()             { for i, v := range table { table[i/2] = v } }
func passing() int64       { return first(table) }
func generic(i int) int64  { return zero[[256]int64](i) }

func zero[T ~[256]int64](i int) int64 { var t T; return t[i] }

//go:noinline
func first(t [300]int64) int64 { return t[0] }
`))
	model := inliner.New(code, nil)
	for name, want := range map[string]struct {
		returned []int
		buffer   int
	}{
		"direct": {[]int{0}, 2048}, "through": {[]int{2}, 0}, "constant": {nil, 4096},
		"literal": {nil, 2048}, "variable": {nil, 2048}, "ranging": {nil, 2400}, "passing": {nil, 2400}, "generic": {nil, 2048},
	} {
		f := code.Program().Func("main." + name)
		code.ForInliner(t.Context(), []*ssacfg.Func{f})
		tree := model.Compile(inliner.Instance{Name: f.Name, Func: f})
		buffer := tree.Buffer()
		for n := range tree.All() {
			buffer = max(buffer, n.Buffer())
		}
		if !slices.Equal(tree.Body.Returned, want.returned) || buffer != want.buffer {
			t.Errorf("%s returns the allocations at %v and has a buffer of %d, want %+v", name, tree.Body.Returned, buffer, want)
		}
	}
}
