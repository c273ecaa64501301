package oldcode

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/oldcode/sampled"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A locator finds sampled functions in source. That takes some work for a
// closure, whose name may be that of a copy in another function and package.
type locator struct {
	code     *today.Code
	index    *sampled.Index
	packages map[string]string           // the package of each recorded folder
	declared map[string]*match.Sampled   // the sampled functions that are not closures, by name
	byFile   map[string][]*match.Sampled // the same, by their files
	closures map[*ssacfg.Func]*closureIndex
}

func newLocator(code *today.Code, index *sampled.Index) *locator {
	l := &locator{
		code: code, index: index, packages: map[string]string{}, declared: map[string]*match.Sampled{},
		byFile: map[string][]*match.Sampled{}, closures: map[*ssacfg.Func]*closureIndex{},
	}
	for _, f := range index.Funcs {
		name := linkname.Parse(f.Name)
		if name.IsClosure() {
			continue
		}
		l.declared[f.Name] = f
		l.byFile[f.File] = append(l.byFile[f.File], f)
		// With //go:linkname a folder has names of several packages. Its own is usually named after it.
		if dir := path.Dir(f.File); l.packages[dir] == "" || path.Base(dir) == path.Base(name.Package) {
			l.packages[dir] = name.Package
		}
	}
	return l
}

// homes returns the packages whose source may hold a function, likeliest first:
// that of its folder, that in its name, and every suffix of its folder's path.
func (l *locator) homes(f *match.Sampled) []string {
	dir := path.Dir(f.File)
	unversioned, _ := recording.CutVersion(dir)
	homes := append([]string{l.packages[dir], linkname.Package(f.Name)}, suffixes(unversioned)...)
	return slices.DeleteFunc(homes, func(pkg string) bool { return pkg == "" })
}

// suffixes returns a path, and what follows each slash in it.
func suffixes(name string) []string {
	all := []string{name}
	for i, c := range name {
		if c == '/' {
			all = append(all, name[i+1:])
		}
	}
	return all
}

// holder names the declared function that a closure lay in, from names alone.
func (l *locator) holder(closure *match.Sampled) string {
	locals := linkname.Parse(closure.Name).Enclosing()
	if len(locals) == 0 {
		return ""
	}
	homes := l.homes(closure)
	for _, local := range locals {
		for _, pkg := range homes {
			name := linkname.Escape(pkg) + "." + local
			if outer := l.declared[name]; outer != nil && outer.File == closure.File {
				return name
			}
			if now := l.code.Program().Func(name); now != nil && (local == "init" || path.Base(now.File) == path.Base(closure.File)) {
				return name
			}
		}
	}
	return linkname.Escape(homes[0]) + "." + locals[0]
}

// declaration returns the declared function in tree that f is or lies in, or nil.
func (l *locator) declaration(tree *source.Tree, f *match.Sampled) *ssacfg.Func {
	name := linkname.Parse(f.Name)
	if name.IsClosure() {
		return l.enclosing(tree, f, name)
	}
	if p := tree.Package(name.Package); p != nil {
		if decl := p.Func(linkname.Local(f.Name)); decl != nil && !decl.External {
			return decl
		}
	}
	// It may be declared under another name, and linked to this one.
	if now := l.code.Program().Func(f.Name); now != nil && now.Symbol == f.Name && !now.External {
		if p := tree.Package(linkname.Package(now.Name)); p != nil {
			return p.Func(linkname.Local(now.Name))
		}
	}
	return nil
}

// enclosing returns the declared function in tree that holds a closure, or nil.
// Of those that the closure's name allows, one around its start line is best.
func (l *locator) enclosing(tree *source.Tree, closure *match.Sampled, name linkname.Name) *ssacfg.Func {
	var byName *ssacfg.Func
	for _, pkg := range l.homes(closure) {
		p := tree.Package(pkg)
		if p == nil || (closure.File != "" && !p.Compiles(path.Base(closure.File))) {
			continue
		}
		for _, local := range name.Enclosing() {
			decl := p.Func(local)
			if decl == nil || decl.External {
				continue
			}
			if decl.Start <= closure.Start && closure.Start <= decl.Start+decl.Span {
				return decl
			}
			if byName == nil {
				byName = decl
			}
		}
	}
	return cmp.Or(l.inlinedHolder(tree, closure, byName), byName)
}

// inlinedHolder returns the sampled function around a closure's start line, if that and the
// function that the closure is named after, its host, are both where they were recorded.
// The name of a closure in an inlined loop body tells only the host.
func (l *locator) inlinedHolder(tree *source.Tree, closure *match.Sampled, host *ssacfg.Func) *ssacfg.Func {
	if host == nil || host.Start == 0 || l.declared[host.Name] == nil || l.declared[host.Name].Start != host.Start {
		return nil
	}
	var nearest *match.Sampled
	for _, f := range l.byFile[closure.File] {
		if f.Start <= closure.Start && (nearest == nil || f.Start > nearest.Start) {
			nearest = f
		}
	}
	if nearest == nil {
		return nil
	}
	if decl := l.declaration(tree, nearest); decl != nil && decl.Start == nearest.Start && closure.Start <= decl.Start+decl.Span {
		return decl
	}
	return nil
}

