// Package workload builds and runs the user's code: the program itself, or the
// test binaries that hold its benchmarks. No other package runs that code.
//
// A [Builder] makes a [Build] for each profile, and links it as often as is
// wanted. An [Invocation] runs an executable once. The builds follow the user's
// environment, so they share the build cache with the user's own.
package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
)

// A Spec says what to run.
type Spec struct {
	Go      gotool.Command
	Package string // the main package; "." if empty

	// Args are the program's arguments. It runs in the folder of Go.
	Args  []string
	Stdin *Input // nil for an empty one

	// Bench selects benchmarks as go test's -bench does. If it is set, those run in
	// place of the program. In holds the patterns of their packages, and is by default
	// all that the program is built from in its own module.
	Bench string
	In    []string
}

// A Target is something that links to an executable.
type Target struct {
	ImportPath string
	Dir        string // where it runs
	Stdin      *Input
	Test       bool // it is the test binary of that package, and not the program
}

// Invoke returns an invocation of one of the target's executables. The subject names it in an error.
func (t Target) Invoke(subject, executable string, args []string, limit time.Duration) Invocation {
	return Invocation{Subject: subject, Path: executable, Dir: t.Dir, Args: args, Stdin: t.Stdin, Limit: limit}
}

// A Builder builds one program and its tests.
type Builder struct {
	Program Target
	Tests   []Target // those of Spec.In that declare a benchmark; nil without Spec.Bench

	gocmd     gocmd.Command
	env       gotool.Env
	imports   importGraph
	inProgram map[string]bool   // the folders of the program's packages
	trimmed   map[string]string // what -trimpath makes of each package's folder
	mainDir   string
	folder    Folder
	whole     []*Build // those in which every package was compiled with one profile
}

// Open finds the packages of a workload. The Builder must be closed.
func Open(ctx context.Context, spec Spec) (*Builder, error) {
	b := &Builder{gocmd: gocmd.Command(spec.Go), imports: importGraph{}, trimmed: map[string]string{}}
	var err error
	if b.env, err = spec.Go.Env(ctx); err != nil {
		return nil, err
	}
	program, err := b.list(ctx, "-deps", "--", cmp.Or(spec.Package, "."))
	if err != nil {
		return nil, err
	}
	main := program[len(program)-1]
	b.Program = Target{ImportPath: main.ImportPath, Dir: spec.Go.Dir, Stdin: spec.Stdin}
	b.mainDir = main.Dir
	b.add(program)
	b.inProgram = map[string]bool{}
	for dir := range b.trimmed {
		b.inProgram[dir] = true
	}
	if spec.Bench != "" {
		if err := b.findTests(ctx, spec.In, program); err != nil {
			return nil, err
		}
	}

	b.folder, err = NewFolder("pgorefresh-run-")
	return b, err
}

// Close removes the builder's files.
func (b *Builder) Close() error { return b.folder.Close() }

// A listedPackage is part of what "go list" says about a package.
type listedPackage struct {
	ImportPath, Dir           string
	Module                    gotool.Module
	Deps                      []string
	TestGoFiles, XTestGoFiles []string
}

func (b *Builder) list(ctx context.Context, args ...string) ([]*listedPackage, error) {
	const fields = "-json=ImportPath,Dir,Module,Deps,TestGoFiles,XTestGoFiles"
	out, err := b.gocmd.Output(ctx, nil, slices.Concat(b.gocmd.Args("list"), []string{"-pgo=off", "-buildvcs=false", fields}, args)...)
	if err != nil {
		return nil, err
	}
	return gocmd.DecodeAll[listedPackage](out)
}

// add takes note of packages that are built.
func (b *Builder) add(packages []*listedPackage) {
	b.imports.add(packages)
	for _, p := range packages {
		trimmed, _, _ := strings.Cut(p.ImportPath, " [")
		if strings.HasSuffix(trimmed, "_test") || strings.HasSuffix(trimmed, ".test") {
			continue // It is made for a test, in the folder of another package.
		}
		if m := p.Module; m.Version != "" {
			trimmed = m.Path + "@" + m.Version + strings.TrimPrefix(trimmed, m.Path)
		}
		b.trimmed[filepath.ToSlash(p.Dir)] = trimmed
	}
}

// OnlyInTests reports whether a source file is a test, or lies in a package that only tests import.
func (b *Builder) OnlyInTests(file string) bool {
	dir := path.Dir(file)
	return strings.HasSuffix(file, "_test.go") || (b.trimmed[dir] != "" && !b.inProgram[dir])
}

// TrimPath returns the name that a source file would have in a build with -trimpath.
// Of a file in no package's folder, it keeps only the last element of an absolute path.
func (b *Builder) TrimPath(file string) string {
	dir, name := path.Split(file)
	if trimmed, ok := b.trimmed[path.Clean(dir)]; ok {
		return trimmed + "/" + name
	}
	if filepath.IsAbs(file) {
		return name
	}
	return file
}

// findTests fills in b.Tests, given the packages of the program.
func (b *Builder) findTests(ctx context.Context, patterns []string, program []*listedPackage) error {
	where := "the packages that the program has in its own module"
	candidates := slices.DeleteFunc(slices.Clone(program), func(p *listedPackage) bool { return !p.Module.Main })
	if patterns != nil {
		where = strings.Join(patterns, " ")
		var err error
		if candidates, err = b.list(ctx, append([]string{"--"}, patterns...)...); err != nil {
			return err
		}
	}
	args := []string{"-deps", "-test", "--"}
	for _, p := range candidates {
		if p.hasBenchmark() {
			b.Tests = append(b.Tests, Target{ImportPath: p.ImportPath, Dir: p.Dir, Test: true})
			args = append(args, p.ImportPath)
		}
	}
	if b.Tests == nil {
		return fmt.Errorf("%w in %s", ErrNoBenchmarks, where)
	}
	tests, err := b.list(ctx, args...)
	b.add(tests)
	return err
}

// ErrNoBenchmarks says that there is no benchmark to run.
var ErrNoBenchmarks = errors.New("found no benchmark")

var benchmarkDeclaration = regexp.MustCompile(`(?m)^func Benchmark`)

// hasBenchmark reports whether the package's tests are worth building.
func (p *listedPackage) hasBenchmark() bool {
	return slices.ContainsFunc(slices.Concat(p.TestGoFiles, p.XTestGoFiles), func(name string) bool {
		text, err := os.ReadFile(filepath.Join(p.Dir, name))
		return err != nil || benchmarkDeclaration.Match(text) // Building it says what is wrong with it.
	})
}

// OnThisMachine returns a command like cmd that builds what can run here.
func OnThisMachine(cmd gotool.Command) gotool.Command {
	here := gocmd.Command{Dir: cmd.Dir, Mod: cmd.Mod, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH}
	return gotool.Command(here.Or(gocmd.Command(cmd)))
}
