package source

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/outline"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Package is one version of a package.
type Package struct {
	Path   string // import path
	Name   string
	Dir    string // empty if it is not on disk
	Std    bool
	Module gotool.Module
	Err    string // what "go list" found wrong with it, on one line

	// Funcs are the declared functions in source order. Model fills in their
	// bodies. The last is named "init" if package variables hold literals.
	Funcs []*ssacfg.Func

	// Unparsed describes the files whose outline is broken. Some of their functions
	// may be missing from Funcs, or never get a body.
	Unparsed []string

	// Unmodelled describes what has kept other functions from getting a body. It grows
	// as more is modelled, so only warnings may depend on it.
	Unmodelled []string

	loader   *Loader
	folder   Folder
	files    []*file
	assembly []string            // the names of its assembly files; known only for today's packages
	imports  map[string]*Package // by the path in the source
	byName   map[string]*ssacfg.Func
	context  ssacfg.Hash
	aliases  map[string]outline.Alias
	contents *contents // nil until a job needs them
}

type file struct {
	name string
	*outline.File
}

// A decl ties a function to its text.
type decl struct {
	pkg   *Package
	file  *file // nil for the holder of the literals in package variables
	index int   // in file.Funcs
	sum   ssacfg.Hash
	tried bool // Model has been asked for it since the last Forget

	outlined, modelled *ssacfg.Func // the function without and with its body; nil until it has had one
}

// ByPath orders packages by import path.
func ByPath(a, b *Package) int { return cmp.Compare(a.Path, b.Path) }

// Link returns the package's path in link names, unescaped.
func (p *Package) Link() string {
	if p.Name == "main" {
		return "main"
	}
	return p.Path
}

// Func returns the declared function with a local name such as "(*T).M", or nil.
func (p *Package) Func(local string) *ssacfg.Func { return p.byName[local] }

// Imports reports whether p imports other directly.
func (p *Package) Imports(other *Package) bool {
	return slices.Contains(slices.Collect(maps.Values(p.imports)), other)
}

// DependsOn reports whether p is other or imports it, directly or not.
func (p *Package) DependsOn(other *Package) bool {
	seen := map[*Package]bool{}
	var reaches func(*Package) bool
	reaches = func(from *Package) bool {
		if from == other || seen[from] {
			return from == other
		}
		seen[from] = true
		return slices.ContainsFunc(slices.Collect(maps.Values(from.imports)), reaches)
	}
	return reaches(p)
}

// buffers holds the memory into which index reads files. It can be reused at once, since
// an outline keeps only offsets and copies of the text.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// readInto replaces the content of text with that of one of today's files.
func (p *Package) readInto(text *bytes.Buffer, name string) error {
	f, err := os.Open(p.folder.overlay.Apply(filepath.Join(p.folder.Path, name)))
	if err != nil {
		return err
	}
	text.Reset()
	_, err = text.ReadFrom(f)
	return cmp.Or(err, f.Close())
}

// index outlines the files and lists their functions.
func (p *Package) index() error {
	if p.byName != nil {
		return nil
	}
	p.aliases = map[string]outline.Alias{}
	text := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(text)
	for _, f := range p.files {
		if f.File == nil {
			if err := p.readInto(text, f.name); err != nil {
				return err
			}
			p.scan(f, text.Bytes())
		}
		for _, alias := range f.Aliases {
			p.aliases[alias.Name] = alias
		}
	}
	p.byName = map[string]*ssacfg.Func{}
	prefix := linkname.Escape(p.Link()) + "."
	decls := map[*ssacfg.Func]*decl{}
	add := func(local string, fn *ssacfg.Func, d *decl) {
		if local != "_" && p.byName[local] == nil {
			fn.Name, d.pkg = prefix+local, p
			p.byName[local], decls[fn] = fn, d
			p.Funcs = append(p.Funcs, fn)
		}
	}
	inits, literals := 0, ssacfg.Hash(0)
	for _, f := range p.files {
		shown := p.shownPath(f.name)
		for i, fn := range f.Funcs {
			local := outline.Unalias(fn.Name, p.aliases)
			if local == "init" {
				local += "." + strconv.Itoa(inits)
				inits++
			}
			stub := &ssacfg.Func{
				Scheme: ssacfg.SourceScheme, File: shown, Start: fn.Start, Span: fn.End - fn.Start,
				Generic: fn.Generic, MethodTypeParams: fn.OwnParams, External: fn.Size() == 0,
			}
			add(local, stub, &decl{file: f, index: i, sum: ssacfg.Hash(fn.Sum)})
		}
		if f.Literals != 0 {
			literals = literals.Mix(f.Literals)
		}
	}
	if literals != 0 {
		add("init", &ssacfg.Func{}, &decl{sum: literals})
	}
	for _, f := range p.files {
		for local, symbol := range f.Linknames {
			if fn := p.byName[local]; fn != nil && symbol != fn.Name {
				fn.Symbol = symbol
			}
		}
	}
	p.loader.mu.Lock()
	defer p.loader.mu.Unlock()
	maps.Copy(p.loader.decls, decls)
	return nil
}

