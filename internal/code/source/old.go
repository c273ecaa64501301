package source

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"go/build"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
)

// This file loads the source of an old version of the program.

// A Root is a folder of old source: a module, or a vendor folder.
type Root struct {
	Module  string // the import path of its top folder; empty for a vendor folder
	Version string
	Folder
}

// An oldSource finds packages in old roots, and failing that among today's. It
// never runs the go command on them, because old trees often no longer build.
type oldSource struct {
	loader *Loader
	roots  []Root // longest module path first
	loaded map[string]*Package
	owned  map[string]bool // the packages that a root has
	build  build.Context
}

// OldTree returns the program made of roots, with today's packages standing in
// for those that no root has. Of two roots for one module, the first counts.
// A package is shared with today's tree if it and its imports are unchanged.
func (l *Loader) OldTree(ctx context.Context, roots []Root, mainPath string) (*Tree, error) {
	if l.impliedTags == nil {
		var err error
		if l.impliedTags, err = gocmd.Command(l.Command).ImpliedTags(ctx); err != nil {
			return nil, err
		}
	}
	roots = slices.SortedStableFunc(slices.Values(roots), func(a, b Root) int { return cmp.Compare(len(b.Module), len(a.Module)) })
	var key strings.Builder
	for _, r := range roots {
		fmt.Fprintf(&key, "%q %q %s\n", r.Module, r.Path, cmp.Or(r.Commit, &git.Commit{}).Hash)
	}
	o := l.oldSources[key.String()]
	if o == nil {
		o = &oldSource{loader: l, roots: roots, loaded: map[string]*Package{}, owned: map[string]bool{}, build: l.buildContext()}
		l.oldSources[key.String()] = o
	}
	// The refresh of an earlier main package has closed its repository, so the packages that it loaded now read through this one's.
	for i, r := range roots {
		if r.Commit != nil {
			*o.roots[i].Commit = *r.Commit
		}
	}
	return &Tree{Main: o.load(mainPath), old: o}, nil
}

// buildContext returns the context that selects the same files as today's build.
func (l *Loader) buildContext() build.Context {
	return build.Context{
		Compiler:   "gc",
		GOOS:       l.Env.GOOS,
		GOARCH:     l.Env.GOARCH,
		CgoEnabled: l.Env.CGOEnabled == "1",
		BuildTags:  gocmd.SplitTags(l.Effective().Tags),
		ToolTags:   l.impliedTags,
	}
}

// load returns the old version of a package, or nil if there is none.
func (o *oldSource) load(importPath string) *Package {
	if p, ok := o.loaded[importPath]; ok || !fs.ValidPath(importPath) || !filepath.IsLocal(importPath) {
		return p
	}
	o.loaded[importPath] = nil // so that an import cycle ends
	today := o.loader.today[importPath]
	if today != nil && today.index() != nil {
		today = nil
	}
	p := o.find(importPath, today)
	todaysStd := p != nil && p == today && p.Std // It imports nothing that a root can have.
	switch {
	case todaysStd:
		// Today's tree may do without it, and then nothing has outlined its imports.
		for _, dep := range p.imports {
			o.load(dep.Path)
		}
	case p != nil:
		p = o.link(p, today)
	}
	o.loaded[importPath] = p
	return p
}

// find returns the package's files: from a root, else today's, else GOROOT's.
func (o *oldSource) find(importPath string, today *Package) *Package {
	if today != nil && today.Std {
		return today
	}
	for _, r := range o.roots {
		rel, ok := strings.CutPrefix(importPath+"/", r.Module+"/")
		if r.Module == "" {
			rel, ok = importPath, true
		}
		if !ok {
			continue
		}
		p, dir := today, r.Join(rel)
		if today == nil || dir.Commit != nil || dir.Path != today.Dir {
			p = o.read(importPath, gotool.Module{Path: r.Module, Version: r.Version}, dir)
		}
		if p != nil {
			o.owned[importPath] = true
			return p
		}
	}
	if today != nil {
		return today
	}
	p := o.read(importPath, gotool.Module{}, Folder{Path: filepath.Join(o.loader.Env.GOROOT, "src", importPath)})
	if p != nil {
		p.Std = true
	}
	return p
}

// read outlines the files of a folder that the build would take.
func (o *oldSource) read(importPath string, m gotool.Module, dir Folder) *Package {
	p := &Package{Path: importPath, Module: m, loader: o.loader, folder: dir}
	var cgoFiles []*file
	for _, name := range dir.list() {
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		src, err := p.folder.Read(name)
		o.build.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(src)), err }
		if ok, _ := o.build.MatchFile("", name); !ok {
			continue
		}
		f := &file{name: name}
		p.scan(f, src)
		switch {
		case !slices.Contains(f.Imports, "C"):
			p.files = append(p.files, f)
		case o.build.CgoEnabled:
			cgoFiles = append(cgoFiles, f)
		default:
			continue
		}
		p.Name = cmp.Or(p.Name, f.Package)
	}
	p.files = append(p.files, cgoFiles...)
	if p.files == nil {
		return nil
	}
	return p
}

// link resolves p's imports in the old source, and returns today's package
// instead if nothing differs.
func (o *oldSource) link(p, today *Package) *Package {
	imports := map[string]*Package{}
	for _, f := range p.files {
		for _, spelled := range f.Imports {
			importPath := spelled
			if p.Std && linkname.HasDomain(spelled) {
				importPath = "vendor/" + spelled
			}
			if dep := o.load(importPath); dep != nil {
				imports[spelled] = dep
			}
		}
	}
	sameFile := func(a, b *file) bool { return a.name == b.name && a.Sum == b.Sum }
	differs := func(path string) bool { return imports[path] != today.imports[path] }
	if today != nil && slices.EqualFunc(p.files, today.files, sameFile) && !slices.ContainsFunc(slices.Collect(maps.Keys(imports)), differs) {
		return today
	}
	linked := &Package{
		Path: p.Path, Name: p.Name, Std: p.Std, Module: p.Module, Unparsed: slices.Clone(p.Unparsed),
		loader: p.loader, folder: p.folder, files: p.files, imports: imports,
	}
	if linked.index() != nil {
		return nil
	}
	return linked
}
