package refactorings

import (
	"fmt"
	"go/ast"
	"math/rand/v2"
	"slices"
	"strings"
)

// extra is added to every library: what the refactorings call, and two families
// of look-alikes, of which each version keeps all but one member.
func extra(r *rand.Rand) string {
	var b strings.Builder
	b.WriteString(`
var tracing bool

func trace(string) {}

func each[T any](s []T) func(func(int, T) bool) {
	return func(yield func(int, T) bool) {
		for i, v := range s {
			if !yield(i, v) {
				return
			}
		}
	}
}

type record struct{ Width, Height, Depth, Weight, Length int }

func putTag(b []byte, tag int) []byte   { return append(b, byte(tag)) }
func putValue(b []byte, v int) []byte { return append(b, byte(v)) }
`)
	for _, field := range fields {
		fmt.Fprintf(&b, `
func (m *record) Get%[1]s() int {
	if m != nil {
		return m.%[1]s
	}
	return 0
}

func (m *record) marshal%[1]s(b []byte) []byte {
	if m.%[1]s == 0 {
		return b
	}
	b = putTag(b, %[2]d)
	for v := m.%[1]s; v > 0; v >>= 7 {
		b = putValue(b, v)
	}
	return b
}
`, field, 1+r.IntN(1000))
	}
	return b.String()
}

var fields = []string{"Width", "Height", "Depth", "Weight", "Length"}

// A decoy is a function that only the old version has, beside a tempting one
// that only the new has. It returns those two and the second one's name.
type decoy struct {
	name string
	pick func(c *code, r *rand.Rand) (gone, added *ast.FuncDecl, name string)
}

var decoys = []decoy{
	{"decoy: look-alike getter", family("Get")},
	{"decoy: generated code", family("marshal")},
	{"decoy: near name", nearName},
}

func family(prefix string) func(*code, *rand.Rand) (gone, added *ast.FuncDecl, name string) {
	return func(c *code, r *rand.Rand) (gone, added *ast.FuncDecl, name string) {
		order := r.Perm(len(fields))
		member := func(i int) *ast.FuncDecl {
			return c.funcs[slices.IndexFunc(c.funcs, func(fn *ast.FuncDecl) bool { return fn.Name.Name == prefix+fields[order[i]] })]
		}
		return member(0), member(1), member(1).Name.Name
	}
}

func nearName(c *code, r *rand.Rand) (gone, added *ast.FuncDecl, name string) {
	unused := slices.DeleteFunc(slices.Clone(c.funcs), func(fn *ast.FuncDecl) bool {
		return c.fset.File(fn.Pos()).Name() == "extra.go" || fn.Name.Name == "init" || len(c.uses(is(c.info.Defs[fn.Name]))) > 1
	})
	if len(unused) < 2 {
		return nil, nil, ""
	}
	order := r.Perm(len(unused))
	return unused[order[0]], unused[order[1]], unused[order[0]].Name.Name + "s"
}
