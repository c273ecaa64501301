package machine

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// Up to Go 1.26, inlining a function copies its closures under new names:
// mk.func1 becomes u.mk.func3 in u. A copy keeps its file and start line, by
// which this file reunites it with the closure that the source declares.

// cutClosure splits the key of a closure into the name that it extends, the
// separator (".func", "." or "-range") and its number.
func cutClosure(key string) (outer, sep string, n int, ok bool) {
	rest := strings.TrimRight(key, "0123456789")
	n, err := strconv.Atoi(key[len(rest):])
	if err != nil || !linkname.Parse(key).IsClosure() {
		return "", "", 0, false
	}
	for _, sep := range []string{".func", "-range", "."} {
		if outer, ok := strings.CutSuffix(rest, sep); ok {
			return outer, sep, n, true
		}
	}
	return "", "", 0, false
}

func isClosure(key string) bool {
	_, _, _, ok := cutClosure(key)
	return ok
}

// outermost returns a key without the numbers of its closures.
func outermost(key string) string {
	for {
		outer, _, _, ok := cutClosure(key)
		if !ok {
			return key
		}
		key = outer
	}
}

// isCopy reports whether a closure's name came from inlining.
func (x *index) isCopy(key string) bool {
	owner := outermost(key)
	if x.byKey[owner] != nil {
		return false
	}
	n := linkname.Parse(owner)
	if len(n.Parts) != 2 || n.Parts[0].Pointer {
		return len(n.Parts) > 2
	}
	// The owner "a.b" is either method b of type a, which left no code, or function b inlined in function a.
	n.Parts = n.Parts[:1]
	_, inFunction := x.starts[n.Key()]
	return inFunction || x.byKey[n.Key()] != nil || n.Parts[0].Ident == "init"
}

// A uniter holds the functions whose declared names are known, in source order.
type uniter struct {
	*index
	inFile map[string][]*function
	inDir  map[string]string // the package
}

// uniteClosures merges the copies of each closure and gives closures their parents.
func (x *index) uniteClosures() {
	u := uniter{x, map[string][]*function{}, map[string]string{}}
	var copies []*function
	for _, f := range slices.SortedFunc(maps.Values(x.byKey), bySource) {
		if isClosure(f.Name) && x.isCopy(f.Name) {
			copies = append(copies, f)
			continue
		}
		if len(u.inFile[f.File]) == 0 {
			u.inDir[path.Dir(f.File)] = linkname.Package(f.Name)
		}
		u.inFile[f.File] = append(u.inFile[f.File], f)
	}
	for len(copies) > 0 {
		n := 1
		for n < len(copies) && copies[n].File == copies[0].File && copies[n].Start == copies[0].Start {
			n++
		}
		u.uniteLine(copies[:n])
		copies = copies[n:]
	}
	for key, f := range x.byKey {
		if key == f.Name {
			if parent := x.parent(key); parent != nil && parent != f {
				f.Parent = parent.Func
			}
		}
	}
}

// parent returns the nearest function around a closure that has code, or nil.
func (x *index) parent(key string) *function {
	for {
		outer, _, _, ok := cutClosure(key)
		if f := x.byKey[outer]; !ok || f != nil {
			return f
		}
		key = outer
	}
}

// uniteLine merges the copies that start on one line.
func (u uniter) uniteLine(copies []*function) {
	// A batch is the copies in one function. If two closures on the line are inlined there
	// twice, it has four: the first closure, the second, the first again and the second again.
	var batches [][]*function
	where := map[string]int{}
	for _, c := range copies {
		outer, sep, _, _ := cutClosure(c.Name)
		i, ok := where[outer+sep]
		if !ok {
			i, where[outer+sep] = len(batches), len(batches)
			batches = append(batches, nil)
		}
		batches[i] = append(batches[i], c)
	}
	for _, batch := range batches {
		first := batch[0]
		owner := u.owner(first)
		declared := u.declaredAt(first, owner)
		for range u.perCall(batch, owner) - len(declared) {
			declared = append(declared, u.declare(first, owner))
		}
		for i, c := range batch {
			f := declared[i%len(declared)]
			f.Copies, f.names, f.copies = append(f.Copies, c.Name), append(f.names, c.names...), append(f.copies, c.copies...)
			u.byKey[c.Name] = f
			for _, name := range c.names {
				u.byName[name] = f
			}
		}
	}
}

