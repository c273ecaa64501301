package compat

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// A describer lists an API as an importer sees it, one fact a line. The lines
// leave out what an importer cannot depend on: the names of parameters, and
// where a type is declared.
type describer struct {
	// names holds the one public name under which each type is listed.
	names map[*types.TypeName]*types.TypeName
	pkg   *types.Package // the one that is being listed
	lines []string
}

// describe lists the exported names of the public packages. A type with several
// public names goes by the one that it has in the promised lines, or else by the
// first.
func describe(public []*types.Package, promised []string) []string {
	d := &describer{names: map[*types.TypeName]*types.TypeName{}}
	for _, pkg := range public {
		for _, obj := range exported(pkg) {
			name, isType := obj.(*types.TypeName)
			declared := declaration(obj)
			if isType && declared != nil && (d.names[declared] == nil || isPromisedType(name, promised)) {
				d.names[declared] = name
			}
		}
	}
	for _, pkg := range public {
		d.pkg = pkg
		for _, obj := range exported(pkg) {
			d.object(obj)
		}
	}
	return d.lines
}

func exported(pkg *types.Package) []types.Object {
	var objects []types.Object
	for _, name := range pkg.Scope().Names() {
		if obj := pkg.Scope().Lookup(name); obj.Exported() {
			objects = append(objects, obj)
		}
	}
	return objects
}

// declaration returns the declaration of an object's type if that is a defined
// type of this module, and no instance of a generic one. Otherwise it returns nil.
func declaration(obj types.Object) *types.TypeName {
	named, ok := types.Unalias(obj.Type()).(*types.Named)
	if !ok || named.TypeArgs().Len() > 0 || named.Obj().Pkg() == nil {
		return nil
	}
	// The public packages are directly below the module's root.
	module := strings.TrimSuffix(obj.Pkg().Path(), obj.Pkg().Name())
	if !strings.HasPrefix(named.Obj().Pkg().Path(), module) {
		return nil
	}
	return named.Obj()
}

// isPromisedType reports whether a name was promised as a type of its own, and
// not as a second name for another.
func isPromisedType(name *types.TypeName, promised []string) bool {
	start := name.Pkg().Name() + ": type " + name.Name() + " "
	return slices.ContainsFunc(promised, func(line string) bool {
		rest, ok := strings.CutPrefix(line, start)
		return ok && !strings.HasPrefix(rest, "= ")
	})
}

func (d *describer) add(format string, args ...any) {
	d.lines = append(d.lines, d.pkg.Name()+": "+fmt.Sprintf(format, args...))
}

func (d *describer) object(obj types.Object) {
	switch obj := obj.(type) {
	case *types.Const:
		d.add("const %s %s = %s", obj.Name(), d.spell(obj.Type()), obj.Val().ExactString())
	case *types.Var:
		d.add("var %s %s", obj.Name(), d.spell(obj.Type()))
	case *types.Func:
		d.add("func %s%s%s", obj.Name(), d.typeParams(obj.Signature().TypeParams()), d.signature(obj.Signature()))
	case *types.TypeName:
		if d.names[declaration(obj)] == obj {
			d.definedType(obj.Name(), types.Unalias(obj.Type()).(*types.Named))
		} else {
			d.add("type %s = %s", obj.Name(), d.spell(obj.Type()))
		}
	}
}

// definedType gives each field and method a line, so that more can be added.
// An interface has a single line, since a new method breaks its implementations.
func (d *describer) definedType(name string, t *types.Named) {
	params := d.typeParams(t.TypeParams())
	if fields, ok := t.Underlying().(*types.Struct); ok {
		d.add("type %s %sstruct", name, params)
		d.fields(name, fields, map[*types.Struct]bool{})
	} else {
		d.add("type %s %s%s", name, params, d.spell(t.Underlying()))
	}
	if !types.IsInterface(t) {
		d.methods(name, t)
		d.methods("*"+name, types.NewPointer(t))
	}
}

