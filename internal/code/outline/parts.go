package outline

import (
	"strconv"
	"strings"
)

// This file splits a file into the parts that can be parsed without one another.

// A Kind is the keyword that declares a part.
type Kind string

// The kinds of part.
const (
	Import   Kind = "import"
	Constant Kind = "const"
	Variable Kind = "var"
	Type     Kind = "type"
	Function Kind = "func"
)

// A Part is the smallest unit that an excerpt can keep or leave out: a function, or one
// entry of another declaration.
type Part struct {
	Kind Kind

	// Names are the names that it declares. An import has one only if it names the
	// package, as in "import f" or "import .". A function's is spelled as in [Func.Name].
	Names []string

	Path string // of an import
	Func int    // the index of a function in File.Funcs

	text     span // without the keyword, except in a function; without a function's body
	body     span // empty unless it is a function with a sound body
	literals bool // it is a variable, and its declaration mentions func

	// A constant stands alone in an excerpt, so it needs what it has from its place in a group.
	iota     int
	repeated span // the type and value of an earlier entry, if it has none of its own
}

// A declaration is an import, const, var or type declaration, from after its keyword to its last token.
type declaration struct {
	kind Kind
	span
}

// A Split is a file's text with its parts. Broken declarations are in no part, except
// for the signature of a function whose body is broken.
type Split struct {
	Parts []Part // the functions last

	file *File
	src  []byte
}

// Split splits src, which must be the text that f outlines. The result refers to src.
func (f *File) Split(src []byte) *Split {
	s := &Split{file: f, src: src, Parts: make([]Part, 0, len(f.others)+len(f.Funcs))}
	for _, d := range f.others {
		s.Parts = d.appendParts(s.Parts, src)
	}
	for i, fn := range f.Funcs {
		part := Part{Kind: Function, Names: []string{fn.Name}, Func: i, text: fn.head}
		if !fn.broken {
			part.body = fn.body
		}
		if fn.head.start < fn.head.end {
			s.Parts = append(s.Parts, part)
		}
	}
	return s
}

// appendParts appends a part for each entry of a declaration.
func (d declaration) appendParts(parts []Part, src []byte) []Part {
	literals := d.kind == Variable && mentionsFunc(src[d.start:d.end])
	var value span // of the last entry that had one
	for i, entry := range d.entries(src) {
		part := Part{Kind: d.kind, text: entry, literals: literals, iota: i}
		switch rest := part.readNames(src); {
		case d.kind == Import:
			part.Path, _ = strconv.Unquote(strings.TrimSpace(string(rest))) // An import without a path is never found.
		case len(rest) > 0:
			value = span{entry.end - len(rest), entry.end}
		case d.kind == Constant:
			part.repeated = value
		}
		parts = append(parts, part)
	}
	return parts
}

// entries returns the entries within the parentheses of a declaration, or its only one.
func (d declaration) entries(src []byte) []span {
	if d.start >= d.end {
		return nil
	}
	if src[d.start] != '(' {
		return []span{d.span}
	}
	var found []span
	inner := &scanner{src: src[:d.end-1], pos: d.start + 1}
	for inner.skipSpace(); inner.pos < len(inner.src); inner.skipSpace() {
		start := inner.pos
		if _, ok := inner.declaration(); !ok {
			break
		}
		found = append(found, span{start, inner.tokenEnd})
	}
	return found
}

// readNames fills in the names that an entry starts with, and returns the text after them.
func (part *Part) readNames(src []byte) (rest []byte) {
	entry := &scanner{src: src[:part.text.end], pos: part.text.start}
	if part.Kind == Import && entry.take('.') {
		part.Names = []string{"."}
	}
	for name := entry.ident(); name != ""; name = entry.ident() {
		part.Names = append(part.Names, name)
		if !entry.take(',') {
			break
		}
	}
	return entry.src[entry.pos:]
}