// owner returns the key of the function or closure whose body declares c.
func (u uniter) owner(c *function) string {
	outer, _, _, _ := cutClosure(c.Name)
	if f := u.byKey[outer]; f != nil { // a copy that has been merged
		return f.Name
	}
	owner := u.enclosing(c)
	if isClosure(outer) { // c was copied when the closure around it was inlined
		for _, f := range slices.Backward(u.inFile[c.File]) {
			if f.Start < c.Start && isClosure(f.Name) && !compiler.IsLoopBody(f.Name) && outermost(f.Name) == owner && nesting(f.Name) <= nesting(outer) {
				return f.Name
			}
		}
	}
	return owner
}

// nesting counts the closure numbers at the end of a key.
func nesting(key string) int { return strings.Count(key[len(outermost(key)):], ".") }

// enclosing returns the key of the declared function that holds c.
func (u uniter) enclosing(c *function) string {
	name := linkname.Parse(c.Name)
	locals := name.Enclosing()
	for _, f := range slices.Backward(u.inFile[c.File]) {
		if owner := outermost(f.Name); f.Start <= c.Start && slices.Contains(locals, linkname.Local(owner)) {
			return owner
		}
	}
	pkg, ok := u.inDir[path.Dir(c.File)]
	if !ok {
		pkg = name.Package
	}
	if len(locals) == 0 {
		return outermost(c.Name)
	}
	// In "a.b", a is a receiver only if it has other methods.
	prefix := linkname.Escape(pkg) + "."
	if recv, _, ok := strings.Cut(locals[0], "."); ok && recv[0] != '(' && len(locals) > 1 {
		if !slices.ContainsFunc(u.inFile[c.File], func(f *function) bool {
			return !isClosure(f.Name) && (strings.HasPrefix(f.Name, prefix+recv+".") || strings.HasPrefix(f.Name, prefix+"(*"+recv+")."))
		}) {
			return prefix + locals[1]
		}
	}
	return prefix + locals[0]
}

// declaredAt returns the known closures of which c may be a copy: those of its
// owner on its line or, since the owner is a guess, any of its kind there.
func (u uniter) declaredAt(c *function, owner string) []*function {
	var owned, others []*function
	for _, f := range u.inFile[c.File] {
		if f.Start != c.Start || f.Name == owner || !isClosure(f.Name) || compiler.IsLoopBody(f.Name) != compiler.IsLoopBody(c.Name) {
			continue
		}
		if outer, _, _, _ := cutClosure(f.Name); outer == owner {
			owned = append(owned, f)
		} else {
			others = append(others, f)
		}
	}
	if owned == nil {
		return others
	}
	return owned
}

// perCall returns how many distinct closures a batch of copies stands for. Each inlined
// call of their owner copies each closure once, so that is the copies divided by the calls.
func (u uniter) perCall(batch []*function, owner string) int {
	f, calls := u.byKey[owner], 0
	if outer, _, _, _ := cutClosure(batch[0].Name); u.byKey[outer] != nil {
		return len(batch) // They lie directly in a known closure or function, so each is a closure of its own.
	}
	if f == nil || len(batch) == 1 {
		return 1
	}
	var last copyOf
	for _, c := range f.copies {
		if c.node > 0 && strings.HasPrefix(batch[0].Name, linkname.Key(c.host.Name)+".") && (calls == 0 || c.host == last.host) {
			calls, last = calls+1, c
		}
	}
	if calls == 0 || len(batch)%calls != 0 {
		return 1
	}
	return len(batch) / calls
}

// declare adds the closure of which only copies such as c are left, under the
// first free number after those of the closures before it.
func (u uniter) declare(c *function, owner string) *function {
	sep := ".func"
	if compiler.IsLoopBody(c.Name) {
		sep = "-range"
	} else if isClosure(owner) {
		sep = "."
	}
	n := 1
	for _, f := range u.inFile[c.File] {
		if outer, s, i, _ := cutClosure(f.Name); f.Start <= c.Start && outer == owner && s == sep {
			n = max(n, i+1)
		}
	}
	for u.byKey[owner+sep+strconv.Itoa(n)] != nil {
		n++
	}
	declared := *c.Func
	declared.Name = owner + sep + strconv.Itoa(n)
	if parent := u.byKey[owner]; parent != nil {
		declared.Generic = parent.Generic
	}
	f := &function{Func: &declared}
	u.byKey[f.Name] = f
	at, _ := slices.BinarySearchFunc(u.inFile[f.File], f, bySource)
	u.inFile[f.File] = slices.Insert(u.inFile[f.File], at, f)
	return f
}
