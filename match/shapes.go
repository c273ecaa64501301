package match

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/compiler/shape"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// shapeMemory holds what call sites showed type arguments to have become.
type shapeMemory struct {
	instances votes[instance, string] // the new arguments, joined
	shapes    votes[string, string]   // single arguments
	moved     map[string]string       // caches moveShape
}

// An instance is one of today's functions with the recorded type arguments, joined.
type instance struct {
	f    *ssacfg.Func
	args string
}

const argSeparator = "\n"

// typeArgs returns the type arguments of frame i, which is now f. They come
// from the call site if that tells, and otherwise from other stacks.
func (c *carrier) typeArgs(i int, f *ssacfg.Func, site []string) (args []string, known bool) {
	memory, recorded := &c.m.shapes, c.stack[i].TypeArgs
	if memory.instances == nil {
		*memory = shapeMemory{votes[instance, string]{}, votes[string, string]{}, map[string]string{}}
	}
	key := instance{f.Outermost(), strings.Join(recorded, argSeparator)}
	if site != nil {
		for k := range min(len(site), len(recorded)) {
			// A pointer keeps its own shape only until it is passed on for a parameter that allows any.
			if recorded[k] == shape.Pointer && strings.HasPrefix(site[k], "go.shape.*") {
				site[k] = shape.Pointer
			}
			if c.learning && len(site) == len(recorded) {
				memory.shapes.add(recorded[k], site[k])
			}
		}
		if c.learning {
			memory.instances.add(key, strings.Join(site, argSeparator))
		}
		return site, true
	}
	spelled := recorded != nil && recorded[0] != linkname.Elided
	if !spelled && f.Parent != nil {
		for _, outer := range slices.Backward(c.out) {
			if outer.Func != nil && outer.Func.Outermost() == f.Outermost() && outer.TypeArgs != nil {
				return outer.TypeArgs, outer.TypeArgs[0] != linkname.Elided
			}
		}
	}
	if joined, ok := memory.instances.best(key); ok && !c.learning && memory.instances.count(key, key.args) == 0 && (spelled || len(memory.instances[key]) == 1) {
		return strings.Split(joined, argSeparator), true
	}
	if !spelled {
		return []string{linkname.Elided}, false
	}
	return c.m.renameShapes(recorded, c.learning), true
}

// renameShapes applies what is known of edited types and moved packages.
func (m *matcher) renameShapes(recorded []string, learning bool) []string {
	args := slices.Clone(recorded)
	for k, arg := range args {
		// Only a struct or interface has a shape that an edit changes; int stays int.
		if to, ok := m.shapes.shapes.best(arg); ok && !learning && m.shapes.shapes.count(arg, arg) == 0 && strings.Contains(arg, "{ ") {
			args[k] = to
		} else {
			args[k] = m.moveShape(arg)
		}
	}
	return args
}

var qualified = regexp.MustCompile(`[\w\-.~/%]+`)

// moveShape rewrites the package paths in a shape.
func (m *matcher) moveShape(arg string) string {
	if len(m.moves) == 0 {
		return arg
	}
	moved, ok := m.shapes.moved[arg]
	if !ok {
		moved = qualified.ReplaceAllStringFunc(arg, func(name string) string {
			if to, ok := m.movedPackage(linkname.Package(name)); ok {
				return linkname.Escape(to) + "." + linkname.Local(name)
			}
			return name
		})
		if m.shapes.moved != nil {
			m.shapes.moved[arg] = moved
		}
	}
	return moved
}
