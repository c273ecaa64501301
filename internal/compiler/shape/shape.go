// Package shape spells the type arguments of generic functions as the
// compiler does in link names, such as "go.shape.struct { p.id int }".
//
// It follows shapify in cmd/compile/internal/noder and the link-string mode of
// cmd/compile/internal/types. A type argument that depends on the enclosing
// function's own type parameters gives a template, which [Fill] completes.
package shape

import (
	"crypto/sha256"
	"encoding/hex"
	"go/types"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

const (
	prefix = "go.shape."
	maxLen = 500 // the compiler hashes longer shapes

	// hole is followed by the index of one of the caller's type arguments.
	hole = '\x00'

	// anyPointer starts a template that gets the shape named pointer if it is filled with any pointer.
	anyPointer = "\x01"

	// pointer is the shape of any pointer passed for a parameter whose constraint has only methods.
	pointer = prefix + "*uint8"
)

// A Scope is the function in which type arguments are written.
type Scope struct {
	// Receiver holds the type parameters of a method's receiver, which come before its own.
	Receiver *types.TypeParamList

	// SparesShapedPointers leaves a pointer alone if its element is built from
	// type parameters, as Go does before 1.27.
	SparesShapedPointers bool

	open []types.Type // the types whose shapes are being spelled
}

// Of returns the shapes of args as arguments for params. It returns nil if one
// cannot be told: a type declared inside a function is numbered by the
// compiler, and a type that did not check has no spelling.
func (s Scope) Of(params *types.TypeParamList, args *types.TypeList) []string {
	if params.Len() != args.Len() {
		return nil
	}
	shapes := make([]string, args.Len())
	for i := range shapes {
		shape, ok := s.shape(types.Unalias(args.At(i)), hasOnlyMethods(params.At(i)))
		if !ok {
			return nil
		}
		shapes[i] = shape
	}
	return shapes
}

// shape returns the shape of one argument, and whether that can be told. A constraint is
// basic if it has only methods, and all pointers then share one shape.
func (s Scope) shape(arg types.Type, basic bool) (string, bool) {
	whole := s.spell(arg)
	if param, ok := arg.(*types.TypeParam); ok {
		if basic && !hasOnlyMethods(param) {
			return anyPointer + whole.String(), true
		}
		return whole.String(), true
	}
	if named, ok := arg.(*types.Named); ok && types.IsInterface(named) && whole.holes {
		return whole.String(), !whole.failed
	}
	if slices.ContainsFunc(s.open, func(t types.Type) bool { return types.Identical(t, arg) }) {
		return whole.String(), !whole.failed // A type has no shape within itself.
	}
	s.open = append(slices.Clip(s.open), arg)
	under := s.spell(arg.Underlying())
	if ptr, ok := arg.Underlying().(*types.Pointer); ok && basic && !notInHeap(ptr.Elem()) {
		_, toParam := types.Unalias(ptr.Elem()).(*types.TypeParam)
		if s.SparesShapedPointers && under.holes && !toParam {
			return whole.String(), !whole.failed
		}
		return pointer, true
	}
	return prefix + under.String(), !under.failed
}

func (s Scope) spell(t types.Type) *printer {
	p := &printer{Scope: s}
	p.typ(t)
	return p
}

func hasOnlyMethods(param *types.TypeParam) bool {
	constraint, ok := param.Constraint().Underlying().(*types.Interface)
	return ok && constraint.IsMethodSet()
}

// notInHeap reports whether a type holds the runtime's marker for memory that is not garbage collected.
func notInHeap(t types.Type) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Name() == "NotInHeap" {
		return named.Obj().Pkg().Path() == "internal/runtime/sys"
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		return notInHeap(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return notInHeap(f.Type()) })
	}
	return false
}

// Param returns the template that stands for the caller's type argument with the given index.
func Param(index int) string { return prefix + string([]byte{hole, byte(index)}) }

// Fill completes templates with the caller's type arguments. It returns nil if
// one that is needed is missing or elided.
func Fill(templates, caller []string) []string {
	var args []string
	for _, t := range templates {
		t, pointersAlike := strings.CutPrefix(t, anyPointer)
		arg, ok := fillHoles(t, caller)
		switch {
		case !ok:
			return nil
		case pointersAlike && strings.HasPrefix(arg, prefix+"*"):
			arg = pointer
		}
		args = append(args, shorten(arg))
	}
	return args
}

func fillHoles(template string, caller []string) (string, bool) {
	var b strings.Builder
	for {
		at := strings.IndexByte(template, hole)
		if at < 0 || at+1 == len(template) {
			return b.String() + template, true
		}
		i := int(template[at+1])
		if i >= len(caller) || caller[i] == linkname.Elided {
			return "", false
		}
		// The argument brings its own prefix, unless the compiler has left it without a shape.
		b.WriteString(strings.TrimSuffix(template[:at], prefix))
		b.WriteString(caller[i])
		template = template[at+2:]
	}
}

// Editable reports whether an edit to the declaration of a type can change a
// shape, although no line that mentions the type changes.
func Editable(shape string) bool {
	text := strings.TrimPrefix(shape, prefix)
	_, err := hex.DecodeString(text)
	return strings.Contains(text, "{ ") || (err == nil && len(text) == 2*sha256.Size)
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
