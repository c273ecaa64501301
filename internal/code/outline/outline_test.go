package outline

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var sources = []string{
	"package p; import (\"a\"; b `b`); func f() {}; func g()",
	"\ufeffpackage p\r\n\r\nfunc f() {\r\n\t_ = '}'\r\n}\r\n",
	"package p\nfunc (t *T[K, V]) M() (s struct{ a int }) { return }\nfunc (T) N() interface{ M() } {\n_ = `}\n`\n}",
	"package p\nfunc ((*(T))) M() {}\n",
	"package p\nfunc F[T interface{ ~int }](\n\tx T,\n) func() {\n\t/* } */ return nil // }\n}\n",
	"package p\nvar a = [...]T{{1,\n2}, {3}}\nvar b = 1.\nvar c = f(\n1) +\n2\nvar d = func() int {\nreturn 1\n}\nfunc f()",
	"package p\nvar (\n\ta = map[string]struct{ x int }{\n\"}\": {1},\n}\n\tb = func() (n int) {\nreturn\n}()\n)\nfunc f() {}",
	"package p\n//line a.y:10\nfunc f() {\n//line a.y:3:1\n}\nfunc g() {}\n",
	"package p\n/*line a.y:10*/ func f() {\n/*line :20:1*/\n}\nfunc g() {}\n",
	"package p\ntype T = int /* a\nb */ func f() {}\n",
	"package p\nvar x = 0x1.p1\nvar y = a1.\n\tb\nfunc f() {}\n",
}

// parsed lists the imports and functions as go/parser sees them, and which have bodies.
func parsed(src []byte) (decls []string, bodies []bool, err error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", src, parser.SkipObjectResolution)
	if err != nil {
		return nil, nil, err
	}
	decls = append(decls, file.Name.Name)
	for _, spec := range file.Imports {
		path, err := strconv.Unquote(spec.Path.Value)
		if err != nil {
			return nil, nil, err
		}
		decls = append(decls, path)
	}
	for _, d := range file.Decls {
		fn, ok := d.(*ast.FuncDecl)
		if !ok {
			continue
		}
		name, generic := fn.Name.Name, fn.Type.TypeParams != nil
		if fn.Recv != nil {
			receiver, instantiated := receiverName(fn.Recv)
			if receiver == "" {
				return nil, nil, fmt.Errorf("%s has an invalid receiver", name)
			}
			name, generic = receiver+"."+name, generic || instantiated
		}
		decls, bodies = append(decls, fmt.Sprint(name, " ", generic, " ", fset.Position(fn.Pos()).Line)), append(bodies, fn.Body != nil)
	}
	return decls, bodies, nil
}

// receiverName returns "" for a receiver that the parser takes and the compiler does not.
func receiverName(list *ast.FieldList) (name string, generic bool) {
	if list.NumFields() != 1 {
		return "", false
	}
	typ, format := ast.Unparen(list.List[0].Type), "%s"
	if star, ok := typ.(*ast.StarExpr); ok {
		typ, format = ast.Unparen(star.X), "(*%s)"
	}
	switch x := typ.(type) {
	case *ast.IndexExpr:
		typ, generic = x.X, true
	case *ast.IndexListExpr:
		typ, generic = x.X, true
	}
	if id, ok := typ.(*ast.Ident); ok {
		return fmt.Sprintf(format, id.Name), generic
	}
	return "", false
}

// agree checks Scan, Split and Excerpt against go/parser, if that takes the text.
func agree(t *testing.T, name string, src []byte) {
	t.Helper()
	file, scanErr := Scan(src)
	odd := func(i int) bool { return i%2 == 1 }
	split := file.Split(src)
	var choices []Choice
	for i, part := range split.Parts {
		choices = append(choices, Choice{&split.Parts[i], part.Kind != Function || odd(part.Func)})
		for range split.Mentions(choices[i]) { // No text may make it panic.
		}
	}
	excerpt := split.Excerpt(choices)
	want, bodies, err := parsed(src)
	if err != nil {
		return
	}
	got := append([]string{file.Package}, file.Imports...)
	for _, fn := range file.Funcs {
		got = append(got, fmt.Sprint(fn.Name, " ", fn.Generic, " ", fn.Start))
	}
	if diff := cmp.Diff(want, got); scanErr != nil || diff != "" {
		t.Fatalf("%s: error %v (-parser +Scan):\n%s", name, scanErr, diff)
	}
	for i, has := range bodies {
		if has != (file.Funcs[i].Size() > 0) {
			t.Errorf("%s: %s has a body of %d bytes", name, file.Funcs[i].Name, file.Funcs[i].Size())
		}
		bodies[i] = has && odd(i)
	}
	if !KeepsLines(choices) {
		return
	}
	got, kept, err := parsed(excerpt)
	if diff := cmp.Diff(want, got) + cmp.Diff(bodies, kept); err != nil || diff != "" {
		t.Fatalf("%s: error %v in the excerpt (-before +after):\n%s", name, err, diff)
	}
}

