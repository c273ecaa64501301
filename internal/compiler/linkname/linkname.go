// Package linkname parses and prints the names that Go functions have in
// profiles and executables, such as "x/yaml%2ev3.(*T[go.shape.int]).M.func1".
//
// A [Name] only says how a name is spelled. "p.a.b.func1" may be a closure in
// method b of type a, or b's closure as copied into function a by inlining;
// only a program's declarations can tell.
package linkname

import (
	"net/url"
	"slices"
	"strings"
)

// A Name is a link name split at the dots that are not inside brackets.
type Name struct {
	Package string // the import path, unescaped; "main" for a command; empty if there is none
	Parts   []Part
}

// A Part is a function, receiver, method or closure within a name.
type Part struct {
	Ident    string   // such as "F", "T", "func1" or "2"
	Pointer  bool     // a receiver spelled (*T)
	TypeArgs []string // nil if there are no brackets
	Suffix   string   // such as "-range1" or "-fm"
}

// Elided is the sole type argument of a name whose shapes were left out.
const Elided = "..."

// Parse splits a link name. It accepts any string, and String gives it back:
// what is not a Go name becomes a single Part with no package.
func Parse(s string) Name {
	prefix, rest := split(s)
	n := Name{Package: unescape(prefix)}
	for _, text := range splitOutside(rest, '.') {
		n.Parts = append(n.Parts, parsePart(text))
	}
	if n.Package == "" || n.String() != s {
		return Name{Parts: []Part{{Ident: s}}}
	}
	return n
}

// Within reports whether an import path is root, or lies below it.
func Within(importPath, root string) bool { return strings.HasPrefix(importPath+"/", root+"/") }

// BarredPrefix comes before the name of a function that a profile must not
// inline, so that the compiler does not find it. The convention is datadog-pgo's.
const BarredPrefix = "DO NOT INLINE: "

// Unbarred returns a profile's name for a function as the program has it.
func Unbarred(s string) string { return strings.TrimPrefix(s, BarredPrefix) }

// split cuts s into its escaped package path and the rest.
func split(s string) (prefix, rest string) {
	head, _, _ := strings.Cut(s, "(")
	head, _, _ = strings.Cut(head, "[")
	slash := strings.LastIndexByte(head, '/') + 1
	dot := strings.IndexByte(head[slash:], '.')
	if dot < 0 || strings.Contains(head[:slash+dot], ":") || strings.Contains(head[:slash+dot], " ") {
		return "", s
	}
	return s[:slash+dot], s[slash+dot+1:]
}

func parsePart(s string) (p Part) {
	if strings.HasPrefix(s, "(*") && strings.HasSuffix(s, ")") {
		p.Pointer, s = true, s[2:len(s)-1]
	}
	open, end := strings.IndexByte(s, '['), strings.LastIndexByte(s, ']')
	if open >= 0 && end > open {
		p.Ident, p.TypeArgs, p.Suffix = s[:open], splitOutside(s[open+1:end], ','), s[end+1:]
	} else if dash := strings.IndexByte(s, '-'); dash >= 0 {
		p.Ident, p.Suffix = s[:dash], s[dash:]
	} else {
		p.Ident = s
	}
	return p
}

// splitOutside splits s at each sep that is outside brackets and struct tags.
func splitOutside(s string, sep byte) []string {
	var parts []string
	depth, from, quoted := 0, 0, false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '(' || c == '{':
			depth++
		case c == ']' || c == ')' || c == '}':
			depth--
		case c == sep && depth == 0:
			parts, from = append(parts, s[from:i]), i+1
		}
	}
	return append(parts, s[from:])
}

// String returns the link name.
func (n Name) String() string { return n.print(true) }

// Key returns the link name without type arguments.
func (n Name) Key() string { return n.print(false) }

func (n Name) print(typeArgs bool) string {
	var b strings.Builder
	b.WriteString(Escape(n.Package))
	for i, p := range n.Parts {
		if i > 0 || n.Package != "" {
			b.WriteByte('.')
		}
		if p.Pointer {
			b.WriteString("(*")
		}
		b.WriteString(p.Ident)
		if typeArgs && p.TypeArgs != nil {
			b.WriteByte('[')
			b.WriteString(strings.Join(p.TypeArgs, ","))
			b.WriteByte(']')
		}
		b.WriteString(p.Suffix)
		if p.Pointer {
			b.WriteByte(')')
		}
	}
	return b.String()
}

// Key returns a link name without its type arguments.
func Key(s string) string {
	if !strings.Contains(s, "[") {
		return s
	}
	return Parse(s).Key()
}

// TypeArgs returns the type arguments that apply to the function's body, or nil
// if there are none. A method has its receiver's and then its own. A closure has
// the last ones in its name, since the others may be those of functions that it was
// copied into; see [Name.AllTypeArgs].
func (n Name) TypeArgs() []string {
	for i, p := range slices.Backward(n.Parts) {
		switch {
		case p.TypeArgs == nil:
		case i == 1 && (n.Parts[0].Pointer || !n.IsClosure()):
			return n.AllTypeArgs()
		default:
			return p.TypeArgs
		}
	}
	return nil
}

// AllTypeArgs is like TypeArgs for a name that is known not to be that of a copy.
func (n Name) AllTypeArgs() []string {
	var all []string
	for _, p := range n.Parts {
		all = append(all, p.TypeArgs...)
	}
	return all
}

// Instantiate spells the function with the given key and type arguments. The last
// ofMethod of them are a method's own. The others go on the first part of the name,
// which is the function or its receiver.
func Instantiate(key string, typeArgs []string, ofMethod int) string {
	if len(typeArgs) == 0 {
		return key
	}
	n := Parse(key)
	first := len(typeArgs)
	if ofMethod > 0 && len(n.Parts) > 1 {
		first = max(0, first-ofMethod)
		n.Parts[1].TypeArgs = typeArgs[first:]
	}
	if first > 0 {
		n.Parts[0].TypeArgs = typeArgs[:first]
	}
	return n.String()
}

// Package returns the import path in a link name, or "" if it has none.
func Package(s string) string {
	prefix, _ := split(s)
	return unescape(prefix)
}

// Local returns a link name without its package.
func Local(s string) string {
	_, rest := split(s)
	return rest
}

// Bare returns the last part of a key: the name of the function or method.
func Bare(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

// HasDomain reports whether an import path starts with a domain name, as none in
// the standard library does.
func HasDomain(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return strings.Contains(first, ".")
}

// Escape spells an import path as link names do; see PathToPrefix in the
// toolchain's cmd/internal/objabi.
func Escape(path string) string {
	const hex = "0123456789abcdef"
	slash := strings.LastIndexByte(path, '/')
	var b []byte
	for i := range len(path) {
		c := path[i]
		dotInLastElement := c == '.' && i > slash
		switch {
		case c <= ' ' || dotInLastElement || c == '%' || c == '"' || c >= 0x7f:
			if b == nil {
				b = []byte(path[:i])
			}
			b = append(b, '%', hex[c>>4], hex[c&0xf])
		case b != nil:
			b = append(b, c)
		}
	}
	if b == nil {
		return path
	}
	return string(b)
}

func unescape(prefix string) string {
	if path, err := url.PathUnescape(prefix); err == nil {
		return path
	}
	return prefix
}
