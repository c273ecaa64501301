package outline

import (
	"bytes"
	"cmp"
	"slices"
)

// Strip returns the text that f outlines without the bodies of the functions
// that keep rejects, and without the elements of package-level composite
// literals, which types do not depend on. Variables that mention func stay
// whole if keepLiterals is set. What is broken goes too. Every remaining token keeps its line.
func (f *File) Strip(src []byte, keep func(i int) bool, keepLiterals bool) []byte {
	return f.strip(src, keep, keepLiterals, true)
}

// Declarations is Strip for a file of which nothing is kept, and whose lines
// do not matter. It leaves out the blank lines that would stand for the cuts.
func (f *File) Declarations(src []byte) []byte {
	return f.strip(src, func(int) bool { return false }, false, false)
}

func (f *File) strip(src []byte, keep func(i int) bool, keepLiterals, keepLines bool) []byte {
	cuts := slices.Clone(f.broken)
	for i := range f.Funcs {
		if fn := &f.Funcs[i]; fn.Size() > 0 && (fn.broken || !keep(i)) {
			cuts = append(cuts, fn.body)
		}
	}
	for _, v := range f.vars {
		if text := src[v.start:v.end]; !keepLiterals || !mentionsFunc(text) {
			cuts = append(cuts, elements(src[:v.end], v.start, bytes.Contains(text, []byte("[...]")))...)
		}
	}
	slices.SortFunc(cuts, func(a, b span) int { return cmp.Compare(a.start, b.start) })

	var out []byte
	blank := func(text []byte) { out = append(out, bytes.Repeat([]byte{'\n'}, bytes.Count(text, []byte{'\n'}))...) }
	from, directives := 0, f.directives
	for _, cut := range cuts {
		out = append(out, src[from:cut.start]...)
		if from = cut.end; !keepLines {
			continue
		}
		for ; len(directives) > 0 && directives[0].start < cut.end; directives = directives[1:] {
			if d := directives[0]; d.start >= cut.start {
				blank(src[cut.start:d.start])
				out, cut.start = append(out, src[d.start:d.end]...), d.end
			}
		}
		blank(src[cut.start:cut.end])
	}
	return append(out, src[from:]...)
}

// elements returns the insides of the outermost braces from pos on, other
// than those of types. If counted is set, an array's length may depend on its
// elements, so it returns the insides of the elements' braces.
func elements(src []byte, pos int, counted bool) []span {
	var cuts []span
	s := &scanner{src: src, pos: pos}
	word := ""
	for s.skipSpace(); s.pos < len(src); s.skipSpace() {
		c, start, before := src[s.pos], s.pos, word
		word = ""
		switch {
		case isIdent(c):
			word = s.ident()
		case c == '"' || c == '\'' || c == '`':
			s.skipLiteral()
		case c != '{':
			s.pos++
		case !s.skipBraces() || opensType(before):
		case counted:
			cuts = append(cuts, elements(src[:s.pos-1], start+1, false)...)
		default:
			cuts = append(cuts, span{start + 1, s.pos - 1})
		}
	}
	return cuts
}
