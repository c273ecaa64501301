package match

import (
	"slices"
	"testing"
)

const leaves = "func a() {}\nfunc b() {}\nfunc c() {}\n"

func TestCarry(t *testing.T) {
	for _, tt := range []struct {
		name     string
		old, new string
		stacks   []string
		want     []string
		alone    bool // it holds without the old code too
	}{
		{
			"several calls of one callee",
			leaves + "func f() {\na()\nb()\na()\nc()\na()\n}",
			leaves + "func f() {\nprintln()\na()\nb()\n\n\na()\nc()\na()\n}",
			[]string{"f+1 > a+0", "f+2 > b+0", "f+3 > a+0", "f+4 > c+0", "f+5 > a+0"},
			[]string{"f+2 > a", "f+3 > b", "f+6 > a", "f+7 > c", "f+8 > a"}, true,
		},
		{
			"cases reordered",
			leaves + "func f(n int) {\nswitch n {\ncase 1:\nn += 5\na()\ncase 2:\nn *= 7\na()\n}\n}",
			leaves + "func f(n int) {\nswitch n {\ncase 2:\nn *= 7\na()\ncase 1:\nn += 5\na()\n}\n}",
			[]string{"f+4 > a+0", "f+7 > a+0"}, []string{"f+7 > a", "f+4 > a"}, false,
		},
		{
			"branches swapped",
			leaves + "func f(ok bool) {\nif ok {\na()\n} else {\nb()\n}\n}",
			leaves + "func f(ok bool) {\nif !ok {\nb()\n} else {\na()\n}\n}",
			[]string{"f+2 > a+0", "f+4 > b+0"}, []string{"f+4 > a", "f+2 > b"}, true,
		},
		{
			"a deleted call is parked",
			leaves + "func f() {\na()\nb()\n}",
			leaves + "func f() {\nc()\nb()\n}",
			[]string{"f+1 > a+0", "f+2 > b+0"}, []string{"f+? > a", "f+2 > b"}, true,
		},
		{
			"a call that the compiler inserts",
			"func f(m map[int]int) {\nm[1] = 2\n}",
			"func f(m map[int]int) {\nprintln()\nprintln()\nm[1] = 2\n}",
			[]string{"f+1 > runtime.mapassign_fast64+0"}, []string{"f+3 > runtime.mapassign_fast64"}, true,
		},
		{
			"closures renumbered",
			leaves + "func run(func()) {}\nfunc f() {\nrun(func() {\na()\n})\n}",
			leaves + "func run(func()) {}\nfunc f() {\nrun(func() {\nb()\n})\nrun(func() {\na()\n})\n}",
			[]string{"f.func1+1 > a+0"}, []string{"f.func2+1 > a"}, true,
		},
		{
			"the old name stays as a wrapper",
			leaves + "func f() {\na()\nb()\n}",
			leaves + "func f() {\nwork()\n}\nfunc work() {\nprintln()\na()\nb()\n}",
			[]string{"f+2 > b+0"}, []string{"f+1 > work+3 > b"}, true,
		},
		{
			"inlined by hand",
			leaves + "func g() {\nb()\n}\nfunc f() {\na()\ng()\nc()\n}",
			leaves + "func f() {\na()\n\nb()\nc()\n}",
			[]string{"f+1 > a+0", "f+2 > g+1 > b+0", "f+3 > c+0"}, []string{"f+1 > a", "f+3 > b", "f+4 > c"}, true,
		},
		{
			"two types merged into a generic one",
			"type ints struct{ v []int }\nfunc (s *ints) push(x int) {\ns.v = append(s.v, x)\n}\n" +
				"type names struct{ v []string }\nfunc (s *names) push(x string) {\ns.v = append(s.v, x)\n}\n" +
				"func f(i *ints, n *names) {\ni.push(1)\nn.push(\"x\")\n}",
			"type stack[T any] struct{ v []T }\nfunc (s *stack[T]) push(x T) {\ns.v = append(s.v, x)\n}\n" +
				"func f(i *stack[int], n *stack[string]) {\ni.push(1)\nn.push(\"x\")\n}",
			[]string{"f+1 > (*ints).push+1", "f+2 > (*names).push+1"},
			[]string{"f+1 > (*stack[go.shape.int]).push", "f+2 > (*stack[go.shape.string]).push"}, true,
		},
		{
			"a struct edited, with and without its call site on the stack",
			"type S struct{ x int }\nfunc h[T any](T) {}\nfunc g[T any](v T) {\nh(v)\n}\nfunc f() {\ng(S{})\n}",
			"type S struct{ x, Y int }\nfunc h[T any](T) {}\nfunc g[T any](v T) {\nh(v)\n}\nfunc f() {\ng(S{})\n}",
			[]string{"g[go.shape.struct { p.x int }]+1 > h[go.shape.struct { p.x int }]+0", "f+1 > g[go.shape.struct { p.x int }]+0"},
			[]string{"g[go.shape.struct { p.x int; Y int }]+1 > h[go.shape.struct { p.x int; Y int }]", "f+1 > g[go.shape.struct { p.x int; Y int }]"}, true,
		},
		{
			"a concrete type turned into an interface",
			"type T struct{}\nfunc (*T) Do() {}\nfunc f(t *T) {\nt.Do()\n}",
			"type T struct{}\nfunc (*T) Do() {}\nfunc f(t interface{ Do() }) {\n\nt.Do()\n}",
			[]string{"f+1 > (*T).Do+0"}, []string{"f+2 > (*T).Do"}, true,
		},
		{
			"a loop made range-over-func",
			leaves + "func f(v []int) {\nfor range v {\na()\n}\n}",
			leaves + "func twice(yield func() bool) {\nyield()\n}\nfunc f(v []int) {\nfor range twice {\na()\n}\n}",
			[]string{"f+2 > a+0"}, []string{"f+1 > twice+1 > f-range1+1 > a"}, true,
		},
	} {
		for _, alone := range []bool{false, true} {
			if alone && !tt.alone {
				continue
			}
			x := newFixture(t, tt.old, tt.new, alone, tt.stacks...)
			if got := x.carried(x.match(Options{NameDistance: DefaultNameDistance})); !slices.Equal(got, tt.want) {
				t.Errorf("%s (from the profile alone: %v):\ngot  %q\nwant %q", tt.name, alone, got, tt.want)
			}
		}
	}
}

func TestQualities(t *testing.T) {
	x := newFixture(t, leaves+"func f() {\na()\nb()\nc()\n}", leaves+"func f() {\na()\n\nb()\n}", false, "f+1 > a+0", "f+2 > b+0", "f+3 > c+0")
	for least, want := range map[Quality][]Quality{
		Unmatched: {Precise, Adjusted, Unmatched},
		Precise:   {Precise, Unmatched, Unmatched},
	} {
		r := x.match(Options{MinQuality: least})
		for i, stack := range x.stacks {
			if got := r.Carry(stack)[0].Quality; got != want[i] {
				t.Errorf("with at least %v, call %d is %v, want %v", least, i, got, want[i])
			}
		}
	}
}