func TestExcerpt(t *testing.T) {
	const src = `package p

import (
	"fmt"
	str "strings"
)

const (
	zero, name = iota, "iota"
	one, _
	two Kind = 1 << (iota +
		x.iota)
	_
	four
)

const (
	a = 1
	b = 2
)

var table = map[string]int{"x": hidden}

func (t *T) M(s str.Builder) { fmt.Println(t.n, 1e3, "quoted") }
`
	file, err := Scan([]byte(src))
	if err != nil {
		t.Fatal(err)
	}
	split := file.Split([]byte(src))
	for _, c := range []struct {
		name           string
		whole          bool
		text, mentions string
	}{
		{"str", false, `import str "strings";`, "str"},
		{"one", false, `const one, _ = 1, "iota";`, "one _ iota"},
		{"two", false, "const two Kind = 1 << (2 + x.iota);", "two Kind iota x x.iota"},
		{"four", false, "const four Kind = 1 << (4 + x.iota);", "four Kind iota x x.iota"},
		{"b", false, "const b = 2;", "b"},
		{"table", false, "var table = map[string]int{};", "table map string int"},
		{"(*T).M", false, "func (t *T) M(s str.Builder) ;", "func t T M s str str.Builder"},
		{"(*T).M", true, `func (t *T) M(s str.Builder) { fmt.Println(t.n, 1e3, "quoted") };`, "func t T M s str str.Builder fmt fmt.Println t t.n"},
	} {
		at := slices.IndexFunc(split.Parts, func(p Part) bool { return slices.Contains(p.Names, c.name) })
		choice := Choice{&split.Parts[at], c.whole}
		text := strings.TrimPrefix(string(split.Excerpt([]Choice{choice})), "package p;")
		if got := strings.Join(strings.Fields(text), " "); got != c.text {
			t.Errorf("the excerpt of %s is %q, want %q", c.name, got, c.text)
		}
		var words []string
		for m := range split.Mentions(choice) {
			words = append(words, strings.TrimPrefix(string(m.Qualifier)+"."+string(m.Name), "."))
		}
		if got := strings.Join(words, " "); got != c.mentions {
			t.Errorf("%s mentions %q, want %q", c.name, got, c.mentions)
		}
	}
}

func TestStandardLibrary(t *testing.T) {
	const every = 3
	root, seen := filepath.Join(build.Default.GOROOT, "src"), 0
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.Name() == "testdata" || name == "cmd/compile/internal/ssa":
			return fs.SkipDir
		case d.IsDir() || !strings.HasSuffix(name, ".go"):
			return nil
		}
		if seen++; seen%every != 0 {
			return nil
		}
		src, err := os.ReadFile(filepath.Join(root, name))
		if err == nil {
			agree(t, name, src)
		}
		return err
	})
	if err != nil || seen == 0 {
		t.Fatalf("saw %d files in %s: %v", seen, root, err)
	}
}

func FuzzScan(f *testing.F) {
	for _, src := range sources {
		f.Add([]byte(src))
	}
	f.Fuzz(func(t *testing.T, src []byte) { agree(t, "input", src) })
}

// BenchmarkBroken shows that a file of broken functions costs about as much as a sound one.
func BenchmarkBroken(b *testing.B) {
	for _, c := range []struct{ name, closing string }{{"sound", "}"}, {"broken", ""}} {
		src := []byte("package p\n" + strings.Repeat("\nfunc f(x int) int {\n\tif x > 0 {\n\t"+c.closing+"\n\treturn x\n}\n", 8000))
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if f, _ := Scan(src); len(f.Funcs) != 8000 {
					b.Fatalf("found %d functions", len(f.Funcs))
				}
			}
		})
	}
}

// BenchmarkScan compares the scanner with go/parser, on the runtime's source.
func BenchmarkScan(b *testing.B) {
	pkg, err := build.Import("runtime", "", 0)
	if err != nil {
		b.Fatal(err)
	}
	var texts [][]byte
	for _, name := range pkg.GoFiles {
		src, err := os.ReadFile(filepath.Join(pkg.Dir, name))
		if err != nil {
			b.Fatal(err)
		}
		texts = append(texts, src)
	}
	run := func(way string, read func([]byte) error) {
		b.Run(way, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				for _, src := range texts {
					if err := read(src); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
	run("outline", func(src []byte) error {
		_, err := Scan(src)
		return err
	})
	run("parser", func(src []byte) error {
		_, err := parser.ParseFile(token.NewFileSet(), "", src, parser.SkipObjectResolution)
		return err
	})
}
