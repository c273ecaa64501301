package outline

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
)

// This file makes a small file of some of the parts of a large one.

// A Choice is a part that is chosen for an excerpt, and says how much of it is wanted.
type Choice struct {
	*Part

	// Whole asks for a function's body, and for the function literals in a variable.
	// Otherwise composite literals lose their elements, which types do not depend on.
	Whole bool
}

// pieces returns the stretches of text that an excerpt has of a part.
func (s *Split) pieces(c Choice) []span {
	keepsLiterals := c.Whole && c.literals
	switch {
	case c.Whole && c.body != span{}:
		return []span{{c.text.start, c.body.end}}
	case c.repeated != span{}:
		return []span{c.text, c.repeated}
	case c.Kind != Variable || keepsLiterals:
		return []span{c.text}
	}
	counted := bytes.Contains(s.src[c.text.start:c.text.end], []byte("[...]"))
	var pieces []span
	from := c.text.start
	for _, hole := range elements(s.src[:c.text.end], from, counted) {
		pieces = append(pieces, span{from, hole.start})
		from = hole.end
	}
	return append(pieces, span{from, c.text.end})
}

// elements returns the insides of the outermost braces from pos on, other
// than those of types. If counted is set, the text has an array such as [...]T{{1}, {2}},
// whose length needs its elements. It then returns the insides of the elements' braces.
func elements(src []byte, pos int, counted bool) []span {
	var cuts []span
	for s := (&scanner{src: src, pos: pos}); s.seekBrace(); {
		switch start := s.pos; {
		case !s.skipBraces():
		case counted:
			cuts = append(cuts, elements(src[:s.pos-1], start+1, false)...)
		default:
			cuts = append(cuts, span{start + 1, s.pos - 1})
		}
	}
	return cuts
}

// A Mention is an identifier or a keyword in the text of a part.
type Mention struct {
	Name []byte

	// Selected says that it follows a dot. Qualifier is the word before that dot, if there is one.
	Selected  bool
	Qualifier []byte

	// Called says that a parenthesis follows, as it does after a method in an interface.
	Called bool

	start int
}

// Mentions yields the words in what an excerpt has of a part.
func (s *Split) Mentions(c Choice) iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		for _, piece := range s.pieces(c) {
			for m := range mentions(&scanner{src: s.src[:piece.end], pos: piece.start}) {
				if !yield(m) {
					return
				}
			}
		}
	}
}

func mentions(s *scanner) iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		var m Mention // what is known of the next word from the tokens before it
		for s.skipSpace(); s.pos < len(s.src); s.skipSpace() {
			switch c := s.src[s.pos]; {
			case '0' <= c && c <= '9':
				s.skipNumber()
				m = Mention{}
			case isIdent(c):
				m.start = s.pos
				m.Name = s.word()
				m.Called = s.take('(')
				if !yield(m) {
					return
				}
				if !s.atEllipsis() && s.take('.') {
					m = Mention{Selected: true, Qualifier: m.Name}
				} else {
					m = Mention{}
				}
			case isQuote(c):
				s.skipLiteral()
				m = Mention{}
			case s.atEllipsis():
				s.pos += len("...")
				m = Mention{}
			default:
				s.pos++
				m = Mention{Selected: c == '.'}
			}
		}
	}
}

// KeepsLines reports whether every token keeps its line in an excerpt of the given
// parts. Lines matter only in bodies.
func KeepsLines(choices []Choice) bool {
	return slices.ContainsFunc(choices, func(c Choice) bool { return c.Whole })
}

// Excerpt returns a file that has only the given parts, in the order of the source. Of the
// comments between them it keeps only the line directives, and only if [KeepsLines] holds.
// A constant that repeats an earlier one's value, as after "a = iota", gets a copy of that value.
// The copy may span lines, so such constants come last.
func (s *Split) Excerpt(choices []Choice) []byte {
	choices = slices.SortedFunc(slices.Values(choices), func(a, b Choice) int { return cmp.Compare(a.text.start, b.text.start) })
	keepLines := KeepsLines(choices)
	out := []byte("package " + s.file.Package + ";")
	var last []byte
	copied, directives := 0, s.file.directives
	for _, c := range choices {
		if c.repeated != (span{}) {
			last = fmt.Appendf(last, "const %s %s;", s.textOf(c.Part, c.text), s.textOf(c.Part, c.repeated))
			continue
		}
		for i, piece := range s.pieces(c) {
			if keepLines {
				out, directives = appendBlank(out, s.src, span{copied, piece.start}, directives)
			}
			if i == 0 && c.Kind != Function {
				out = append(append(out, c.Kind...), ' ')
			}
			out = append(out, s.textOf(c.Part, piece)...)
			copied = piece.end
		}
		out = append(out, ';')
	}
	return append(out, last...)
}

// textOf returns a piece of a part. In a constant, iota is replaced by its value.
func (s *Split) textOf(part *Part, piece span) []byte {
	if part.Kind != Constant || slices.Contains(part.Names, "iota") {
		return s.src[piece.start:piece.end]
	}
	var text []byte
	for m := range mentions(&scanner{src: s.src[:piece.end], pos: piece.start}) {
		if string(m.Name) == "iota" && !m.Selected {
			text = strconv.AppendInt(append(text, s.src[piece.start:m.start]...), int64(part.iota), 10)
			piece.start = m.start + len(m.Name)
		}
	}
	return append(text, s.src[piece.start:piece.end]...)
}

// appendBlank appends the line breaks and the line directives of a stretch of src.
// It is given the directives that were not yet passed, and returns those that are left.
func appendBlank(out, src []byte, gap span, directives []span) ([]byte, []span) {
	breaks := func(text []byte) {
		for range bytes.Count(text, []byte{'\n'}) {
			out = append(out, '\n')
		}
	}
	for ; len(directives) > 0 && directives[0].start < gap.end; directives = directives[1:] {
		d := directives[0]
		if d.start < gap.start {
			continue
		}
		breaks(src[gap.start:d.start])
		// A //line comment counts only at the start of a line, and the package clause is on the first.
		if src[d.start+1] == '/' && out[len(out)-1] != '\n' {
			out = append(out, '\n')
		}
		out = append(out, src[d.start:d.end]...)
		gap.start = d.end
	}
	breaks(src[gap.start:gap.end])
	return out, directives
}
