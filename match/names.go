package match

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// spell returns the link name of f with the given type arguments.
func spell(f *ssacfg.Func, args []string) string {
	if !f.Generic {
		return f.Name
	}
	return linkname.Instantiate(f.Name, args, f.MethodTypeParams)
}

// name returns today's link name for a recorded frame of n that is now in f.
func (m *placer) name(frame Frame, n *node, f *ssacfg.Func, args []string) string {
	recorded := frame.Func.Name
	switch {
	case f.NumberUnsure && n.parent != nil && !m.copied(recorded, n):
		was := f.Name // Without old code, nothing shows that closures have come or gone.
		if n.old.Parent != nil {
			was = n.old.Name
		}
		return linkname.Instantiate(f.Outermost().Name+compiler.ShiftClosure(recorded, was, f.Name), args, f.MethodTypeParams)
	case recorded == f.Symbol, recorded == f.Name && slices.Equal(args, frame.TypeArgs):
		return frame.Name
	case f.Parent != nil && n.parent != nil && m.CopiesRenamed && m.copied(recorded, n):
		return m.copyName(frame, n, f, args)
	case f.Parent != nil && n.parent != nil && !m.CopiesRenamed && f.Scheme == ssacfg.SourceScheme && !m.copied(recorded, n):
		return linkname.Instantiate(compiler.SpellLike(recorded, f.Name), args, f.MethodTypeParams)
	}
	return spell(f, args)
}

// nameUnsure reports whether a recorded closure that has become f may get another name
// from the compiler than the one that we derive from source.
func (m *placer) nameUnsure(frame Frame, n *node, f *ssacfg.Func) bool {
	if n.parent == nil || n.settled || f.Scheme != ssacfg.SourceScheme {
		return false
	}
	if m.CopiesRenamed && m.copied(frame.Func.Name, n) {
		return f != n.old // Any edit to the function that it was copied into may renumber a copy.
	}
	return f.NumberUnsure && !unchanged(n.old.Outermost(), f.Outermost())
}

// copied reports whether a closure was recorded under the name of a copy.
func (m *matcher) copied(recorded string, n *node) bool {
	inLoop := false
	for outer := n.old.Parent; outer != nil && n.old.Scheme == ssacfg.SourceScheme; outer = outer.Parent {
		inLoop = inLoop || compiler.IsLoopBody(outer.Name)
	}
	if inLoop && m.CopiesRenamed && compiler.SkipsLiterals(recorded, n.old.Name) {
		return true
	}
	return compiler.IsClosureCopy(linkname.Local(recorded), linkname.Local(n.outermost().old.Name))
}

// copyName names a closure that inlining copies into another function. The
// source cannot tell what the compiler will inline, so it assumes that the
// same functions are, and only follows their renames.
func (m *placer) copyName(frame Frame, n *node, f *ssacfg.Func, args []string) string {
	name := linkname.Parse(frame.Name)
	last := len(name.Parts) - 1
	var host *node
	hostParts := 0
	for k := 1; k <= min(2, last) && host == nil; k++ {
		host, hostParts = m.byName[linkname.Name{Package: name.Package, Parts: name.Parts[:k]}.Key()], k
	}
	was, is := linkname.Parse(n.outermost().old.Name).Parts, linkname.Parse(f.Outermost().Name).Parts
	for k := range name.Parts {
		if p := &name.Parts[k]; p.TypeArgs != nil {
			p.TypeArgs = m.renameShapes(p.TypeArgs, false)
		}
	}
	for k := last - len(was); k >= hostParts; k-- {
		if slices.EqualFunc(name.Parts[k:k+len(was)], was, func(a, b linkname.Part) bool { return a.Ident == b.Ident }) {
			if f.Generic {
				is[0].TypeArgs = args
			}
			is[len(is)-1].Suffix = name.Parts[k+len(was)-1].Suffix
			name.Parts = slices.Replace(name.Parts, k, k+len(was), is...)
			break
		}
	}
	if host == nil || host.Func == nil || host.Func.Parent != nil {
		if to, ok := m.movedPackage(name.Package); ok {
			name.Package = to
		}
		return knownCopy(name, f)
	}
	// A copy is numbered after its host's own literals.
	if last := &name.Parts[len(name.Parts)-1]; host.old.Scheme == ssacfg.SourceScheme && !host.old.Partial && host.Func.Lines != nil {
		if k, err := strconv.Atoi(strings.TrimPrefix(last.Ident, "func")); err == nil && strings.HasPrefix(last.Ident, "func") {
			last.Ident = "func" + strconv.Itoa(max(1, k+literals(host.Func)-literals(host.old)))
		}
	}
	renamed := linkname.Parse(host.Func.Name)
	renamed.Parts[0].TypeArgs = name.Parts[0].TypeArgs
	renamed.Parts[len(renamed.Parts)-1].Suffix = name.Parts[hostParts-1].Suffix
	renamed.Parts = append(renamed.Parts, name.Parts[hostParts:]...)
	return knownCopy(renamed, f)
}

// literals counts the closures of f that are not loop bodies.
func literals(f *ssacfg.Func) (n int) {
	for _, c := range f.Closures {
		if strings.HasPrefix(c.Name[len(f.Name):], ".") {
			n++
		}
	}
	return n
}

// knownCopy returns the name for a copy of the closure f. Only an executable lists the copies.
// If the guess is not in that list, the copy that shares the longest prefix with it is taken,
// or f's own name if none shares more than the package.
func knownCopy(guess linkname.Name, f *ssacfg.Func) string {
	key := guess.Key()
	if f.Scheme == ssacfg.SourceScheme || f.Scheme == "" || slices.Contains(f.Copies, key) {
		return guess.String()
	}
	best, most := f.Name, len(linkname.Escape(guess.Package))+1
	for _, name := range f.Copies {
		n := 0
		for n < len(name) && n < len(key) && name[n] == key[n] {
			n++
		}
		if n > most {
			best, most = name, n
		}
	}
	return best
}
