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
	current   map[string]bool         // the single arguments that a site gives today
	likeliest map[string][]string     // caches likeliestInstance, by the receiver's type
	moved     map[string]string       // caches moveShape
}

// An instance is one of today's functions with the recorded type arguments, joined.
type instance struct {
	f    *ssacfg.Func
	args string
}

const argSeparator = "\n"

func newShapeMemory() shapeMemory {
	return shapeMemory{votes[instance, string]{}, votes[string, string]{}, map[string]bool{}, map[string][]string{}, map[string]string{}}
}

// learn notes that a call site gives f the type arguments now, where others were recorded.
func (s shapeMemory) learn(f *ssacfg.Func, recorded, now []string) {
	s.instances.add(instance{f.Outermost(), strings.Join(recorded, argSeparator)}, strings.Join(now, argSeparator))
	for k, arg := range now {
		s.current[arg] = true
		if len(recorded) == len(now) {
			s.shapes.add(recorded[k], arg)
		}
	}
}

// argsOnTheWay returns the type arguments of the function that each hop lies in.
func argsOnTheWay(in scope, hops []hop) [][]string {
	args := make([][]string, len(hops))
	args[0] = in.args
	for k, h := range hops[:len(hops)-1] {
		switch {
		case hops[k+1].f.Outermost() == in.pair.f.Outermost():
			args[k+1] = in.args
		case h.site != nil && h.site.Kind == ssacfg.Static:
			args[k+1] = shape.Fill(h.site.TypeArgs, args[k])
		default:
			args[k+1] = args[k]
		}
	}
	return args
}

// siteArgs returns the type arguments that the placed call of frame i gives its
// callee, or nil if it shows none. A line may instantiate one function in several
// ways. The recorded way is meant if it is among them, and else the one that has
// taken its place. If neither can be told, the call is ambiguous.
func (c *carrier) siteArgs(i int, p *pair, s *step, caller []string) (args []string, ambiguous bool) {
	if s.site == nil || s.site.Kind != ssacfg.Static {
		return nil, false
	}
	recorded := c.stack[i+1].TypeArgs
	isRecorded := func(args []string) bool { return slices.Equal(args, recorded) }
	ways := instantiations(s.f.Line(s.offset), s.site.Callee, caller)
	switch {
	case len(ways) == 1:
		return ways[0], false
	case slices.ContainsFunc(ways, isRecorded):
		return recorded, false
	}
	callee := c.node(i + 1)
	were := instantiations(p.n.old.Line(c.offset(i)), callee.old.Name, c.stack[i].TypeArgs)
	if k := slices.IndexFunc(were, isRecorded); k >= 0 && len(were) == len(ways) {
		return ways[k], false
	}
	return nil, true
}

// instantiations returns the distinct type arguments with which a line, which may be
// nil, calls a function. Those that cannot be told are nil.
func instantiations(l *ssacfg.Line, callee string, caller []string) [][]string {
	if l == nil {
		return nil
	}
	var ways [][]string
	for _, s := range l.Sites {
		if s.Kind != ssacfg.Static || s.Callee != callee {
			continue
		}
		args := shape.Fill(s.TypeArgs, caller)
		if !slices.ContainsFunc(ways, func(other []string) bool { return slices.Equal(other, args) }) {
			ways = append(ways, args)
		}
	}
	return ways
}

// typeArgs returns the type arguments of a frame that is now in f, and how sure they
// are. They come from the call site if that tells, and otherwise from other stacks.
func (c *carrier) typeArgs(frame Frame, f *ssacfg.Func, by entrance) ([]string, Quality) {
	if by.args != nil {
		return by.args, Precise
	}
	recorded := frame.TypeArgs
	spelled := recorded != nil && recorded[0] != linkname.Elided
	if !spelled && f.Parent != nil {
		for _, outer := range slices.Backward(c.out) {
			if outer.Func != nil && outer.Func.Outermost() == f.Outermost() && outer.TypeArgs != nil && outer.TypeArgs[0] != linkname.Elided {
				return outer.TypeArgs, Precise
			}
		}
	}
	seen, key := c.m.shapes.instances, instance{f.Outermost(), strings.Join(recorded, argSeparator)}
	if joined, ok := seen.best(key); ok && !c.learning {
		if seen.count(key, key.args) > 0 {
			return recorded, Precise
		}
		if spelled || len(seen[key]) == 1 {
			return strings.Split(joined, argSeparator), Precise
		}
	}
	if !spelled {
		if args := c.m.onlyInstance(c.m.nodes[frame.Func], f); args != nil {
			return args, Guessed
		}
		if recorded == nil {
			if args := c.m.likeliestInstance(f); args != nil {
				return args, Guessed
			}
		}
		return []string{linkname.Elided}, Unmatched
	}
	args := c.m.renameShapes(recorded, c.learning)
	// Shapes that no call site confirms are a guess, unless today's code is an executable or is all unchanged.
	unconfirmed := slices.ContainsFunc(args, func(arg string) bool { return shape.Editable(arg) && !c.m.shapes.current[arg] })
	if (by.ambiguous || unconfirmed) && f.Scheme == ssacfg.SourceScheme && !c.m.allUnchanged {
		return args, Guessed
	}
	return args, Precise
}

