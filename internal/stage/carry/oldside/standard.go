package oldside

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// takeStandard settles the functions of the toolchain whose text alone shows
// that their sampled calls are where they were. They are half of most profiles,
// and seldom change, so this saves most of the type-checking.
func (f *finder) takeStandard() {
	type found struct {
		s    *match.Sampled
		decl *ssacfg.Func
	}
	var all []found
	// Another release moves many functions, so if none has moved it is the same one.
	sameRelease := true
	for _, s := range f.open() {
		name := linkname.Parse(s.Name)
		if p := f.Today.Tree.Package(name.Package); p == nil || !p.Std || s.Mode != match.Expected {
			continue
		}
		decl := f.declaration(f.Today.Tree, s)
		if !name.IsClosure() {
			sameRelease = sameRelease && decl != nil && decl.Start == s.Start
		}
		if decl != nil && !decl.Generic && s.Start != 0 {
			all = append(all, found{s, decl})
		}
	}
	slices.SortStableFunc(all, func(a, b found) int { return cmp.Compare(a.decl.File, b.decl.File) })

	var bodies []*ssacfg.Func
	for _, it := range all {
		s, now := it.s, it.decl
		if linkname.Parse(s.Name).IsClosure() {
			if !sameRelease || !strings.HasPrefix(s.Name, now.Name) || s.Start < now.Start || s.Start > now.Start+now.Span {
				continue
			}
			now = &ssacfg.Func{Name: s.Name, File: now.File, Start: s.Start, Scheme: now.Scheme, Parent: now}
		}
		text := f.Today.Loader.Lines(it.decl)
		if text == nil || slices.ContainsFunc(s.Calls, func(c match.Call) bool {
			at := now.Start - it.decl.Start + c.Offset
			return at < 0 || at >= len(text) || !f.shows(text[at], s, c.Callee, sameRelease)
		}) {
			continue
		}
		s.Settled, f.Sources[s], bodies = now, Source{Kind: Unchanged}, append(bodies, it.decl)
	}
	if !f.Bodies {
		return
	}
	f.Today.Model(f.ctx, bodies)
	for _, it := range all {
		for fn := range it.decl.All() {
			if now := it.s.Settled; now != nil && fn.Name == now.Name && fn.Lines != nil {
				it.s.Old, it.s.Settled = fn, fn
			}
		}
	}
}

// shows reports whether a line of text bears out a sampled call.
func (f *finder) shows(line []byte, caller, callee *match.Sampled, sameRelease bool) bool {
	now := f.Today.Program().Func(callee.Name)
	switch {
	case now != nil && now.Generic: // its shapes come from the call site
		return false
	case sameRelease:
		return true
	case now != nil && calls(line, linkname.Bare(callee.Name)):
		return true
	}
	if token, ok := operation(callee.Name); ok {
		return now != nil && bytes.Contains(line, []byte(token))
	}
	return caller.Anywhere(callee) && len(bytes.TrimSpace(line)) > 0 && (now != nil || callee.Mode != match.Expected)
}

// operation returns what a line must hold for the compiler to call a runtime function there.
func operation(callee string) (token string, ok bool) {
	switch {
	case strings.HasPrefix(callee, "runtime.mapaccess"), strings.HasPrefix(callee, "runtime.mapassign"):
		return "[", true
	case strings.HasPrefix(callee, "runtime.growslice"):
		return "append(", true
	case strings.HasPrefix(callee, "runtime.makeslice"):
		return "make(", true
	}
	return "", false
}

// calls reports whether a line has the given name before a parenthesis.
func calls(line []byte, name string) bool {
	for rest := line; ; {
		before, after, ok := bytes.Cut(rest, []byte(name+"("))
		if !ok {
			return false
		}
		if len(before) > 0 && strings.IndexByte(" \t.(!&*,[{-+^", before[len(before)-1]) >= 0 {
			return true
		}
		rest = after
	}
}
