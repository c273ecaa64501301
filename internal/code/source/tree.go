package source

import (
	"encoding/binary"
	"hash/fnv"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Tree is the source of one program.
type Tree struct {
	Main *Package // nil in an old tree that lacks it

	linked   map[string]*Package // by Link
	packages []*Package
	old      *oldSource // nil in today's tree
}

// Package returns the package with this path in link names, or nil. The main
// package is also found by its import path, as tests name it.
func (t *Tree) Package(link string) *Package {
	switch {
	case link == "main" || (t.Main != nil && link == t.Main.Path):
		return t.Main
	case t.old != nil:
		return t.old.load(link)
	}
	return t.linked[link]
}

// Owns reports whether p is really part of an old tree, not a stand-in from today's.
func (t *Tree) Owns(p *Package) bool { return t.old != nil && t.old.owned[p.Path] }

// Packages returns today's packages, sorted by import path.
func (t *Tree) Packages() []*Package { return t.packages }

// Program returns the declared functions of today's packages.
func (t *Tree) Program() *ssacfg.Program {
	var funcs []*ssacfg.Func
	for _, p := range t.packages {
		funcs = append(funcs, p.Funcs...)
	}
	return ssacfg.NewProgram(funcs)
}

// Sum hashes the text of today's packages.
func (t *Tree) Sum() uint64 {
	h := fnv.New64a()
	var buf []byte
	for _, p := range t.packages {
		buf = append(buf[:0], p.Path...)
		for _, f := range p.files {
			buf = binary.LittleEndian.AppendUint32(append(buf, f.name...), f.Sum)
		}
		h.Write(buf)
	}
	return h.Sum64()
}

// LacksDependency reports whether p is a package of another module that could not be
// had. What it imports is then unknown.
func (t *Tree) LacksDependency(p *Package) bool {
	own := linkname.Within(p.Path, t.Main.Module.Path)
	return p.Err != "" && p.Dir == "" && !p.Std && !own
}
