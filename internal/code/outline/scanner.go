package outline

import (
	"bytes"
	"go/token"
)

// A scanner moves through Go source, knowing only comments, literals and brackets.
type scanner struct {
	src  []byte
	pos  int
	file *File // takes the directives; may be nil

	directives []string // the //go: directives since the last declaration

	// wary is set once a declaration has been found broken. Brackets must then close before the next line that
	// starts a declaration, so that each further broken one costs its own length, and not the rest of the file.
	wary bool

	tokenEnd int // where the last token of the last declaration ends

	counted int // the offset up to which line breaks have been counted
	line    int // the line at that offset
}

// lineAt returns the line of an offset, which must not be before the last one asked for.
func (s *scanner) lineAt(pos int) int {
	s.line += bytes.Count(s.src[s.counted:pos], []byte{'\n'})
	s.counted = pos
	return s.line
}

// isIdent reports whether c can be part of an identifier. Any byte outside ASCII counts.
func isIdent(c byte) bool {
	return ('a' <= c|0x20 && c|0x20 <= 'z') || ('0' <= c && c <= '9') || c == '_' || c >= 0x80
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

// word passes the identifier, keyword or digits that start here, and returns them.
func (s *scanner) word() []byte {
	rest, n := s.src[s.pos:], 0
	for n < len(rest) && isIdent(rest[n]) {
		n++
	}
	s.pos += n
	return rest[:n]
}

func (s *scanner) ident() string { return string(s.word()) }

// skipNumber passes the digits that start here, and a dot after them, as in "1.".
func (s *scanner) skipNumber() {
	s.word()
	if s.pos < len(s.src) && s.src[s.pos] == '.' {
		s.pos++
	}
}

// take passes white space, and then c with the white space after it. It reports whether c was there.
func (s *scanner) take(c byte) bool {
	s.skipSpace()
	if s.pos >= len(s.src) || s.src[s.pos] != c {
		return false
	}
	s.pos++
	s.skipSpace()
	return true
}

func (s *scanner) atEllipsis() bool { return bytes.HasPrefix(s.src[s.pos:], []byte("...")) }

// skipSpace passes white space, semicolons and comments.
func (s *scanner) skipSpace() {
	for s.pos < len(s.src) {
		switch s.src[s.pos] {
		case ' ', '\t', '\r', '\n', ';':
			s.pos++
		default:
			if !s.skipComment() {
				return
			}
		}
	}
}

// skipComment passes a comment, if one starts here, but not the newline after it.
func (s *scanner) skipComment() bool {
	rest := s.src[s.pos:]
	if len(rest) < 2 || rest[0] != '/' {
		return false
	}
	switch rest[1] {
	case '/':
		if end := bytes.IndexByte(rest, '\n'); end >= 0 {
			rest = rest[:end]
		}
		if s.file != nil && (s.pos == 0 || s.src[s.pos-1] == '\n') {
			s.directive(rest)
			s.buildConstraint(rest)
			s.linkname(rest)
			s.lineDirective(rest[2:], span{s.pos, s.pos + len(rest)}, 1)
		}
		s.pos += len(rest)
		return true
	case '*':
		end := bytes.Index(rest[2:], []byte("*/"))
		if end < 0 {
			return false
		}
		if s.file != nil {
			s.lineDirective(rest[2:end+2], span{s.pos, s.pos + end + 4}, 0)
		}
		s.pos += end + 4
		return true
	}
	return false
}

// skipLiteral passes the string or rune literal that starts here and reports whether it ends.
func (s *scanner) skipLiteral() bool {
	quote := s.src[s.pos]
	for s.pos++; s.pos < len(s.src); s.pos++ {
		switch c := s.src[s.pos]; {
		case c == quote:
			s.pos++
			return true
		case quote == '`':
		case c == '\n':
			return false
		case c == '\\':
			s.pos++
		}
	}
	s.pos = len(s.src)
	return false
}

// stopsInBraces marks the bytes that skipBraces must look at.
var stopsInBraces = [256]bool{'{': true, '}': true, '"': true, '\'': true, '`': true, '/': true}

// skipBraces passes the braces that open here and reports whether they close.
func (s *scanner) skipBraces() bool {
	for depth := 0; ; {
		pos, src := s.pos, s.src
		for pos < len(src) && !stopsInBraces[src[pos]] {
			pos++
		}
		passed := src[s.pos:pos]
		s.pos = pos
		if pos == len(src) || (s.wary && declarationLine.Match(passed)) {
			return false
		}
		switch src[pos] {
		case '{':
			depth++
			s.pos++
		case '}':
			s.pos++
			depth--
			if depth == 0 {
				return true
			}
		case '/':
			if !s.skipComment() {
				s.pos++
			}
		default:
			if !s.skipLiteral() {
				return false
			}
		}
	}
}

// declaration passes the rest of a top-level declaration. It returns the
// braces that the declaration ends with, unless they belong to a type.
func (s *scanner) declaration() (body span, ok bool) {
	depth, ends := 0, false // ends: a newline here would end the declaration
	var word []byte
	s.tokenEnd = s.pos
	for s.pos < len(s.src) {
		c, start, before := s.src[s.pos], s.pos, word
		switch {
		case depth == 0 && (c == ';' || (c == '\n' && ends)):
			return body, true
		case s.wary && depth > 0 && c == '\n' && declarationLine.Match(s.src[s.pos:min(len(s.src), s.pos+len("\nimport "))]):
			return body, false
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			s.pos++
			continue
		case s.skipComment():
			if depth == 0 && ends && bytes.IndexByte(s.src[start:s.pos], '\n') >= 0 { // it counts as a newline
				return body, true
			}
			continue
		}
		body, ends, word = span{}, true, nil
		switch {
		case c == '{':
			if !s.skipBraces() {
				return body, false
			}
			if !opensType(before) {
				body = span{start, s.pos}
			}
		case isQuote(c):
			if !s.skipLiteral() {
				return body, false
			}
		case '0' <= c && c <= '9':
			s.skipNumber()
		case isIdent(c):
			word = s.word()
			ends = !token.IsKeyword(string(word)) // The keywords that can end a line, such as return, occur only within braces.
		case c == ')' || c == ']':
			depth--
			s.pos++
		case c == '}':
			return body, false
		default:
			if c == '(' || c == '[' {
				depth++
			}
			ends = false
			s.pos++
		}
		s.tokenEnd = s.pos
	}
	return body, depth == 0
}

// seekBrace moves to the next opening brace that is not a struct's or an interface's, and reports whether there is one.
func (s *scanner) seekBrace() bool {
	var word []byte
	for s.skipSpace(); s.pos < len(s.src); s.skipSpace() {
		c, before := s.src[s.pos], word
		word = nil
		switch {
		case isIdent(c):
			word = s.word()
		case isQuote(c):
			s.skipLiteral()
		case c != '{':
			s.pos++
		case opensType(before):
			s.skipBraces()
		default:
			return true
		}
	}
	return false
}

func opensType(word []byte) bool { return string(word) == "struct" || string(word) == "interface" }

// countParams passes a list of type parameters whose bracket has just opened, and returns their number.
func (s *scanner) countParams() int {
	params, depth, afterComma := 0, 1, true
	for s.skipSpace(); depth > 0 && s.pos < len(s.src); s.skipSpace() {
		switch c := s.src[s.pos]; {
		case c == '"' || c == '`':
			s.skipLiteral()
			continue
		case c == '[' || c == '(' || c == '{':
			depth++
		case c == ']' || c == ')' || c == '}':
			depth--
		case depth == 1 && c == ',':
			afterComma = true
		case afterComma:
			params++
			afterComma = false
		}
		s.pos++
	}
	return params
}