// onlyInstance returns the type arguments that all the old callers of n give f today. It
// returns nil if they do not agree, or if none of them tells.
func (m *placer) onlyInstance(n *node, f *ssacfg.Func) []string {
	var only []string
	for _, call := range first(n.callers, maxCallers) {
		caller := call.from
		if caller.Func == nil || caller.settled || caller.Func.Generic {
			continue
		}
		line, _ := m.pair(caller, caller.Func).line(call.offset)
		for _, args := range instantiations(line, f.Name, nil) {
			if args == nil || (only != nil && !slices.Equal(only, args)) {
				return nil
			}
			only = args
		}
	}
	return only
}

// likeliestInstance returns the type arguments for a method whose type has become generic, and which is
// reached through an interface. Of the ways in which its package instantiates the type, that is the one
// which names the most receivers of what the type's methods were seen to call. It returns nil if there is a tie.
func (m *placer) likeliestInstance(f *ssacfg.Func) []string {
	typ := typeOf(f.Outermost().Name)
	if args, known := m.shapes.likeliest[typ]; known || typ == "" || off(becameGeneric) {
		return args
	}
	var called []string
	for _, n := range m.all {
		for _, c := range n.callees {
			if n.sampled && c.sampled && n.Func != nil && c.Func != nil && typeOf(n.Func.Name) == typ && typeOf(c.Func.Name) != "" {
				called = append(called, strings.Replace(typeOf(c.Func.Name), " ", ".", 1))
			}
		}
	}
	var best []string
	most := -1
	for _, args := range m.instancesOf(typ, f) {
		named := 0
		for _, name := range qualified.FindAllString(strings.Join(args, " "), -1) {
			named += len(slices.DeleteFunc(slices.Clone(called), func(receiver string) bool { return receiver != name }))
		}
		if named > most {
			best, most = args, named
		} else if named == most {
			best = nil
		}
	}
	m.shapes.likeliest[typ] = best
	return best
}

// becameGeneric is the name by which the evaluation command leaves out likeliestInstance.
const becameGeneric = "became-generic"

// instancesOf returns the distinct type arguments with which a method's package makes values of its type.
func (m *placer) instancesOf(typ string, method *ssacfg.Func) (ways [][]string) {
	funcs := slices.DeleteFunc(slices.Clone(m.packageOf(method)), func(f *ssacfg.Func) bool { return f.Generic })
	m.prefetch(funcs)
	for _, declared := range funcs {
		for f := range m.body(declared).All() {
			for _, made := range f.Instances {
				args := shape.Fill(made.TypeArgs, nil)
				known := slices.ContainsFunc(ways, func(other []string) bool { return slices.Equal(other, args) })
				if linkname.Package(f.Name)+" "+made.Type == typ && args != nil && !known {
					ways = append(ways, args)
				}
			}
		}
	}
	return ways
}

// renameShapes applies what is known of edited types and moved packages.
func (m *placer) renameShapes(recorded []string, learning bool) []string {
	args := slices.Clone(recorded)
	for k, arg := range args {
		if to, ok := m.shapes.shapes.best(arg); ok && !learning && m.shapes.shapes.count(arg, arg) == 0 && shape.Editable(arg) {
			args[k] = to
		} else {
			args[k] = m.moveShape(arg)
		}
	}
	return args
}

var qualified = regexp.MustCompile(`[\w\-.~/%]+`)

// moveShape rewrites the package paths in a shape.
func (m *placer) moveShape(arg string) string {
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
		m.shapes.moved[arg] = moved
	}
	return moved
}
