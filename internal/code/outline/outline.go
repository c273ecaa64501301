// Package outline finds the declarations of a Go file without parsing it, and
// makes excerpts that have only those that are wanted.
//
// It exists for speed: it only counts brackets, and most of a program's text
// is bodies that a refresh never looks at. It accepts much that is not Go, so
// a file with an outline may still fail to parse.
package outline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
)

// A File is the outline of one source file.
type File struct {
	Package   string
	GoVersion string // the language version that its //go:build line sets, or ""
	Imports   []string
	Funcs     []Func
	Aliases   []Alias
	Linknames map[string]string // local name to symbol, from //go:linkname
	Sum       uint32            // of the whole text, ignoring carriage returns
	Skeleton  uint32            // likewise, of everything but function bodies and top-level comments
	Literals  uint32            // likewise, of the variable declarations that mention func; 0 if there are none
	Files     []string          // other files that //line directives name

	others     []declaration // the sound declarations other than functions
	directives []span        // the line directives, in order
}

// A Func is a function or method declaration.
type Func struct {
	Name       string // "F", "T.M" or "(*T).M"
	Generic    bool
	OwnParams  int      // the type parameters that a method has besides its receiver's
	Start, End int      // lines, after //line directives
	Sum        uint32   // of its text, ignoring carriage returns
	Directives []string // the words of the //go: comments before it, such as "noinline"
	broken     bool     // its brackets do not match
	head       span     // up to its body
	body       span     // with its braces; empty if there is none
}

// Size returns the length of the function's body in bytes, which is 0 if it has none.
func (f *Func) Size() int { return f.body.end - f.body.start }

type span struct{ start, end int }

var (
	errUnbalanced = errors.New("brackets, quotes or comments are not closed")
	errNotGo      = errors.New("not a Go declaration")
)

// Scan outlines a file. A broken declaration costs only itself: the outline goes on
// with the next line that starts one. The error describes the first that is broken.
// The File is never nil, and does not refer to the memory of src.
func Scan(src []byte) (*File, error) {
	f := &File{Sum: Sum(src)}
	s := &scanner{src: src, line: 1, file: f}
	s.pos = len(src) - len(bytes.TrimPrefix(src, []byte("\ufeff")))
	var first error
	var last checkpoint
	for s.skipSpace(); s.pos < len(src); s.skipSpace() {
		if !last.mayGoOnAt(s) {
			last = checkpoint{*s, *f}
		}
		if err := s.addDeclaration(); err != nil {
			*s, *f = last.scanner, last.file
			first = cmp.Or(first, fmt.Errorf("line %d: %w", s.lineAt(s.pos), err))
			s.addBroken()
			last = checkpoint{}
		}
	}
	if f.Package == "" {
		return f, cmp.Or(first, errNotGo)
	}
	return f, first
}

// addDeclaration passes the declaration that starts here, and adds it to the outline.
func (s *scanner) addDeclaration() error {
	f, src := s.file, s.src
	start, line, lineDirectivesBefore := s.pos, s.lineAt(s.pos), len(f.directives)
	pending := s.directives
	keyword := s.word()
	s.skipSpace()
	after := s.pos
	body, ok := s.declaration()
	if !ok {
		return errUnbalanced
	}
	s.directives = nil
	text := src[start:s.pos]
	head := text
	addOther := func(kind Kind) { f.others = append(f.others, declaration{kind, span{after, s.tokenEnd}}) }
	switch string(keyword) {
	case "package":
		f.Package = (&scanner{src: src, pos: after}).ident()
	case "import":
		addOther(Import)
		for _, part := range f.others[len(f.others)-1].appendParts(nil, src) {
			f.Imports = append(f.Imports, part.Path)
		}
	case "var":
		addOther(Variable)
		if mentionsFunc(text) {
			f.Literals = max(1, sum(f.Literals, text))
		}
	case "func":
		fn := Func{Start: line, End: s.lineAt(s.pos), Sum: sum(0, text), Directives: pending, head: span{start, s.tokenEnd}, body: body}
		fn.Name, fn.Generic, fn.OwnParams = funcName(src[after:s.pos])
		if len(f.directives) != lineDirectivesBefore { // With a line directive in it, its offsets depend on where it starts.
			fn.Sum += uint32(line)
		}
		if fn.Size() > 0 {
			fn.head.end = body.start
			head = src[start:body.start]
		}
		f.Funcs = append(f.Funcs, fn)
	case "type":
		addOther(Type)
		f.Aliases = append(f.Aliases, aliases(text)...)
	case "const":
		addOther(Constant)
	default:
		return errNotGo
	}
	f.Skeleton = sum(f.Skeleton, head)
	return nil
}

func mentionsFunc(text []byte) bool {
	return bytes.Contains(text, []byte("func(")) || bytes.Contains(text, []byte("func ("))
}

// Sum returns what Scan puts in File.Sum.
func Sum(src []byte) uint32 { return sum(0, src) }

func sum(h uint32, text []byte) uint32 {
	for part := range bytes.SplitSeq(text, []byte{'\r'}) {
		h = crc32.Update(h, crc32.IEEETable, part)
	}
	return h
}

// funcName reads the receiver and name that follow the func keyword.
func funcName(text []byte) (name string, generic bool, ownParams int) {
	s := &scanner{src: text}
	if !s.take('(') {
		name = s.ident()
		return name, s.take('['), 0
	}
	pointer := false
	for depth := 1; depth > 0; {
		switch {
		case s.take('('):
			depth++
		case s.take(')'):
			depth--
		case s.take('*'):
			pointer = true
		case s.take('['):
			generic = true
		case s.pos >= len(text):
			return "", false, 0
		case generic || !isIdent(text[s.pos]):
			s.pos++
		default:
			name = s.ident() // The last word before any type parameters is the receiver's type.
		}
	}
	if pointer {
		name = "(*" + name + ")"
	}
	name += "." + s.ident()
	if s.take('[') {
		return name, true, s.countParams()
	}
	return name, generic, 0
}
