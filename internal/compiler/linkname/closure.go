package linkname

import "strings"

// IsClosure reports whether n names a function literal, the body of a loop
// over an iterator, or a wrapper that the compiler made for go or defer.
func (n Name) IsClosure() bool {
	last := len(n.Parts) - 1
	if n.Package == "" {
		return false
	}
	isLoopBody := strings.HasPrefix(n.Parts[last].Suffix, "-range")
	return isLoopBody || (last > 0 && n.numbered(last))
}

// numbered reports whether part i is a name that the compiler gave a closure.
func (n Name) numbered(i int) bool {
	ident := n.Parts[i].Ident
	word := strings.TrimRight(ident, "0123456789")
	if word == ident {
		return false
	}
	if word == "" { // "init.0" is a declared function, "init.func1.1" a closure
		return i > 1 || n.Parts[0].Ident != "init"
	}
	return word == "func" || word == "gowrap" || word == "deferwrap"
}

// inNumberedInit reports whether n starts with the name of a declared init function, such as "init.0".
func (n Name) inNumberedInit() bool {
	return len(n.Parts) > 1 && n.Parts[0].Ident == "init" && n.Parts[1].Ident != "" && strings.Trim(n.Parts[1].Ident, "0123456789") == ""
}

// Enclosing returns the local names, such as "F" or "(*T).M", of the declared
// functions that may hold the closure n, likeliest first. There are several
// because a closure copied by inlining is named after every function that it
// passed through, outermost first, and the package is that of the outermost.
// A closure in the initializer of a package variable is held by "init".
func (n Name) Enclosing() []string {
	var names []string
	for i := len(n.Parts) - 1; i >= 0; i-- {
		p := n.Parts[i]
		isClosure := i > 0 && n.numbered(i)
		switch {
		case isClosure || p.Pointer || p.Ident == "":
		case n.inNumberedInit() && i <= 1:
			return append(names, "init."+n.Parts[1].Ident)
		case i == 0 && p.Ident == "glob": // Go 1.20's name for init
			names = append(names, "init")
		case i > 0 && n.Parts[i-1].Pointer:
			names = append(names, "(*"+n.Parts[i-1].Ident+")."+p.Ident)
		case i > 0 && (i == 1 || !n.numbered(i-1)):
			names = append(names, n.Parts[i-1].Ident+"."+p.Ident, p.Ident)
		default:
			names = append(names, p.Ident)
		}
	}
	return names
}

// EnclosingIn returns each name of [Name.Enclosing] as a link name in each of the given packages.
func (n Name) EnclosingIn(packages ...string) []string {
	var names []string
	for _, local := range n.Enclosing() {
		for _, pkg := range packages {
			names = append(names, Escape(pkg)+"."+local)
		}
	}
	return names
}
