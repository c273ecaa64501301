package oldcode

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// toolchainText settles the functions of the toolchain whose text alone shows
// that their sampled calls are where they were. They are half of most profiles
// and seldom change, so this saves most of the type-checking.
func toolchainText(_ context.Context, q *inquiry, open []*match.Sampled) (findings, error) {
	type candidate struct {
		f    *match.Sampled
		decl *ssacfg.Func
	}
	var candidates []candidate
	// Another release moves many functions, so if none has moved it is the same one.
	reader := textReader{code: q.Today, sameRelease: true}
	for _, f := range open {
		name := linkname.Parse(f.Name)
		if p := q.Today.Tree.Package(name.Package); p == nil || !p.Std || f.Mode != match.Expected {
			continue
		}
		decl := q.declaration(q.Today.Tree, f)
		if !name.IsClosure() && (decl == nil || decl.Start != f.Start) {
			reader.sameRelease = false
		}
		if decl != nil && !decl.Generic && f.Start != 0 {
			candidates = append(candidates, candidate{f, decl})
		}
	}
	// The loader keeps only the last file that it read, so the functions go file by file.
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.decl.File, b.decl.File) })

	var found findings
	for _, c := range candidates {
		if now := reader.settle(c.f, c.decl); now != nil {
			found.funcs = append(found.funcs, finding{sampled: c.f, settled: now, source: Source{Kind: FromToday}})
		}
	}
	return found, nil
}

// A textReader looks for sampled calls in the text of today's toolchain.
type textReader struct {
	code        *today.Code
	sameRelease bool // the toolchain is the one that was profiled
}

// settle returns today's function for f, which is or lies in decl, if the text
// shows all its sampled calls. Otherwise it returns nil.
func (r textReader) settle(f *match.Sampled, decl *ssacfg.Func) *ssacfg.Func {
	now := decl
	if linkname.Parse(f.Name).IsClosure() {
		// Without parsing, a closure is known only if nothing has moved and it is no copy.
		inside := decl.Start <= f.Start && f.Start <= decl.Start+decl.Span
		if !r.sameRelease || !inside || !strings.HasPrefix(f.Name, decl.Name) {
			return nil
		}
		now = &ssacfg.Func{Name: f.Name, File: decl.File, Start: f.Start, Scheme: decl.Scheme, Parent: decl}
	}
	text := r.code.Loader.Lines(decl)
	if text == nil {
		return nil
	}
	for _, c := range f.Calls {
		at := now.Start - decl.Start + c.Offset
		if at < 0 || at >= len(text) || !r.shows(text[at], f, c.Callee) {
			return nil
		}
	}
	return now
}

// shows reports whether a line of text bears out a sampled call.
func (r textReader) shows(line []byte, caller, callee *match.Sampled) bool {
	now := r.code.Program().Func(callee.Name)
	switch {
	case now != nil && now.Generic: // Its shapes come from the call site, which must be type-checked for that.
		return false
	case r.sameRelease:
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
