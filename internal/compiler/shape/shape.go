// Package shape spells the type arguments of generic functions as the
// compiler does in link names, such as "go.shape.struct { p.id int }".
//
// It follows shapify in cmd/compile/internal/noder and the link-string mode of
// cmd/compile/internal/types. A type argument that depends on the enclosing
// function's own type parameters gives a template, which [Fill] completes.
package shape

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

const (
	prefix = "go.shape."
	hole   = '\x00' // followed by the index of one of the caller's type arguments
	maxLen = 500    // the compiler hashes longer shapes

	// Pointer is the shape of any pointer passed for a parameter whose constraint has only methods.
	Pointer = prefix + "*uint8"
)

// Of returns the shapes of args as arguments for params. It returns nil if one
// cannot be told: a type declared inside a function is numbered by the
// compiler, and a type that did not check has no spelling.
func Of(params *types.TypeParamList, args *types.TypeList) []string {
	if params.Len() != args.Len() {
		return nil
	}
	shapes := make([]string, args.Len())
	for i := range shapes {
		p := printer{}
		arg := types.Unalias(args.At(i))
		constraint, _ := params.At(i).Constraint().Underlying().(*types.Interface)
		ptr, _ := arg.Underlying().(*types.Pointer)
		if _, ok := arg.(*types.TypeParam); ok {
			p.typ(arg)
			shapes[i] = p.String()
			continue
		}
		p.WriteString(prefix)
		p.typ(arg.Underlying())
		shapes[i] = p.String()
		if ptr != nil && constraint != nil && constraint.IsMethodSet() {
			_, direct := types.Unalias(ptr.Elem()).(*types.TypeParam)
			if direct || !p.holes {
				shapes[i] = Pointer
				continue
			}
			shapes[i] = shapes[i][len(prefix):] // a pointer to a type built from shapes is left alone
		}
		if p.failed {
			return nil
		}
	}
	return shapes
}

// Fill completes templates with the caller's type arguments. It returns nil if
// one that is needed is missing or elided.
func Fill(templates, caller []string) []string {
	var args []string
	for _, t := range templates {
		var b strings.Builder
		for {
			at := strings.IndexByte(t, hole)
			if at < 0 || at+1 == len(t) {
				break
			}
			i := int(t[at+1])
			if i >= len(caller) || caller[i] == linkname.Elided {
				return nil
			}
			before := t[:at]
			if !strings.HasPrefix(caller[i], prefix) {
				before = strings.TrimSuffix(before, prefix)
			}
			b.WriteString(before)
			b.WriteString(strings.TrimPrefix(caller[i], prefix))
			t = t[at+2:]
		}
		b.WriteString(t)
		args = append(args, shorten(b.String()))
	}
	return args
}

func shorten(shape string) string {
	text, ok := strings.CutPrefix(shape, prefix)
	if !ok || len(text) <= maxLen {
		return shape
	}
	sum := sha256.Sum256([]byte(text))
	sum[0] ^= 0xff // as in the toolchain's cmd/internal/hash
	return prefix + hex.EncodeToString(sum[:])
}

// Prefix returns the path under which a package's functions are linked.
func Prefix(pkg *types.Package) string {
	if pkg.Name() == "main" {
		return "main"
	}
	return linkname.Escape(pkg.Path())
}

type printer struct {
	strings.Builder
	failed bool
	holes  bool
}

func (p *printer) put(parts ...string) {
	for _, s := range parts {
		p.WriteString(s)
	}
}

func (p *printer) typ(t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		switch t.Kind() {
		case types.Invalid:
			p.failed = true
		case types.UnsafePointer:
			p.put("unsafe.Pointer")
		default:
			p.put(types.Typ[t.Kind()].Name()) // uint8 for byte
		}
	case *types.TypeParam:
		p.holes = true
		p.put(prefix, string([]byte{hole, byte(t.Index())}))
	case *types.Named:
		p.named(t)
	case *types.Pointer:
		p.put("*")
		p.typ(t.Elem())
	case *types.Slice:
		p.put("[]")
		p.typ(t.Elem())
	case *types.Array:
		p.put("[", strconv.FormatInt(t.Len(), 10), "]")
		p.typ(t.Elem())
	case *types.Map:
		p.put("map[")
		p.typ(t.Key())
		p.put("]")
		p.typ(t.Elem())
	case *types.Chan:
		p.channel(t)
	case *types.Signature:
		p.put("func")
		p.signature(t)
	case *types.Struct:
		p.structure(t)
	case *types.Interface:
		p.iface(t)
	default:
		p.failed = true
	}
}

