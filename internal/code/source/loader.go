// Package source finds a program's Go files and models the functions that are
// asked for, without compiling or running anything.
//
// A [Loader] runs "go list" once. A [Tree] is one program: today's, or an old
// one made by laying old modules over today's. Every function of a tree is
// known from the files' outlines; only [Loader.Model] parses and type-checks,
// and only the bodies it is given and the declarations they depend on.
package source

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A Loader holds the packages of one run of "go list", and the old packages
// that were loaded beside them. It is not safe for concurrent use.
type Loader struct {
	Command  gotool.Command
	Env      gotool.Env
	Patterns []string
	Matched  []*Package // the packages that the patterns name

	today       map[string]*Package   // by import path
	oldSources  map[string]*oldSource // by their roots
	impliedTags []string              // nil until an old tree needs them
	tried       []*ssacfg.Func        // those that Model has been asked for since the last Forget
	last        struct {              // the file that Lines read last
		file  *file
		lines [][]byte
	}

	mu     sync.Mutex
	decls  map[*ssacfg.Func]*decl
	bodies map[*ssacfg.Func]inliner.Body // of today's modelled functions and their closures
}

// Load lists the packages that match the patterns, with their dependencies.
func Load(ctx context.Context, cmd gotool.Command, patterns ...string) (*Loader, error) {
	l := &Loader{
		Command: cmd, Patterns: patterns,
		today: map[string]*Package{}, oldSources: map[string]*oldSource{}, decls: map[*ssacfg.Func]*decl{},
		bodies: map[*ssacfg.Func]inliner.Body{},
	}
	var envErr error
	var wg sync.WaitGroup
	wg.Go(func() { l.Env, envErr = cmd.Env(ctx) })
	listed, err := cmd.List(ctx, patterns...)
	wg.Wait()
	if err != nil {
		return nil, err
	}
	if envErr != nil {
		return nil, envErr
	}
	replaced, err := gocmd.ReadOverlay(cmd.Dir, l.Env.GOFLAGS)
	if err != nil {
		return nil, err
	}
	for _, info := range listed {
		p := &Package{Path: info.ImportPath, Name: info.Name, Dir: info.Dir, Std: info.Standard, loader: l, imports: map[string]*Package{}}
		p.folder, p.assembly = Folder{Path: info.Dir, overlay: replaced}, info.SFiles
		if info.Module != nil {
			p.Module = *info.Module
		}
		if info.Error != nil {
			p.Err = gocmd.Message(info.Error.Err)
		}
		// The compiler gets the files in this order, and numbers the init functions by it.
		for _, name := range slices.Concat(info.GoFiles, info.CgoFiles) {
			p.files = append(p.files, &file{name: name})
		}
		// The go command lists dependencies first. An import that is not there yet is part of a cycle, and is left out.
		for _, path := range info.Imports {
			if dep := l.today[path]; dep != nil {
				p.imports[path] = dep
			}
		}
		for spelled, path := range info.ImportMap {
			if dep := l.today[path]; dep != nil {
				p.imports[spelled] = dep
			}
		}
		l.today[p.Path] = p
		if !info.DepOnly {
			l.Matched = append(l.Matched, p)
		}
	}
	return l, l.checkPlatform()
}

// Effective returns the loader's command with the settings that it left to the go command filled in.
func (l *Loader) Effective() gotool.Command {
	cmd := l.Command
	cmd.GOOS, cmd.GOARCH = l.Env.GOOS, l.Env.GOARCH
	cmd.CGOEnabled, cmd.FIPS140 = l.Env.CGOEnabled, l.Env.GOFIPS140
	cmd.Tags = cmp.Or(cmd.Tags, gocmd.Flag(l.Env.GOFLAGS, "tags"), gotool.NoTags)
	return cmd
}

// Package returns today's package with an import path, or nil if none that was listed needs it.
func (l *Loader) Package(path string) *Package { return l.today[path] }

// Release returns the release of the go command.
func (l *Loader) Release() compiler.Release { return compiler.ParseRelease(l.Env.GOVERSION) }

// checkPlatform refuses a misspelled GOOS or GOARCH, which "go list" takes
// without a word. The standard library has a file for each that it knows.
func (l *Loader) checkPlatform() error {
	for _, part := range [][2]string{{"goos", l.Env.GOOS}, {"goarch", l.Env.GOARCH}} {
		name, value := part[0], part[1]
		if p := l.today["internal/"+name]; p != nil && !slices.ContainsFunc(p.files, func(f *file) bool { return f.name == "z"+name+"_"+value+".go" }) {
			return problem.Newf(problem.BadPlatform, "%s does not know the platform %s/%s; give one from \"go tool dist list\"", l.Env.GOVERSION, l.Env.GOOS, l.Env.GOARCH)
		}
	}
	return nil
}

// Tree returns today's program with the given main package.
func (l *Loader) Tree(main *Package) (*Tree, error) {
	t := &Tree{Main: main, linked: map[string]*Package{}}
	var add func(p *Package)
	add = func(p *Package) {
		if p == nil || t.linked[p.Link()] != nil {
			return
		}
		t.linked[p.Link()] = p
		t.packages = append(t.packages, p)
		for _, dep := range p.imports {
			add(dep)
		}
	}
	add(main)
	add(l.today["runtime"])
	slices.SortFunc(t.packages, ByPath)

	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range t.packages {
		g.Go(func() error {
			if err := p.index(); err != nil {
				return fmt.Errorf("reading package %s: %w", p.Path, err)
			}
			return nil
		})
	}
	return t, g.Wait()
}
