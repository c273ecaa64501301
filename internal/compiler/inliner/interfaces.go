package inliner

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file tells whether a method's receiver implements the interface of a call. The compiler devirtualizes
// only then, and so never to the method of a base type that others embed and complete.

// noteInterface records the interface, if any, whose method a call selects.
func (c *counter) noteInterface(method *ast.SelectorExpr) {
	called, ok := c.underlying(method.X).(*types.Interface)
	if !ok {
		return
	}
	var names []string
	for m := range called.Methods() {
		names = append(names, m.Name())
	}
	// Where two interfaces share the method, the smaller one rules out fewer targets.
	if known := c.body.Interfaces[method.Sel.Name]; known == nil || len(names) < len(known) {
		c.body.Interfaces[method.Sel.Name] = names
	}
}

// embeds reports whether a receiver is a struct with an embedded field, or points to one.
func embeds(receiver types.Type) bool {
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = pointer.Elem()
	}
	if receiver == nil {
		return false
	}
	fields, ok := receiver.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), (*types.Var).Embedded)
}

// mayImplement reports whether the receiver of a method may have all the methods of the interface through which caller calls it.
func (m *Model) mayImplement(method, caller *ssacfg.Func) bool {
	if body, known := m.code.Describe(method); !known || body.ReceiverEmbeds {
		return true
	}
	name := linkname.Bare(method.Name)
	receiver := strings.TrimSuffix(method.Name, name)
	element := strings.NewReplacer("(*", "", ")", "").Replace(receiver) // A pointer has the methods of its element too.
	calling, _ := m.code.Describe(caller)
	return !slices.ContainsFunc(calling.Interfaces[name], func(wanted string) bool {
		return m.code.Program().Func(receiver+wanted) == nil && m.code.Program().Func(element+wanted) == nil
	})
}