// fields lists the exported fields, with those that an unexported embedded
// struct promotes. An exported one is listed under its own name.
func (d *describer) fields(owner string, s *types.Struct, seen map[*types.Struct]bool) {
	seen[s] = true
	for field := range s.Fields() {
		switch {
		case field.Exported() && field.Embedded():
			d.add("field %s.%s embedded %s", owner, field.Name(), d.spell(field.Type()))
		case field.Exported():
			d.add("field %s.%s %s", owner, field.Name(), d.spell(field.Type()))
		case field.Embedded():
			inner := field.Type().Underlying()
			if pointer, ok := inner.(*types.Pointer); ok {
				inner = pointer.Elem().Underlying()
			}
			if promoted, ok := inner.(*types.Struct); ok && !seen[promoted] {
				d.fields(owner+".(promoted)", promoted, seen)
			}
		}
	}
}

func (d *describer) methods(receiver string, t types.Type) {
	for method := range types.NewMethodSet(t).Methods() {
		if method.Obj().Exported() {
			d.add("func (%s) %s%s", receiver, method.Obj().Name(), d.signature(method.Type().(*types.Signature)))
		}
	}
}

// spell is like [types.TypeString], but sees through aliases, gives a defined
// type its public name, and leaves out the names of parameters.
func (d *describer) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].String() // This turns byte into uint8.
	case *types.Named:
		return d.named(t)
	case *types.TypeParam:
		return fmt.Sprintf("$%d", t.Index())
	case *types.Pointer:
		return "*" + d.spell(t.Elem())
	case *types.Slice:
		return "[]" + d.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), d.spell(t.Elem()))
	case *types.Map:
		return "map[" + d.spell(t.Key()) + "]" + d.spell(t.Elem())
	case *types.Chan:
		keyword := [...]string{types.SendRecv: "chan", types.SendOnly: "chan<-", types.RecvOnly: "<-chan"}[t.Dir()]
		return keyword + "(" + d.spell(t.Elem()) + ")"
	case *types.Signature:
		return "func" + d.signature(t)
	case *types.Struct:
		return d.structLiteral(t)
	case *types.Interface:
		return d.interfaceLiteral(t)
	default:
		return t.String()
	}
}

// named spells a defined type. One without a public name in this module keeps
// its whole import path, which shows in the list if it is an internal one.
func (d *describer) named(t *types.Named) string {
	name := t.Obj().Name()
	switch public := d.names[t.Obj()]; {
	case public != nil && public.Pkg() == d.pkg:
		name = public.Name()
	case public != nil:
		name = public.Pkg().Name() + "." + public.Name()
	case t.Obj().Pkg() != nil:
		name = t.Obj().Pkg().Path() + "." + name
	}
	var args []string
	for arg := range t.TypeArgs().Types() {
		args = append(args, d.spell(arg))
	}
	return name + bracketed(args)
}

func (d *describer) typeParams(list *types.TypeParamList) string {
	var constraints []string
	for param := range list.TypeParams() {
		constraints = append(constraints, d.spell(param.Constraint()))
	}
	return bracketed(constraints)
}

func bracketed(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (d *describer) signature(s *types.Signature) string {
	params, results := d.tuple(s.Params()), d.tuple(s.Results())
	if s.Variadic() {
		last := len(params) - 1
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	}
	return text + " (" + strings.Join(results, ", ") + ")"
}

func (d *describer) tuple(t *types.Tuple) []string {
	var spelled []string
	for v := range t.Variables() {
		spelled = append(spelled, d.spell(v.Type()))
	}
	return spelled
}

// structLiteral includes the tags, which are part of an unnamed type's identity.
func (d *describer) structLiteral(s *types.Struct) string {
	var fields []string
	for i := range s.NumFields() {
		field := s.Field(i).Name() + " " + d.spell(s.Field(i).Type())
		fields = append(fields, strings.TrimSpace(field+" "+s.Tag(i)))
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}

func (d *describer) interfaceLiteral(t *types.Interface) string {
	var elements []string
	for method := range t.Methods() {
		elements = append(elements, method.Name()+d.signature(method.Signature()))
	}
	if !t.IsMethodSet() {
		for embedded := range t.EmbeddedTypes() {
			elements = append(elements, d.spell(embedded))
		}
	}
	return "interface{" + strings.Join(elements, "; ") + "}"
}
