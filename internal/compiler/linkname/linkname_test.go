package linkname

import (
	"slices"
	"strings"
	"testing"
)

var names = []struct {
	link, pkg, key string
	typeArgs       []string
	enclosing      string // the likeliest, if it is a closure
}{
	{link: "main.f", pkg: "main"},
	{link: "x/yaml%2ev3.F", pkg: "x/yaml.v3"},
	{link: "a.b/p.T.M", pkg: "a.b/p"},
	{link: "p.(*T).M", pkg: "p"},
	{link: "p.(*T).M-fm", pkg: "p"},
	{link: "p.func1", pkg: "p"},
	{link: "p.init.0", pkg: "p"},
	{link: "p.f.func1.1", pkg: "p", enclosing: "f"},
	{link: "p.(*T).M.func1", pkg: "p", enclosing: "(*T).M"},
	{link: "p.T.M.func2", pkg: "p", enclosing: "T.M"},
	{link: "p.init.func1", pkg: "p", enclosing: "init"},
	{link: "p.glob..func1", pkg: "p", enclosing: "init"},
	{link: "p.init.0.func1", pkg: "p", enclosing: "init.0"},
	{link: "p.init.1.func2.1", pkg: "p", enclosing: "init.1"},
	{link: "p.u.(*T).mk.func3", pkg: "p", enclosing: "(*T).mk"},
	{link: "p.f-range2", pkg: "p", enclosing: "f"},
	{link: "p.f-range1-range1", pkg: "p", enclosing: "f"},
	{link: "p.f-range1.1", pkg: "p", enclosing: "f"},
	{link: "p.f.deferwrap2", pkg: "p", enclosing: "f"},
	{link: "p.F[...]", pkg: "p", key: "p.F", typeArgs: []string{Elided}},
	{link: "p.F[go.shape.int].func1", pkg: "p", key: "p.F.func1", typeArgs: []string{"go.shape.int"}, enclosing: "F"},
	{link: "p.(*B[go.shape.int,go.shape.*uint8]).M", pkg: "p", key: "p.(*B).M", typeArgs: []string{"go.shape.int", "go.shape.*uint8"}},
	{link: "p.F[go.shape.func(a/b.T, int) bool]", pkg: "p", key: "p.F", typeArgs: []string{"go.shape.func(a/b.T, int) bool"}},
	{link: `p.F[go.shape.struct { X int "k:\"],.\"" }]`, pkg: "p", key: "p.F", typeArgs: []string{`go.shape.struct { X int "k:\"],.\"" }`}},
	{link: ""},
	{link: "gcWriteBarrier"},
	{link: "type:.eq.p.T"},
	{link: "DO NOT INLINE: p.f"},
}

func TestClosureOfNumberedInitIsNotOneOfThePackagesVariables(t *testing.T) {
	if got := Parse("p.init.1.func1").Enclosing(); !slices.Equal(got, []string{"init.1"}) {
		t.Errorf("got %q, want only init.1", got)
	}
}

func TestParse(t *testing.T) {
	for _, c := range names {
		n := Parse(c.link)
		if c.key == "" {
			c.key = c.link
		}
		if n.Package != c.pkg || Package(c.link) != c.pkg || Key(c.link) != c.key || !slices.Equal(n.TypeArgs(), c.typeArgs) {
			t.Errorf("%s: got package %q, key %q and type arguments %q", c.link, n.Package, Key(c.link), n.TypeArgs())
		}
		if got := Instantiate(c.key, c.typeArgs, 0); got != c.link {
			t.Errorf("Instantiate(%q, %q) = %q", c.key, c.typeArgs, got)
		}
		if n.IsClosure() != (c.enclosing != "") || n.IsClosure() && n.Enclosing()[0] != c.enclosing {
			t.Errorf("%s: IsClosure is %v and Enclosing %q, want %q first", c.link, n.IsClosure(), n.Enclosing(), c.enclosing)
		}
	}
}

func TestWords(t *testing.T) {
	if got := strings.Join(slices.Collect(Words("(*Parser).scanURIPart_v2")), " "); got != "Parser scan URI Part v2" {
		t.Errorf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range names {
		f.Add(c.link)
	}
	f.Fuzz(func(t *testing.T, link string) {
		n := Parse(link)
		if n.String() != link || Key(link) != n.Key() {
			t.Errorf("%q came back as %q, with the keys %q and %q", link, n, Key(link), n.Key())
		}
		if n.Package != "" && Escape(Package(link))+"."+Local(link) != link {
			t.Errorf("%q splits into %q and %q", link, Package(link), Local(link))
		}
		if n.IsClosure() && slices.Contains(n.Enclosing(), "") {
			t.Errorf("%q lies in %q", link, n.Enclosing())
		}
		for word := range Words(link) {
			if word == "" || !strings.Contains(link, word) {
				t.Errorf("%q has the word %q", link, word)
			}
		}
	})
}

func TestMove(t *testing.T) {
	for name, want := range map[string]string{
		"main.(*T).M.func1":       "x/a%2eb.(*T).M.func1",
		"main.main.func1":         "x/a%2eb.main.func1",
		"x/main.F":                "x/main.F",
		"domain.com/p.main.func1": "domain.com/p.main.func1",
		"p.F[go.shape.struct { main.n *main.T; M map[main.K]x/main.V }]": "p.F[go.shape.struct { x/a%2eb.n *x/a%2eb.T; M map[x/a%2eb.K]x/main.V }]",
		"p.F[go.shape.func(main.T, ...main.T)].main.func1":               "p.F[go.shape.func(x/a%2eb.T, ...x/a%2eb.T)].main.func1",
	} {
		if got := Move(name, "main", "x/a.b"); got != want {
			t.Errorf("Move(%q) = %q, want %q", name, got, want)
		}
		if back := Move(want, "x/a.b", "main"); back != name {
			t.Errorf("moving %q back gives %q", want, back)
		}
	}
}