// within returns the function or closure of a modelled declaration that f is, if
// that fits the samples, and otherwise nil.
func (l *locator) within(decl *ssacfg.Func, f *match.Sampled) *ssacfg.Func {
	if !linkname.Parse(f.Name).IsClosure() {
		if l.fits(f, decl) {
			return decl
		}
		return nil
	}
	var best *ssacfg.Func
	bestRank := 0
	for _, c := range l.candidates(f, decl) {
		rank := l.rank(f, c, decl)
		if rank == 0 || (l.onlyNameTells(f) && linkname.Local(c.Name) != linkname.Local(f.Name)) {
			continue
		}
		// Without start lines, the innermost closure that holds the sampled lines is meant.
		innermost := rank == bestRank && f.Start == 0 && c.Span < best.Span
		if (rank > bestRank || innermost) && l.fits(f, c) {
			best, bestRank = c, rank
		}
	}
	return best
}

// A closureIndex holds the closures within a declared function, each before those that it encloses.
type closureIndex struct {
	all     []*ssacfg.Func
	byStart map[int][]*ssacfg.Func
	byName  map[string][]*ssacfg.Func // without the package
}

// candidates returns the closures of decl that a sampled closure may be.
func (l *locator) candidates(closure *match.Sampled, decl *ssacfg.Func) []*ssacfg.Func {
	index := l.closures[decl]
	if index == nil {
		index = &closureIndex{all: slices.Collect(decl.All())[1:], byStart: map[int][]*ssacfg.Func{}, byName: map[string][]*ssacfg.Func{}}
		for _, c := range index.all {
			name := linkname.Local(c.Name)
			index.byStart[c.Start] = append(index.byStart[c.Start], c)
			index.byName[name] = append(index.byName[name], c)
		}
		l.closures[decl] = index
	}
	if closure.Start == 0 {
		return index.all
	}
	start, _ := l.expectedStart(closure, decl)
	return slices.Concat(index.byStart[start], index.byName[linkname.Local(closure.Name)])
}

// expectedStart returns the line at which a sampled closure starts in decl, and
// whether that allows for how far decl has moved.
func (l *locator) expectedStart(closure *match.Sampled, decl *ssacfg.Func) (line int, anchored bool) {
	outer := l.declared[decl.Name]
	if outer == nil || outer.Start == 0 || closure.Start == 0 || decl.Start == 0 {
		return closure.Start, false
	}
	return closure.Start + decl.Start - outer.Start, true
}

// rank says how likely a sampled closure is to be the closure c of decl, with 0
// for not at all. A closure is known by its position, which moves with the
// function around it. Its number breaks ties, and helps where that function was
// not sampled, so that it is unknown how far it has moved.
func (l *locator) rank(closure *match.Sampled, c, decl *ssacfg.Func) int {
	const byNumber, byPosition = 1, 2
	start, anchored := l.expectedStart(closure, decl)
	sameNumber := !c.NumberUnsure && linkname.Local(c.Name) == linkname.Local(closure.Name)
	switch {
	case c.Start == start && sameNumber:
		return byPosition + byNumber
	case closure.Start == 0: // Its lines are absolute, so fitting them tells the position.
		return byNumber
	case c.Start == start:
		return byPosition
	case sameNumber && !anchored && len(closure.Calls) > 0:
		return byNumber
	}
	return 0
}

// linesPerStray bounds the sampled lines that may lie outside a function. The
// compiler now and then charges an instruction to the line of an inlined callee.
const linesPerStray = 4

// fits reports whether old can be the profiled version of f.
func (l *locator) fits(f *match.Sampled, old *ssacfg.Func) bool {
	if l.index.LacksInlineFrames {
		return fitsDespiteStrays(f, old)
	}
	if f.Start != 0 {
		return f.Fits(old)
	}
	// The profile has no start line, so the sampled lines must lie within old.
	strays := 0
	for _, line := range l.index.Lines[f] {
		outside := line < old.Start || line > old.Start+old.Span
		if line != 0 && outside && old.Line(line-old.Start) == nil {
			strays++
		}
	}
	rebased := *f
	rebased.Calls = slices.Clone(f.Calls)
	rebase(&rebased, old.Start)
	return rebased.Fits(old) && strays*linesPerStray <= len(l.index.Lines[f])
}

// fromModuleCache reports whether a function was recorded in a version of a dependency.
func fromModuleCache(f *match.Sampled) bool {
	_, version := recording.CutVersion(f.File)
	return version != ""
}

func isAssembly(f *match.Sampled) bool { return strings.HasSuffix(f.File, ".s") }