func (p *printer) named(t *types.Named) {
	obj := t.Obj()
	if pkg := obj.Pkg(); pkg != nil {
		p.failed = p.failed || t.Origin().Obj().Parent() != pkg.Scope()
		p.put(Prefix(pkg), ".")
	}
	p.put(obj.Name())
	sep := "["
	for arg := range t.TypeArgs().Types() {
		p.put(sep)
		p.typ(arg)
		sep = ","
	}
	if sep != "[" {
		p.put("]")
	}
}

func (p *printer) channel(t *types.Chan) {
	p.put([...]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()])
	if elem, ok := types.Unalias(t.Elem()).(*types.Chan); ok && t.Dir() == types.SendRecv && elem.Dir() == types.RecvOnly {
		p.put("(")
		defer p.put(")")
	}
	p.typ(t.Elem())
}

func (p *printer) signature(t *types.Signature) {
	p.tuple(t.Params(), t.Variadic())
	if n := t.Results().Len(); n > 0 {
		p.put(" ")
		if n == 1 {
			p.typ(t.Results().At(0).Type())
		} else {
			p.tuple(t.Results(), false)
		}
	}
}

func (p *printer) tuple(t *types.Tuple, variadic bool) {
	p.put("(")
	for i := range t.Len() {
		if i > 0 {
			p.put(", ")
		}
		typ := t.At(i).Type()
		if slice, ok := typ.(*types.Slice); ok && variadic && i == t.Len()-1 {
			p.put("...")
			typ = slice.Elem()
		}
		p.typ(typ)
	}
	p.put(")")
}

// member spells a field or method name.
func (p *printer) member(obj types.Object) {
	if !obj.Exported() && obj.Pkg() != nil {
		p.put(Prefix(obj.Pkg()), ".")
	}
	p.put(obj.Name())
}

// list spells "keyword { a; b }".
func (p *printer) list(keyword string, n int, item func(i int)) {
	p.put(keyword, " {")
	for i := range n {
		if i > 0 {
			p.put(";")
		}
		p.put(" ")
		item(i)
	}
	if n > 0 {
		p.put(" ")
	}
	p.put("}")
}

func (p *printer) structure(t *types.Struct) {
	p.list("struct", t.NumFields(), func(i int) {
		f := t.Field(i)
		if !f.Embedded() {
			p.member(f)
			p.put(" ")
		} else if !namedAfterType(f) {
			p.member(f)
			p.put(" = ")
		}
		p.typ(f.Type())
		if tag := t.Tag(i); tag != "" {
			p.put(" ", strconv.Quote(tag))
		}
	})
}

// namedAfterType reports whether an embedded field's name goes without saying.
func namedAfterType(f *types.Var) bool {
	t := types.Unalias(f.Type())
	if ptr, ok := t.(*types.Pointer); ok {
		t = types.Unalias(ptr.Elem())
	}
	named, ok := t.(*types.Named)
	if !ok || named.TypeArgs().Len() > 0 || named.Obj().Name() != f.Name() {
		return false
	}
	pkg := named.Obj().Pkg()
	return token.IsExported(f.Name()) || pkg != nil && pkg.Path() == f.Pkg().Path()
}

func (p *printer) iface(t *types.Interface) {
	methods := slices.SortedStableFunc(t.Methods(), func(a, b *types.Func) int {
		if a.Exported() != b.Exported() {
			if a.Exported() {
				return -1
			}
			return 1
		}
		return cmp.Compare(a.Name(), b.Name())
	})
	p.list("interface", len(methods), func(i int) {
		p.member(methods[i])
		p.signature(methods[i].Signature())
	})
}

// Signature spells the parameter and result types of a function, without its
// receiver. It reports false if they depend on type parameters or did not check.
func Signature(t *types.Signature) (string, bool) {
	p := printer{}
	p.signature(t)
	return p.String(), !p.failed && !p.holes
}
