package outline

import (
	"bytes"
	"regexp"
)

// This file gets past code that is broken, as it is in the middle of an edit.

// A checkpoint is the state of a scan before a declaration.
type checkpoint struct {
	scanner scanner
	file    File
}

// mayGoOnAt reports whether the function that starts at the checkpoint may go on where s is.
// A closing brace too many ends a function early, and the rest of its body then seems
// to be the next declaration. It reports false if the checkpoint is not before a function.
func (c *checkpoint) mayGoOnAt(s *scanner) bool {
	indented := s.pos > 0 && s.src[s.pos-1] != '\n'
	return bytes.HasPrefix(c.scanner.src[c.scanner.pos:], []byte("func")) && (indented || s.src[s.pos] == '}')
}

// nextDeclaration matches a line that starts a declaration in formatted code, with the comments before it.
var nextDeclaration = regexp.MustCompile(`(?m)^(//.*\n)*(func|type|var|const|import)[ (]`)

// declarationLine matches the start of such a line, from the line break before it.
var declarationLine = regexp.MustCompile(`\n(func|type|var|const|import) `)

// addBroken passes the broken declaration that starts here. Of a function it keeps the
// name and, if that is whole, the signature, which its callers need.
func (s *scanner) addBroken() {
	start, line, pending := s.pos, s.lineAt(s.pos), s.directives
	s.directives, s.wary = nil, true
	s.pos = len(s.src)
	if rest := bytes.IndexByte(s.src[start:], '\n'); rest >= 0 {
		if next := nextDeclaration.FindIndex(s.src[start+rest:]); next != nil {
			s.pos = start + rest + max(0, next[0]-1)
		}
	}
	text, f := s.src[start:s.pos], s.file
	head := &scanner{src: text}
	if head.ident() != "func" {
		f.Skeleton = sum(f.Skeleton, text)
		return
	}
	head.skipSpace()
	signature := signatureLength(text)
	fn := Func{Start: line, End: s.lineAt(s.pos), Sum: Sum(text), Directives: pending, broken: true, head: span{start, start + signature}, body: span{start + signature, s.pos}}
	fn.Name, fn.Generic, fn.OwnParams = funcName(text[head.pos:])
	f.Funcs = append(f.Funcs, fn)
	f.Skeleton = sum(f.Skeleton, text[:signature])
}

// signatureLength returns how much of a function's text comes before its body.
// It returns 0 if that part is broken.
func signatureLength(text []byte) int {
	if s := (&scanner{src: text}); s.seekBrace() {
		signature := &scanner{src: text[:s.pos]}
		if _, ok := signature.declaration(); ok && signature.pos == s.pos {
			return s.pos
		}
	}
	return 0
}

// Mend returns the text of a file without the declarations that parses rejects.
// Of a function it takes only the body, if that will do. What stays keeps its place.
func Mend(src []byte, parses func(declaration []byte) bool) []byte {
	mended := bytes.Clone(src)
	blank := func(from, to int) {
		for i := from; i < to; i++ {
			if mended[i] != '\n' {
				mended[i] = ' '
			}
		}
	}
	s := &scanner{src: src}
	s.pos = len(src) - len(bytes.TrimPrefix(src, []byte("\ufeff")))
	for s.skipSpace(); s.pos < len(src); s.skipSpace() {
		start := s.pos
		keyword := s.ident()
		s.skipSpace()
		body, ok := s.declaration()
		end := s.pos
		if end < len(src) && src[end] == ';' {
			end++
		}
		switch {
		case !ok:
			blank(start, len(src))
			return mended
		case keyword == "package" || parses(src[start:s.pos]):
		case keyword == "func" && body != span{} && parses(src[start:body.start]):
			blank(body.start, end)
			mended[body.start] = ';'
		default:
			blank(start, end)
		}
	}
	return mended
}
