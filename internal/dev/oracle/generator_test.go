package oracle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// This file writes programs that nest the constructs whose names are easy to get wrong.

// prelude holds what the generated code calls.
const prelude = `package main

var sink int

var kept []func()

//go:noinline
func leaf(n int) int { sink += n; return sink }

//go:noinline
func keep(f func()) { kept = append(kept, f) }

//go:noinline
func count(yield func(int) bool) { _ = yield(1) && yield(2) }

//go:noinline
func counting(f func()) func(func(int) bool) { keep(f); return count }

func small(f func()) { f() }

type pair struct {
	key   string
	value *int
}

type box[T any] struct{ v T }

//go:noinline
func (b *box[T]) get() T { return same(b.v) }

//go:noinline
func same[T any](v T) T { leaf(1); return v }
`

type generator struct {
	*rand.Rand
	strings.Builder
	types []string // those that can be named here
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

func (g *generator) someType() string {
	t := g.types[g.IntN(len(g.types))]
	return []string{"", "", "*", "[]"}[g.IntN(4)] + t
}

// block writes some statements between two lines.
func (g *generator) block(open, end string, depth int) {
	g.line("%s", open)
	for range 1 + g.IntN(3) {
		g.statement(depth - 1)
	}
	g.line("%s", end)
}

func (g *generator) statement(depth int) {
	simple := []func(){
		func() { g.line("leaf(%d)", g.IntN(100)) },
		func() { g.line("same(*new(%s))", g.someType()) },
		func() { g.line("_, _ = same(*new(%s)), same(*new(%s))", g.someType(), g.someType()) },
		func() { g.line("new(box[%s]).get()", g.someType()) },
	}
	nested := []func(){
		func() { g.block("keep(func() {", "})", depth) },
		func() { g.block("small(func() {", "})", depth) },
		func() { g.block("func() {", "}()", depth) },
		func() { g.block("defer func() {", "}()", depth) },
		func() { g.block("go func() {", "}()", depth) },
		func() { g.block("for range count {", "}", depth) },
		func() { g.block("if sink > 0 {", "}", depth) },
		func() {
			g.block("for range counting(func() {", "", depth)
			g.block("}) {", "}", depth)
		},
	}
	choices := simple
	if depth > 0 {
		choices = slices.Concat(simple, nested)
	}
	choices[g.IntN(len(choices))]()
}

// generate returns the main.go for a seed.
func generate(seed uint64) string {
	const functions, depth = 24, 4
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.WriteString(prelude)
	plain := []string{"int", "string", "pair", "box[int]", "error"}
	var calls []string
	for i := range functions {
		g.types = plain
		switch g.IntN(5) {
		case 0:
			g.block("func init() {", "}", depth)
		case 1:
			g.block(fmt.Sprintf("var v%d = func() {", i), "}", depth)
			calls = append(calls, fmt.Sprintf("keep(v%d)", i))
		case 2:
			calls = append(calls, fmt.Sprintf("g%d[%s]()", i, g.someType()), fmt.Sprintf("g%d[%s]()", i, g.someType()))
			g.types = append(slices.Clip(plain), "T", "box[T]")
			g.block(fmt.Sprintf("//go:noinline\nfunc g%d[T any]() {", i), "}", depth)
		case 3:
			g.block(fmt.Sprintf("//go:noinline\nfunc (p *pair) m%d() {", i), "}", depth)
			calls = append(calls, fmt.Sprintf("new(pair).m%d()", i))
		default:
			g.block(fmt.Sprintf("func f%d() {", i), "}", depth)
			calls = append(calls, fmt.Sprintf("f%d()", i))
		}
	}
	g.line("func main() {\n%s\nfor _, f := range kept {\nf()\n}\n}", strings.Join(calls, "\n"))
	return g.String()
}

// withMoreLines puts empty lines between those of a program, and changes nothing else.
func withMoreLines(source string, seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 1))
	var b strings.Builder
	for line := range strings.Lines(source) {
		b.WriteString(line + strings.Repeat("\n", r.IntN(4)/3))
	}
	return b.String()
}
