package outline

import (
	"bytes"
	"go/build/constraint"
	"slices"
	"strconv"
	"strings"
)

// This file reads the comments that instruct the compiler: //go: and //line.

// directive notes a comment if it is a directive for the declaration that follows.
func (s *scanner) directive(comment []byte) {
	if rest, ok := bytes.CutPrefix(comment, []byte("//go:")); ok {
		word, _, _ := bytes.Cut(bytes.TrimSpace(rest), []byte(" "))
		s.directives = append(s.directives, string(word))
	}
}

// buildConstraint notes the language version that a comment sets, if it is a //go:build line.
func (s *scanner) buildConstraint(comment []byte) {
	if s.file.Package != "" || !bytes.HasPrefix(comment, []byte("//go:build")) {
		return
	}
	if expr, err := constraint.Parse(string(comment)); err == nil {
		s.file.GoVersion = constraint.GoVersion(expr)
	}
}

// linkname notes a comment that starts a line, if it is //go:linkname.
func (s *scanner) linkname(comment []byte) {
	rest, ok := bytes.CutPrefix(comment, []byte("//go:linkname "))
	if !ok {
		return
	}
	if args := strings.Fields(string(rest)); len(args) == 2 {
		if s.file.Linknames == nil {
			s.file.Linknames = map[string]string{}
		}
		s.file.Linknames[args[0]] = args[1]
	}
}

// lineDirective obeys a comment with the given text, if it is a line directive.
// The line that it numbers lies ahead lines after the comment's end: 1 for //line, and 0 for /*line*/.
func (s *scanner) lineDirective(text []byte, comment span, ahead int) {
	rest, ok := bytes.CutPrefix(text, []byte("line "))
	if !ok {
		return
	}
	// The forms are file:line and file:line:column.
	name, line := strings.TrimSpace(string(rest)), 0
	for range 2 {
		colon := strings.LastIndexByte(name, ':')
		n, err := strconv.ParseUint(name[colon+1:], 10, 31)
		if colon < 0 || err != nil {
			break
		}
		name, line = name[:colon], int(n)
	}
	if line > 0 {
		s.lineAt(comment.end)
		s.line = line - ahead
		s.file.directives = append(s.file.directives, comment)
		if !slices.Contains(s.file.Files, name) {
			s.file.Files = append(s.file.Files, name)
		}
	}
}
