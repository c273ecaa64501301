package refactorings

import (
	"fmt"
	"go/ast"
	"math/rand/v2"
	"slices"
	"strings"
)

// innerText is a second package, into which functions are moved.
const innerText = `package inner

func Retry(try func() bool) (failures int) {
	failed := func() {
		failures++
	}
	for !try() {
		failed()
	}
	return failures
}
`

// extra is added to every library: what the refactorings call, init functions, and two
// families of look-alikes, of which each version keeps all but one member.
func extra(r *rand.Rand) string {
	var b strings.Builder
	b.WriteString(`
var tracing bool

func trace(string) {}

func each[T any](s []T) func(func(int, T) bool) {
	return func(yield func(int, T) bool) {
		for i, v := range s {
			if !yield(i, v) {
				return
			}
		}
	}
}

type record struct{ Width, Height, Depth, Weight, Length int }

func putTag(b []byte, tag int) []byte   { return append(b, byte(tag)) }
func putValue(b []byte, v int) []byte { return append(b, byte(v)) }

var codes [256]byte

func init() {
	fill := func(tag int) {
		codes[tag] = putTag(nil, tag)[0]
	}
	for tag := range codes {
		fill(tag)
	}
}

func init() {
	note := func(b []byte) {
		trace(string(b))
	}
	note(putValue(nil, len(codes)))
	tracing = false
}

type (
	plainLock  struct{ held bool }
	sharedLock struct{ readers int }
)

func (l *plainLock) Lock() { l.held = true }

func (l *sharedLock) Lock() {
	for l.readers > 0 {
		trace("waiting")
	}
}

var (
	guard      plainLock
	writeGuard plainLock
	readGuard  sharedLock
)

func lockBoth() {
	writeGuard.Lock()
	readGuard.Lock()
}

func guardedReset() {
	codes[0] = 0
	guard.Lock()
	codes[1] = putTag(nil, 1)[0]
}

func countWide(records []record) (n int) {
	count := func() {
		n++
	}
	for _, m := range records {
		if m.Width > m.Height {
			count()
		}
	}
	return n
}
`)
	for _, field := range fields {
		fmt.Fprintf(&b, `
func (m *record) Get%[1]s() int {
	if m != nil {
		return m.%[1]s
	}
	return 0
}

func (m *record) marshal%[1]s(b []byte) []byte {
	if m.%[1]s == 0 {
		return b
	}
	b = putTag(b, %[2]d)
	for v := m.%[1]s; v > 0; v >>= 7 {
		b = putValue(b, v)
	}
	return b
}
`, field, 1+r.IntN(1000))
	}
	return b.String()
}

var fields = []string{"Width", "Height", "Depth", "Weight", "Length"}

// A decoy is a function that only the old version has, beside a tempting one in the new.
type decoy struct {
	name  string
	plant func(old, today *code, r *rand.Rand) planted
}

// planted holds the edits that make a decoy. It is zero if there is no place for one.
type planted struct {
	old, today []edit
	gone       mark   // the function that must have no match
	involved   []mark // those that no refactoring may touch
}

var decoys = []decoy{
	{"decoy: look-alike getter", family("Get")},
	{"decoy: generated code", family("marshal")},
	{"decoy: near name", nearName},
	{"decoy: closure elsewhere", closureElsewhere},
	{"decoy: twin that was there", existingTwin},
}

// exchange leaves one function only in the old version, and another only in today's, under the given name.
func exchange(old, today *code, gone, added mark, name string) planted {
	if old.marked(added) == nil || today.marked(gone) == nil {
		return planted{}
	}
	return planted{
		old:      []edit{replace(old.marked(added), "")},
		today:    []edit{replace(today.marked(gone), ""), replace(today.marked(added).Name, name)},
		gone:     gone,
		involved: []mark{gone, added},
	}
}

func family(prefix string) func(old, today *code, r *rand.Rand) planted {
	return func(old, today *code, r *rand.Rand) planted {
		order := r.Perm(len(fields))
		gone, added := today.named(prefix+fields[order[0]]), today.named(prefix+fields[order[1]])
		return exchange(old, today, today.markOf(gone), today.markOf(added), added.Name.Name)
	}
}

func nearName(old, today *code, r *rand.Rand) planted {
	unused := slices.DeleteFunc(slices.Clone(today.funcs), func(fn *ast.FuncDecl) bool {
		return !ofLibrary(today, fn) || len(today.uses(is(today.info.Defs[fn.Name]))) > 1
	})
	if len(unused) < 2 {
		return planted{}
	}
	order := r.Perm(len(unused))
	gone, added := unused[order[0]], unused[order[1]]
	return exchange(old, today, today.markOf(gone), today.markOf(added), gone.Name.Name+"s")
}

// closureElsewhere has a small closure go, while one with the same instructions comes in another package.
func closureElsewhere(old, today *code, _ *rand.Rand) planted {
	gone, added := today.named("countWide"), today.named("Retry")
	p := exchange(old, today, today.markOf(gone), today.markOf(added), added.Name.Name)
	p.gone = today.markAt(literals(gone)[0].Body.Lbrace)
	return p
}

// twinMark is above the marks of any library.
const twinMark = maxMarks - 1

// existingTwin gives the old version a second copy of a function that both versions have.
func existingTwin(old, today *code, r *rand.Rand) planted {
	for _, i := range r.Perm(len(old.funcs)) {
		fn := old.funcs[i]
		if !ofLibrary(old, fn) || today.marked(old.markOf(fn)) == nil {
			continue
		}
		body := anyMark.ReplaceAllString(old.between(fn.Body.Lbrace+1, fn.End()), "")
		names := []string{fn.Name.Name + "Legacy", "superseded"} // No refactoring gives these to another function.
		twin := old.header(fn, names[r.IntN(len(names))]) + fmt.Sprintf("{/*#%d*/", twinMark) + body
		return planted{old: []edit{insert(fn.End(), "\n\n"+twin)}, gone: twinMark, involved: []mark{twinMark, old.markOf(fn)}}
	}
	return planted{}
}
