package ssacfg

import (
	"cmp"
	"iter"
	"slices"
)

// A Program is a set of functions with distinct names.
type Program struct {
	Funcs  []*Func // sorted by name, closures included
	byName map[string]*Func
}

// NewProgram indexes funcs. Of several with one name, the first is kept.
func NewProgram(funcs []*Func) *Program {
	p := &Program{byName: make(map[string]*Func, len(funcs))}
	for _, f := range funcs {
		if p.byName[f.Name] == nil {
			p.byName[f.Name] = f
			p.Funcs = append(p.Funcs, f)
		}
	}
	slices.SortFunc(p.Funcs, func(a, b *Func) int { return cmp.Compare(a.Name, b.Name) })
	for _, f := range p.Funcs {
		other := p.byName[f.Symbol]
		// A body outranks the bodyless declaration that it is linked to.
		outranks := other != nil && other.External && !f.External
		if f.Symbol != "" && (other == nil || outranks) {
			p.byName[f.Symbol] = f
		}
	}
	return p
}

// Func returns the function with the given name or symbol, or nil.
func (p *Program) Func(name string) *Func { return p.byName[name] }

// A Scheme names the producer of a function's hashes and its version, such as
// "source/1" or "amd64/1". It is empty for a function known only from a
// profile, which has no hashes.
type Scheme string

// A Func is a function, a method, a function literal or the body of a loop
// over an iterator. One with no Lines has only been indexed: it is known to
// exist, but its body is not modelled.
type Func struct {
	Name     string // link name without type arguments, such as "p.(*T).M.func1"
	Symbol   string // the name that profiles show instead, after //go:linkname
	File     string
	Start    int  // line of the func keyword, after //line directives
	Span     int  // offset of the last line
	Generic  bool // its link names carry type arguments
	External bool // its body is not Go

	// MethodTypeParams is the number of type parameters that a method, or the method
	// around a closure, has besides those of its receiver.
	MethodTypeParams int

	// NumberUnsure says that the compiler may give this closure other numbers than Name
	// has. Cgo wraps some calls of C in closures, and only the C types tell which.
	NumberUnsure bool

	Parent   *Func    // the enclosing function of a closure
	Closures []*Func  // directly enclosed, in source order
	Copies   []string // link names under which inlining has copied this closure, where known

	Scheme    Scheme
	Partial   bool // Lines are an excerpt, whose hashes keep only 16 bits, and there are no Blocks
	Text      Hash // of its lines and their offsets; 0 if unknown
	Signature Hash // of its parameter and result types; 0 if unknown or generic
	Hashes         // combined from the blocks by Seal

	Blocks []*Block // the entry block first
	Lines  []*Line  // the lines that hold code, by offset

	Instances []Instance // the generic types of its own package of which it makes values
}

// An Instance is a generic type with its arguments.
type Instance struct {
	Type     string   // its name, without the package
	TypeArgs []string // as in [Site]
}

// Outermost returns the declared function that f is, or lies in.
func (f *Func) Outermost() *Func {
	for f.Parent != nil {
		f = f.Parent
	}
	return f
}

// All yields f and the closures within it, each before those it encloses.
func (f *Func) All() iter.Seq[*Func] {
	return func(yield func(*Func) bool) { f.all(yield) }
}

func (f *Func) all(yield func(*Func) bool) bool {
	return yield(f) && !slices.ContainsFunc(f.Closures, func(c *Func) bool { return !c.all(yield) })
}

// Sites yields the calls that f itself makes, line by line.
func (f *Func) Sites() iter.Seq[*Site] {
	return func(yield func(*Site) bool) {
		for _, l := range f.Lines {
			for _, s := range l.Sites {
				if !yield(s) {
					return
				}
			}
		}
	}
}

// Line returns the line at the given offset, or nil if no code is there.
func (f *Func) Line(offset int) *Line {
	if i, ok := f.search(offset); ok {
		return f.Lines[i]
	}
	return nil
}

// BlockAt returns the block in which a sample at the given offset lies: that
// of its line, or else of the nearest line before it. It returns nil only if
// f has no blocks.
func (f *Func) BlockAt(offset int) *Block {
	i, ok := f.search(offset)
	if !ok {
		i--
	}
	for ; i >= 0; i-- {
		if b := f.Lines[i].Block; b != nil {
			return b
		}
	}
	if len(f.Blocks) == 0 {
		return nil
	}
	return f.Blocks[0]
}

func (f *Func) search(offset int) (int, bool) {
	return slices.BinarySearchFunc(f.Lines, offset, func(l *Line, offset int) int { return cmp.Compare(l.Offset, offset) })
}

// Hashes describe code at three levels of detail.
type Hashes struct {
	Strict Hash // operations and operands, without the names of locals, packages and functions
	Loose  Hash // the set of operations, all conditional branches alike
	Call   Hash // the sorted keys of the calls; 0 if there are none
}

// A Block is a basic block.
type Block struct {
	// Label identifies the block within its function. It depends on what the
	// block does and on its place in the graph, never on its index or line.
	Label string
	Hashes
	Succs, Preds []*Block
	Sites        []*Site
	Cold         bool // it panics or returns an error that it has just made or tested
}

// A Line is one source line of a function.
type Line struct {
	Offset int
	Text   Hash   // of what the line says, without layout and comments; 0 if unknown
	Words  uint32 // a bit for each word on the line, so that near lines share most bits
	Block  *Block // where most of its code runs; nil if unknown
	Sites  []*Site
}

// A SiteKind says how a call finds its callee.
type SiteKind uint8

// The kinds of call.
const (
	Static    SiteKind = iota // Callee is the function's name
	Interface                 // Callee is the bare name of the method
	Dynamic                   // through a func value; Callee is empty
	Inserted                  // added by the compiler; Callee is a runtime function or the start of its name
)

// A Site is a call, at the line where a profile shows it.
type Site struct {
	Offset   int
	Kind     SiteKind
	Defers   bool // the operand of a defer statement, which is not called on this line
	Deferred bool // a deferred call, listed at each line where the function returns
	Callee   string
	Key      Key // KeyOf(Callee), which is all that an excerpt keeps of it

	// TypeArgs are the shapes that a generic Static callee is instantiated
	// with, as the compiler spells them. Within them, "\x00" and one byte
	// holding i stands for the caller's own i'th type argument without its
	// "go.shape." prefix. One that starts with "\x01" becomes go.shape.*uint8 if
	// it is a pointer. A method has its receiver's and then its own. It is nil if
	// they are unknown.
	TypeArgs []string

	Signature Hash   // of a Dynamic callee, as Func.Signature; 0 if unknown
	Body      *Func  // the loop body or function literal that the call is handed
	Block     *Block // nil if unknown
}

// WithBody returns f if it has a body. A closure may also be a stub that has only its name, its start and
// its parent, and WithBody then returns the closure that the stub stands for. It returns nil if the
// declaration has not been modelled, or has no such closure.
func (f *Func) WithBody() *Func {
	if len(f.Lines) > 0 {
		return f
	}
	decl := f.Outermost()
	for c := range decl.All() {
		// Another toolchain may have given the name to another closure, so the
		// position must agree too. Package variables have no position.
		if c.Name == f.Name && (c.Start == f.Start || decl.Start == 0) && len(c.Lines) > 0 {
			return c
		}
	}
	return nil
}
