package match

import "testing"

const callees = `
func open()      {}
func read() int  { return 0 }
func finish(int) {}
`

// TestPasses has for each pass a rename that only it can follow.
func TestPasses(t *testing.T) {
	for _, tt := range []struct {
		reason   Reason
		old, new string
		stack    string
		want     string
	}{
		{
			StrictHash,
			"func was(a, b int) int {\nc := a * 31\nc ^= b\nc += 7\nreturn c\n}",
			"func other(x, y int) int {\nz := x * 31\nz ^= y\nz += 7\nreturn z\n}",
			"was+1", "p.other",
		},
		{
			LooseHash,
			"func was(v []int) (sum int) {\nfor _, x := range v {\nif x > 10 {\nsum += x * 3\n} else if x < -4 {\nsum -= x\n}\n}\nreturn sum\n}",
			"func other(v []int) (sum int) {\nfor _, x := range v {\nif x >= 12 {\nsum += x * 5\n} else if x <= -9 {\nsum -= x\n}\n}\nreturn sum\n}",
			"was+1", "p.other",
		},
		{
			CallNames,
			callees + "func was() {\nopen()\nn := read()\nfinish(n)\n}",
			callees + "func other(again bool) {\nopen()\nn := read()\nif again {\nn++\n}\nfinish(n)\n}",
			"was+1", "p.other",
		},
		{
			CallGraph,
			"func was(s []int) int {\nn := len(s) / 2\nreturn s[n]\n}\nfunc main() {\nprintln(was(nil))\n}",
			"func other(s []int) int {\nif s == nil {\nreturn 0\n}\nn := len(s) / 2\nreturn s[n]\n}\nfunc main() {\nprintln(other(nil))\n}",
			"main+1 > was+1", "p.other",
		},
		{
			NearName,
			"func was_middle_item(s []int) int {\nn := len(s) / 2\nreturn s[n]\n}",
			"func wasMiddleItems(s []int) int {\nif s == nil {\nreturn 0\n}\nn := len(s) / 2\nreturn s[n]\n}",
			"was_middle_item+1", "p.wasMiddleItems",
		},
	} {
		t.Run(string(tt.reason), func(t *testing.T) {
			x := newFixture(t, tt.old, tt.new, false, tt.stack)
			leaf := x.sampled[len(x.sampled)-1]
			got := x.match(Options{NameDistance: DefaultNameDistance}).Match(leaf)
			if got.Func == nil || got.Func.Name != tt.want || got.Reason != tt.reason {
				t.Fatalf("got %+v, want %s by %s", got, tt.want, tt.reason)
			}
			without = string(tt.reason)
			defer func() { without = "" }()
			if got := x.match(Options{NameDistance: DefaultNameDistance}).Match(leaf); got.Func != nil {
				t.Errorf("with the pass off, it still matches by %s", got.Reason)
			}
		})
	}
}

func TestAbstains(t *testing.T) {
	const getter = "type T struct{ a, b, c int }\nfunc (t *T) GetA() int {\nif t != nil {\nreturn t.a\n}\nreturn 0\n}\n"
	const twin = "(n int) int {\nfor n > 9 {\nn /= 10\n}\nn *= 3\nreturn n\n}\n"
	for name, tt := range map[string]struct{ old, new, stack string }{
		"look-alike getter": {
			getter + "func (t *T) GetB() int {\nif t != nil {\nreturn t.b\n}\nreturn 0\n}",
			getter + "func (t *T) GetC() int {\nif t != nil {\nreturn t.c\n}\nreturn 0\n}",
			"(*T).GetB+1",
		},
		"near name alone": {
			"func parse(s string) int {\nreturn len(s) * 2\n}",
			"func parser(c chan bool) {\nfor range c {\nprintln()\n}\n}",
			"parse+1",
		},
		"two equal candidates": {"func was" + twin, "func one" + twin + "func two" + twin, "was+1"},
	} {
		x := newFixture(t, tt.old, tt.new, false, tt.stack)
		if got := x.match(Options{NameDistance: DefaultNameDistance}).Match(x.sampled[0]); got.Func != nil || got.Quality != Unmatched || got.RunnerUp.Func == nil {
			t.Errorf("%s: got %+v, want no match, and a runner-up", name, got)
		}
	}
}

func TestNameDistance(t *testing.T) {
	m := &matcher{}
	for _, tt := range []struct {
		old, new string
		edits    int
	}{
		{"p.scanobject", "p.scanObject", 0},
		{"p.yaml_parser_scan_plain_scalar", "q.(*Parser).scanPlainScalar", 1},
		{"p.T.Len", "p.(*T).Len", 0},
		{"p.(*parser).next", "p.(*Lexer).next", 1},
		{"p.colour", "p.color", 1},
	} {
		if got, _ := m.nameDistance(tt.old, tt.new); got != tt.edits {
			t.Errorf("%s and %s are %d edits apart, want %d", tt.old, tt.new, got, tt.edits)
		}
	}
}
