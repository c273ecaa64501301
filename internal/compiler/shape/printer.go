package shape

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// A printer spells types as link names do.
type printer struct {
	strings.Builder
	Scope
	failed bool // a type could not be spelled
	holes  bool // a type parameter was met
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
		p.put(Param(p.index(t)))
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

// index returns the place of a type parameter among those of the receiver and the function.
func (p *printer) index(t *types.TypeParam) int {
	if t.Index() < p.Receiver.Len() && p.Receiver.At(t.Index()) == t {
		return t.Index()
	}
	return p.Receiver.Len() + t.Index()
}

func (p *printer) named(t *types.Named) {
	obj := t.Obj()
	if pkg := obj.Pkg(); pkg != nil {
		p.failed = p.failed || t.Origin().Obj().Parent() != pkg.Scope()
		p.put(Prefix(pkg), ".")
	}
	p.put(obj.Name())
	args := slices.Collect(t.TypeArgs().Types())
	if args == nil {
		return
	}
	// If one argument is built from type parameters, the compiler gives them all their shapes.
	shaped := slices.ContainsFunc(args, hasParams)
	for i, arg := range args {
		p.put([]string{"[", ","}[min(i, 1)])
		if !shaped {
			p.typ(arg)
			continue
		}
		text, ok := p.shape(types.Unalias(arg), hasOnlyMethods(t.Origin().TypeParams().At(i)))
		p.put(strings.TrimPrefix(text, anyPointer))
		p.failed, p.holes = p.failed || !ok, true
	}
	p.put("]")
}

// hasParams reports whether a type is built from type parameters.
func hasParams(t types.Type) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return slices.ContainsFunc(slices.Collect(named.TypeArgs().Types()), hasParams)
	}
	p := printer{}
	p.typ(t)
	return p.holes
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
	return token.IsExported(f.Name()) || (pkg != nil && pkg.Path() == f.Pkg().Path())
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
