package oldcode

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// hasTodaysToolchain reports whether the profiled program was built with today's toolchain. A profile does not name
// its release. But another release moves many functions, so it is today's if some of its functions were sampled and none has moved.
func (s *Side) hasTodaysToolchain() (sampled bool) {
	for _, f := range s.Samples.Funcs {
		if !isExpected(f) || f.Start == 0 || !s.inToolchain(f) || linkname.Parse(f.Name).IsClosure() {
			continue
		}
		if now := s.declaration(s.code.Tree, f); now == nil || now.Start != f.Start {
			return false
		}
		sampled = true
	}
	return sampled
}

// fromToolchainText settles the functions of the toolchain whose text alone shows
// that their sampled calls are where they were. They are half of most profiles
// and seldom change, so this saves most of the type-checking.
func (s *Side) fromToolchainText() {
	// The loader keeps only the last file that it read, so the functions go file by file.
	for _, f := range slices.SortedStableFunc(slices.Values(s.open()), func(a, b *match.Sampled) int { return cmp.Compare(a.File, b.File) }) {
		if p := s.todaysPackage(linkname.Package(f.Name)); p == nil || !p.Std || f.Mode != match.Expected || f.Start == 0 {
			continue
		}
		if now := s.showingCalls(f); now != nil {
			f.Settled, s.Sources[f] = now, Source{Kind: FromToday}
		}
	}
}

// showingCalls returns today's function for f if its text shows all the sampled calls, and otherwise nil.
func (s *Side) showingCalls(f *match.Sampled) *ssacfg.Func {
	decl := s.declaration(s.code.Tree, f)
	if decl == nil || decl.Generic {
		return nil
	}
	now := decl
	if linkname.Parse(f.Name).IsClosure() {
		// Only parsing would find a closure. Its recorded name and line stand in for that, if nothing has moved and it is no copy.
		inside := decl.Start <= f.Start && f.Start <= decl.Start+decl.Span
		if !s.sameToolchain || !inside || !strings.HasPrefix(f.Name, decl.Name) {
			return nil
		}
		now = &ssacfg.Func{Name: f.Name, File: decl.File, Start: f.Start, Scheme: decl.Scheme, Parent: decl}
	}
	text := s.code.Loader.Lines(decl)
	if text == nil {
		return nil
	}
	for _, c := range f.Calls {
		at := now.Start - decl.Start + c.Offset
		if at < 0 || at >= len(text) || !s.shows(text[at], f, c.Callee) {
			return nil
		}
	}
	return now
}

// shows reports whether a line of text bears out a sampled call.
func (s *Side) shows(line []byte, caller, callee *match.Sampled) bool {
	now := s.code.Program().Func(callee.Name)
	switch {
	case now != nil && now.Generic: // Its shapes come from the call site, which must be type-checked for that.
		return false
	case s.sameToolchain:
		return true
	case now != nil && spellsCall(line, linkname.Bare(callee.Name)):
		return true
	}
	if text, ok := compiler.OperationText(callee.Name); ok {
		return now != nil && bytes.Contains(line, []byte(text))
	}
	exists := now != nil || callee.Mode != match.Expected
	return exists && caller.Anywhere(callee) && len(bytes.TrimSpace(line)) > 0
}

// spellsCall reports whether a line has the given name, whole, before a parenthesis.
func spellsCall(line []byte, name string) bool {
	const beforeName = " \t.(!&*,[{-+^"
	for {
		before, after, ok := bytes.Cut(line, []byte(name+"("))
		if !ok {
			return false
		}
		if len(before) > 0 && strings.IndexByte(beforeName, before[len(before)-1]) >= 0 {
			return true
		}
		line = after
	}
}
