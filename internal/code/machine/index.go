package machine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/code/machine/pclntab"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// An index ties the names in the function table to the functions of the source.
type index struct {
	funcs    []*ssacfg.Func
	byKey    map[string]*function       // the keys of a closure's copies too
	byName   map[string]*function       // by full link name
	starts   map[string]int             // of every link name, wrappers too
	wrappers map[string][]*pclntab.Func // those of defer and go statements, by the link name of the function that has them
}

// A function is a function of the source, and the code that was made from it.
type function struct {
	*ssacfg.Func
	names  []string // full link names
	copies []copyOf
}

// A copyOf is a node in the inline tree of a physical function.
type copyOf struct {
	host *pclntab.Func
	node int
}

// Index returns the functions of the source that have code in the executable,
// on their own or inlined, sorted by name and without lines. Wrappers are left
// out, and the copies of a closure are one function. It decodes no
// instruction, and returns the same functions on every call.
func (b *Binary) Index() []*ssacfg.Func { return slices.Clone(b.index().funcs) }

// Has reports whether a function or wrapper with this link name, shapes
// included, is in the executable, on its own or inlined.
func (b *Binary) Has(linkName string) bool {
	_, ok := b.index().starts[linkName]
	return ok
}

// Func returns the function of Index with a link name that has no type arguments, or nil. The name of a closure's copy finds the closure.
func (b *Binary) Func(key string) *ssacfg.Func {
	if f := b.index().byKey[key]; f != nil {
		return f.Func
	}
	return nil
}

// Instances returns the full link names of a function, sorted: one for each
// shape and, for a closure, each copy.
func (b *Binary) Instances(key string) []string {
	if f := b.index().byKey[key]; f != nil {
		return slices.Clone(f.names)
	}
	return nil
}

func (b *Binary) newIndex() *index {
	n := 2 * len(b.table.Funcs)
	x := &index{
		byKey: make(map[string]*function, n), byName: make(map[string]*function, n),
		starts: make(map[string]int, n), wrappers: map[string][]*pclntab.Func{},
	}
	for i := range b.table.Funcs {
		x.addHost(&b.table.Funcs[i])
	}
	x.uniteClosures()
	for key, f := range x.byKey {
		if key == f.Name {
			x.funcs = append(x.funcs, f.Func)
			slices.Sort(f.names)
			slices.Sort(f.Copies)
		}
	}
	slices.SortFunc(x.funcs, func(a, b *ssacfg.Func) int { return cmp.Compare(a.Name, b.Name) })
	for _, f := range x.funcs {
		if f.Parent != nil {
			f.Parent.Closures = append(f.Parent.Closures, f)
			f.MethodTypeParams = f.Outermost().MethodTypeParams
		}
	}
	for _, f := range x.funcs {
		slices.SortFunc(f.Closures, sourceOrder)
	}
	return x
}

// addHost indexes a physical function and all that is inlined in it.
func (x *index) addHost(host *pclntab.Func) {
	files := host.Files()
	if len(files) == 0 { // a marker of the linker's, or C code
		return
	}
	if host.Wrapper {
		if i := max(strings.LastIndex(host.Name, compiler.DeferWrapper), strings.LastIndex(host.Name, compiler.GoWrapper)); i > 0 {
			x.wrappers[host.Name[:i]] = append(x.wrappers[host.Name[:i]], host)
		}
	}
	tree := host.Tree()
	var firsts []uint32
	for i, node := range tree.Nodes {
		f := x.byName[node.Name]
		if f == nil {
			x.starts[node.Name] = node.Start
		}
		if node.Wrapper {
			continue
		}
		if f == nil {
			key := linkname.Key(node.Name)
			f = x.byKey[key]
			if f == nil {
				if firsts == nil {
					firsts = firstOffsets(tree)
				}
				f = &function{Func: &ssacfg.Func{
					Name: key, File: host.FileName(files.At(firsts[i])), Start: node.Start,
					Generic: key != node.Name, External: i == 0 && host.Assembly,
				}}
				if name := linkname.Parse(node.Name); f.Generic && len(name.Parts) == 2 {
					f.MethodTypeParams = len(name.Parts[1].TypeArgs)
				}
				x.byKey[key] = f
			}
			x.byName[node.Name], f.names = f, append(f.names, node.Name)
		}
		f.copies = append(f.copies, copyOf{host, i})
	}
}

// firstOffsets returns where the first instruction of each node is.
func firstOffsets(tree pclntab.Tree) []uint32 {
	firsts := make([]uint32, len(tree.Nodes))
	for i, r := range slices.Backward(tree.Runs) {
		firsts[r.Value] = 0
		if i > 0 {
			firsts[r.Value] = tree.Runs[i-1].End
		}
	}
	return firsts
}

// sourceOrder sorts functions by position, and func2 before func10.
func sourceOrder(a, b *ssacfg.Func) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Start, b.Start), cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
}

func bySource(a, b *function) int { return sourceOrder(a.Func, b.Func) }
