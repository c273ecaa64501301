package oldside

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// takeTree gives old code from a source tree to the open functions that it
// fits. It returns the weight of those that it has, and of those among them
// that do not fit.
func (f *finder) takeTree(tree *source.Tree, from func(*source.Package) Source) (tried, misfit int64) {
	isToday := tree == f.Today.Tree
	open := f.open()
	decls := map[*match.Sampled]*ssacfg.Func{}
	var batch []*ssacfg.Func
	changed := map[*source.Package]bool{}
	for _, s := range open {
		decl := f.declaration(tree, s)
		if decl == nil {
			continue
		}
		decls[s], batch = decl, append(batch, decl)
		if now := f.Today.Program().Func(decl.Name); now != decl {
			p, _ := f.Today.Loader.Origin(decl)
			changed[p] = true
			if now != nil {
				batch = append(batch, now)
			}
		}
	}
	// Each batch checks its packages anew, so this one takes what the matcher will ask for.
	batch = append(batch, f.differences(changed)...)
	f.Today.Model(f.ctx, batch)

	for _, s := range open {
		var p *source.Package
		if decl := decls[s]; decl != nil {
			p, _ = f.Today.Loader.Origin(decl)
		} else {
			p = tree.Package(linkname.Package(s.Name))
		}
		if !isToday && (p == nil || !tree.Owns(p)) {
			// A stand-in from today's has its turn later. A tree that lacks the project's own code is another one.
			if f.ownCode(s) {
				tried, misfit = tried+f.rec.Weight[s], misfit+f.rec.Weight[s]
			}
			continue
		}
		tried += f.rec.Weight[s]
		if old := f.within(decls[s], s); old != nil {
			f.take(s, old, from(p))
		} else {
			misfit += f.rec.Weight[s]
		}
	}
	return tried, misfit
}

// ownCode reports whether s is from the main module, going by today's path for that.
func (f *finder) ownCode(s *match.Sampled) bool {
	link := linkname.Package(s.Name)
	return s.Mode == match.Expected && (link == "main" || strings.HasPrefix(link+"/", f.Today.Tree.Main.Module.Path+"/")) && !strings.Contains(s.File, "@")
}

// maxDifference is how many lines of added and removed functions are modelled
// ahead of need in one package.
const maxDifference = 20_000

// differences notes the functions of the old packages that are gone, and
// returns those and the ones that are new.
func (f *finder) differences(changed map[*source.Package]bool) (funcs []*ssacfg.Func) {
	if len(changed) == 0 {
		return nil
	}
	locals := map[string]bool{}
	for _, p := range f.Today.Tree.Packages() {
		if !p.Std {
			for _, fn := range p.Funcs {
				locals[linkname.Local(fn.Name)] = true
			}
		}
	}
	for _, old := range slices.SortedFunc(maps.Keys(changed), source.ByPath) {
		now := f.Today.Tree.Package(old.Link())
		var differing []*ssacfg.Func
		for _, fn := range old.Funcs {
			if local := linkname.Local(fn.Name); (now == nil || now.Func(local) == nil) && local != "init" {
				f.Removed = append(f.Removed, fn)
				if now != nil || !locals[local] { // in a package that moved, the name will do
					differing = append(differing, fn)
				}
			}
		}
		if now != nil {
			for _, fn := range now.Funcs {
				if old.Func(linkname.Local(fn.Name)) == nil {
					differing = append(differing, fn)
				}
			}
		}
		lines := 0
		for _, fn := range differing {
			lines += fn.Span
		}
		if lines <= maxDifference {
			funcs = append(funcs, differing...)
		}
	}
	return funcs
}

// declaration returns the declared function in tree that s is or lies in, or nil.
func (f *finder) declaration(tree *source.Tree, s *match.Sampled) *ssacfg.Func {
	name := linkname.Parse(s.Name)
	if !name.IsClosure() {
		if p := tree.Package(name.Package); p != nil {
			if decl := p.Func(linkname.Local(s.Name)); decl != nil && !decl.External {
				return decl
			}
		}
		// It may be declared under another name, and linked to this one.
		if now := f.Today.Program().Func(s.Name); now != nil && now.Symbol == s.Name && !now.External {
			if p := tree.Package(linkname.Package(now.Name)); p != nil {
				return p.Func(linkname.Local(now.Name))
			}
		}
		return nil
	}
	var byName *ssacfg.Func
	for _, link := range f.homes(s) {
		p := tree.Package(link)
		if p == nil || s.File != "" && !p.Compiles(path.Base(s.File)) {
			continue
		}
		for _, local := range name.Enclosing() {
			decl := p.Func(local)
			if decl == nil || decl.External {
				continue
			}
			if decl.Start <= s.Start && s.Start <= decl.Start+decl.Span {
				return decl
			}
			if byName == nil {
				byName = decl
			}
		}
	}
	return byName
}

// within returns the function or closure of decl that s is, if it fits the samples.
func (f *finder) within(decl *ssacfg.Func, s *match.Sampled) *ssacfg.Func {
	if decl == nil {
		return nil
	}
	if !linkname.Parse(s.Name).IsClosure() {
		if f.fits(s, decl) {
			return decl
		}
		return nil
	}
	// A closure is known by its position, which moves with its function. Its
	// number only breaks ties, or helps where the function's position is unknown.
	start, placed := s.Start, false
	if outer := f.named[decl.Name]; outer != nil && outer.Start != 0 && s.Start != 0 && decl.Start != 0 {
		start, placed = s.Start-outer.Start+decl.Start, true
	}
	var best *ssacfg.Func
	bestRank := 0
	for c := range decl.All() {
		rank := 0
		if c.Start == start || c.Start == s.Start && !placed {
			rank += 2
		}
		if linkname.Local(c.Name) == linkname.Local(s.Name) && (rank > 0 || s.Start == 0 || !placed && len(s.Calls) > 0) {
			rank++
		} else if s.Start == 0 {
			rank = 1 // lines are absolute, so they tell the position
		}
		if c != decl && rank >= max(1, bestRank) && (rank > bestRank || s.Start == 0 && c.Span < best.Span) && f.fits(s, c) {
			best, bestRank = c, rank
		}
	}
	return best
}

// fits reports whether fn can be the profiled version of s.
func (f *finder) fits(s *match.Sampled, fn *ssacfg.Func) bool {
	if s.Start != 0 {
		return s.Fits(fn)
	}
	moved := *s
	moved.Calls = slices.Clone(s.Calls)
	rebase(&moved, fn.Start)
	strays := 0
	for _, line := range f.rec.Lines[s] {
		if line != 0 && (line < fn.Start || line > fn.Start+fn.Span) && fn.Line(line-fn.Start) == nil {
			strays++
		}
	}
	return moved.Fits(fn) && strays*linesPerStray <= len(f.rec.Lines[s])
}

// linesPerStray bounds the sampled lines that may lie outside a function. The
// compiler now and then charges an instruction to the line of an inlined callee.
const linesPerStray = 4