func (p *Package) scan(f *file, src []byte) {
	// This runs in goroutines, where a panic would end the runs for all the other packages too.
	defer func() {
		if cause := recover(); cause != nil {
			f.File = &outline.File{}
			p.Unparsed = append(p.Unparsed, fmt.Sprintf("%s: %v", p.shownPath(f.name), problem.Internal(fmt.Sprint(cause))))
		}
	}()
	var err error
	if f.File, err = outline.Scan(src); err != nil {
		p.Unparsed = append(p.Unparsed, p.shownPath(f.name)+": "+err.Error())
	}
}

// try runs a step of modelling, and reports whether it ended without a panic. The type
// checker and the model meet all kinds of broken code, and one package must not stop the others.
func (p *Package) try(step func()) (ok bool) {
	defer func() {
		if cause := recover(); cause != nil {
			p.note(fmt.Sprintf("%s: %v", p.Path, problem.Internal(fmt.Sprint(cause))))
		}
	}()
	step()
	return true
}

// note adds a fault to Unmodelled.
func (p *Package) note(fault string) {
	if !slices.Contains(p.Unmodelled, fault) {
		p.Unmodelled = append(p.Unmodelled, fault)
	}
}

// shownPath returns a file's path as a build with -trimpath records it, which
// is the same on every machine.
func (p *Package) shownPath(name string) string {
	dir := p.Path
	if rest, ok := strings.CutPrefix(dir, p.Module.Path); ok && p.Module.Version != "" {
		dir = p.Module.Path + "@" + p.Module.Version + rest
	}
	return dir + "/" + name
}

// Compiles reports whether the package's code comes from a file with this base
// name, directly or through a //line directive.
func (p *Package) Compiles(base string) bool {
	return slices.ContainsFunc(p.files, func(f *file) bool {
		return f.name == base || slices.ContainsFunc(f.Files, func(named string) bool { return path.Base(named) == base })
	})
}

// Excludes reports whether the package's folder has a Go or assembly file with this
// base name that the build leaves out.
func (p *Package) Excludes(base string) bool {
	isSource := strings.HasSuffix(base, ".go") || strings.HasSuffix(base, ".s")
	if !isSource || p.Compiles(base) || slices.Contains(p.assembly, base) {
		return false
	}
	_, err := p.folder.Read(base)
	return err == nil
}

// UsesCgo reports whether the file with this base name imports "C".
func (p *Package) UsesCgo(base string) bool {
	return slices.ContainsFunc(p.files, func(f *file) bool { return f.name == base && slices.Contains(f.Imports, "C") })
}

// Context hashes all that the meaning of a function in this package depends on
// besides its own text: the declarations here and in every import, and the
// release of Go, which names its closures.
func (p *Package) Context() ssacfg.Hash {
	if p.context == 0 {
		h := ssacfg.Hash(0).Add(p.Path).Add(p.loader.Release().Lang())
		for _, f := range p.files {
			h = h.Mix(f.Skeleton)
		}
		for _, path := range slices.Sorted(maps.Keys(p.imports)) {
			h = h.Mix(uint32(p.imports[path].Context()))
		}
		p.context = max(1, h)
	}
	return p.context
}
