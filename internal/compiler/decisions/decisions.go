// Package decisions reads what the Go compiler did because of a profile, from
// the output of a build with [Flags].
//
// The output does not mark an inlining as due to the profile. What shows it is
// a line that grants the larger budget for hot calls, directly followed by the
// inlining. A grant alone is only a permission. Inlinings that a profile
// prevents leave no trace and are not reported.
package decisions

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// Flags are the compiler flags whose output [Parse] reads.
const Flags = "-m -d=pgodebug=1"

// A Kind is a kind of optimization.
type Kind int

// The optimizations that a profile can cause.
const (
	Inline Kind = iota
	Devirtualize
)

func (k Kind) String() string {
	if k == Devirtualize {
		return "devirtualize"
	}
	return "inline"
}

// A Decision is one optimization of one call.
type Decision struct {
	Kind    Kind
	Package string // the import path of the package being compiled
	File    string // as printed, often relative to the build's folder
	Line    int    // for a call in an inlined body, that of the outermost call

	// For an inlining these are link names. For a devirtualization the compiler
	// prints no caller, and the callee as source would name it; see [Decision.Calls].
	Caller, Callee string
}

// Calls reports whether the callee can be the function with the given link name.
func (d Decision) Calls(name string) bool {
	if d.Kind == Inline {
		return name == d.Callee
	}
	_, ok := splitName(name, d.Callee, linkname.Escape(d.Package))
	return ok
}

// Compare orders decisions by package, position, kind and names.
func Compare(a, b Decision) int {
	return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Caller, b.Caller), cmp.Compare(a.Callee, b.Callee))
}

// Parse returns the distinct decisions in a build's output, ordered by
// [Compare]. It skips lines that it does not know, of any length, and fails
// only if r does.
func Parse(r io.Reader) ([]Decision, error) {
	p := parser{found: map[Decision]bool{}, dotted: map[string]bool{}}
	for in := bufio.NewReader(r); ; {
		line, err := in.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("reading the compiler's output: %w", err)
		}
		p.line(strings.TrimRight(line, "\r\n"))
		if err != nil {
			return slices.SortedFunc(maps.Keys(p.found), Compare), nil
		}
	}
}

const grantPrefix = "hot-budget check allows inlining for call "

var (
	grantLine    = regexp.MustCompile(`^` + grantPrefix + `(.+) \(cost \d+\) at (.+?:\d+) in function (.+)$`)
	devirtualize = regexp.MustCompile(`^(.+?): PGO devirtualizing (?:interface|function) call .* to (.+)$`)
	position     = regexp.MustCompile(`^(.+?):(\d+)(?::\d+)?$`) // a very long line has no column
	// Go 1.27 tells the inlined copies of a closure apart by a hash that no profile shows.
	inlineHash = regexp.MustCompile(`#[A-Za-z0-9+/=]{12}#`)
	// The new inliner, an experiment, appends a score.
	inlineScore = regexp.MustCompile(` with score -?\d+$`)
)

type parser struct {
	pkg      string
	previous string
	dotted   map[string]bool // the import paths seen that a link name spells differently
	found    map[Decision]bool
}

func (p *parser) line(line string) {
	previous := p.previous
	p.previous = line
	if header, ok := strings.CutPrefix(line, "# "); ok {
		p.pkg, _, _ = strings.Cut(header, " ") // a variant such as [p.test] may follow
		p.note(p.pkg)
	} else if strings.Contains(line, ": PGO devirtualizing ") {
		if m := devirtualize.FindStringSubmatch(line); m != nil {
			p.add(Decision{Kind: Devirtualize, Callee: m[2]}, m[1])
		}
	} else if strings.HasPrefix(previous, grantPrefix) {
		p.inlining(previous, line)
	}
}

// inlining records a decision if line makes use of the grant before it.
func (p *parser) inlining(grant, line string) {
	at, short, ok := strings.Cut(line, ": inlining call to ")
	if !ok {
		return
	}
	m := grantLine.FindStringSubmatch(inlineHash.ReplaceAllString(grant, ""))
	if m == nil || m[2] != at {
		return
	}
	path, ok := splitName(m[1], inlineScore.ReplaceAllString(short, ""), p.pkg)
	if ok {
		p.note(path)
		p.add(Decision{Kind: Inline, Caller: p.linkName(m[3]), Callee: linkname.Escape(path) + m[1][len(path):]}, at)
	}
}

func (p *parser) add(d Decision, at string) {
	m := position.FindStringSubmatch(at)
	if m == nil {
		return
	}
	if line, err := strconv.Atoi(m[2]); err == nil {
		d.Package, d.File, d.Line = p.pkg, m[1], line
		p.found[d] = true
	}
}

func (p *parser) note(path string) {
	if linkname.Escape(path) != path {
		p.dotted[path] = true
	}
}

// linkName escapes the import path in a name from a grant. Only a known path
// shows which dot ends it. A function's package has been seen by the time it
// is compiled, unless it printed nothing.
func (p *parser) linkName(name string) string {
	plain, _, _ := strings.Cut(name, "[")
	for i := len(plain) - 1; i > 0; i-- {
		if plain[i] == '.' && p.dotted[plain[:i]] {
			return linkname.Escape(plain[:i]) + name[i:]
		}
	}
	return name
}

// splitName reports whether full, a name with its import path, can be the
// function that a message about package pkg calls short. If so it returns the
// path. Short names have no qualifier in their own package, and elsewhere the
// package's name or, where that is ambiguous, its quoted path.
func splitName(full, short, pkg string) (path string, ok bool) {
	path, ok = strings.CutSuffix(full, "."+short)
	if ok && (path == pkg || path == "main" || pkg == "") {
		return path, true
	}
	if quoted, err := strconv.QuotedPrefix(short); err == nil {
		want, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		path, ok = strings.CutSuffix(full, short[len(quoted):])
		return path, ok && (path == want || path == linkname.Escape(want))
	}
	qualifier, local, qualified := strings.Cut(short, ".")
	if !qualified || strings.ContainsAny(qualifier, "([") {
		return "", false
	}
	// The qualifier is taken for the name of another package. If the path turns out to lie in pkg
	// itself, the qualifier was the type of a receiver, and full is another function.
	path, ok = strings.CutSuffix(full, "."+local)
	return path, ok && path != pkg && path != "main" && !strings.HasPrefix(path, pkg+".") && !strings.HasPrefix(path, "main.")
}
