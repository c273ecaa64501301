package oldcode

import (
	"cmp"
	"path"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// This file finds sampled functions in source. That takes some work for a
// closure, whose name may be that of a copy in another function and package.

// indexSamples fills in the tables by which functions are located.
func (s *Side) indexSamples() {
	s.packages, s.declared = map[string]string{}, map[string]*match.Sampled{}
	s.byFile, s.closures = map[string][]*match.Sampled{}, map[*ssacfg.Func]*closureIndex{}
	for _, f := range s.Samples.Funcs {
		name := linkname.Parse(f.Name)
		if name.IsClosure() {
			continue
		}
		s.declared[f.Name] = f
		s.byFile[f.File] = append(s.byFile[f.File], f)
		// With //go:linkname a folder has names of several packages. Its own is usually named after it.
		if dir := path.Dir(f.File); s.packages[dir] == "" || path.Base(dir) == path.Base(name.Package) {
			s.packages[dir] = name.Package
		}
	}
}

// homes returns the packages whose source may hold a function, likeliest first:
// that of its folder, that in its name, and every suffix of its folder's path.
func (s *Side) homes(f *match.Sampled) []string {
	dir := path.Dir(f.File)
	unversioned, _ := recording.CutVersion(dir)
	homes := append([]string{s.packages[dir], linkname.Package(f.Name)}, suffixes(unversioned)...)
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
func (s *Side) holder(closure *match.Sampled) string {
	names := linkname.Parse(closure.Name).EnclosingIn(s.homes(closure)...)
	for _, name := range names {
		if outer := s.declared[name]; outer != nil && outer.File == closure.File {
			return name
		}
		if now := s.code.Program().Func(name); now != nil && (linkname.Local(name) == "init" || path.Base(now.File) == path.Base(closure.File)) {
			return name
		}
	}
	return cmp.Or(names...)
}

// declaration returns the declared function in tree that f is or lies in, or nil.
func (s *Side) declaration(tree *source.Tree, f *match.Sampled) *ssacfg.Func {
	name := linkname.Parse(f.Name)
	if name.IsClosure() {
		return s.enclosing(tree, f, name)
	}
	if p := tree.Package(name.Package); p != nil {
		if decl := p.Func(linkname.Local(f.Name)); decl != nil && !decl.External {
			return decl
		}
	}
	// It may be declared under another name, and linked to this one.
	if now := s.code.Program().Func(f.Name); now != nil && now.Symbol == f.Name && !now.External {
		if p := tree.Package(linkname.Package(now.Name)); p != nil {
			return p.Func(linkname.Local(now.Name))
		}
	}
	return nil
}

// enclosing returns the declared function in tree that holds a closure, or nil.
// Of those that the closure's name allows, one around its start line is best.
func (s *Side) enclosing(tree *source.Tree, closure *match.Sampled, name linkname.Name) *ssacfg.Func {
	var byName *ssacfg.Func
	for _, pkg := range s.homes(closure) {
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
	return cmp.Or(s.inlinedHolder(tree, closure, byName), byName)
}

// inlinedHolder returns the sampled function whose lines include a closure's start line, or nil.
// A closure in an inlined loop body is named only after the function that it was inlined into,
// here called host. Lines are trusted only if both functions start where they were recorded.
func (s *Side) inlinedHolder(tree *source.Tree, closure *match.Sampled, host *ssacfg.Func) *ssacfg.Func {
	if host == nil || host.Start == 0 || s.declared[host.Name] == nil || s.declared[host.Name].Start != host.Start {
		return nil
	}
	var nearest *match.Sampled
	for _, f := range s.byFile[closure.File] {
		if f.Start <= closure.Start && (nearest == nil || f.Start > nearest.Start) {
			nearest = f
		}
	}
	if nearest == nil {
		return nil
	}
	if decl := s.declaration(tree, nearest); decl != nil && decl.Start == nearest.Start && closure.Start <= decl.Start+decl.Span {
		return decl
	}
	return nil
}

// within returns the function or closure of a modelled declaration that f is, if
// that fits the samples, and otherwise nil.
func (s *Side) within(decl *ssacfg.Func, f *match.Sampled) *ssacfg.Func {
	if !linkname.Parse(f.Name).IsClosure() {
		if s.fits(f, decl) {
			return decl
		}
		return nil
	}
	var best *ssacfg.Func
	bestRank := 0
	for _, c := range s.candidates(f, decl) {
		rank := s.rank(f, c, decl)
		if rank == 0 || (s.onlyNameTells(f) && linkname.Local(c.Name) != linkname.Local(f.Name)) {
			continue
		}
		// Without start lines, the innermost closure that holds the sampled lines is meant.
		innermost := rank == bestRank && f.Start == 0 && c.Span < best.Span
		if (rank > bestRank || innermost) && s.fits(f, c) {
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
func (s *Side) candidates(closure *match.Sampled, decl *ssacfg.Func) []*ssacfg.Func {
	index := s.closures[decl]
	if index == nil {
		index = &closureIndex{all: slices.Collect(decl.All())[1:], byStart: map[int][]*ssacfg.Func{}, byName: map[string][]*ssacfg.Func{}}
		for _, c := range index.all {
			name := linkname.Local(c.Name)
			index.byStart[c.Start] = append(index.byStart[c.Start], c)
			index.byName[name] = append(index.byName[name], c)
		}
		s.closures[decl] = index
	}
	if closure.Start == 0 {
		return index.all
	}
	start, _ := s.expectedStart(closure, decl)
	return slices.Concat(index.byStart[start], index.byName[linkname.Local(closure.Name)])
}

// expectedStart returns the line at which a sampled closure starts in decl, and
// whether that allows for how far decl has moved.
func (s *Side) expectedStart(closure *match.Sampled, decl *ssacfg.Func) (line int, anchored bool) {
	outer := s.declared[decl.Name]
	if outer == nil || outer.Start == 0 || closure.Start == 0 || decl.Start == 0 {
		return closure.Start, false
	}
	return closure.Start + decl.Start - outer.Start, true
}

// rank says how likely a sampled closure is to be the closure c of decl, with 0
// for not at all. A closure is known by its position, which moves with the
// function around it. Its number breaks ties, and helps where that function was
// not sampled, so that it is unknown how far it has moved.
func (s *Side) rank(closure *match.Sampled, c, decl *ssacfg.Func) int {
	const byNumber, byPosition = 1, 2
	start, anchored := s.expectedStart(closure, decl)
	sameNumber := !c.NumberUnsure && linkname.Local(c.Name) == linkname.Local(closure.Name)
	switch {
	case c.Start == start && sameNumber:
		return byPosition + byNumber
	case closure.Start == 0: // Without a start line, any closure that holds the sampled lines will do.
		return byNumber
	case c.Start == start:
		return byPosition
	case sameNumber && !anchored && len(closure.Calls) > 0:
		return byNumber
	}
	return 0
}

// linesPerStray lets one sampled line in four lie outside its function. The
// compiler now and then charges an instruction to the line of an inlined callee.
const linesPerStray = 4

// fits reports whether old can be the profiled version of f.
func (s *Side) fits(f *match.Sampled, old *ssacfg.Func) bool {
	if s.Samples.LacksInlineFrames {
		return fitsDespiteStrays(f, old)
	}
	if f.Start != 0 {
		return f.Fits(old)
	}
	// The profile has no start line, so the sampled lines must lie within old.
	strays := 0
	for _, line := range s.Samples.Lines[f] {
		outside := line < old.Start || line > old.Start+old.Span
		if line != 0 && outside && old.Line(line-old.Start) == nil {
			strays++
		}
	}
	rebased := *f
	rebased.Calls = slices.Clone(f.Calls)
	restoreStart(&rebased, old.Start)
	return rebased.Fits(old) && strays*linesPerStray <= len(s.Samples.Lines[f])
}
