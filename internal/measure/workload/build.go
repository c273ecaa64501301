package workload

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
)

// A Build is the program as one profile compiles it.
type Build struct {
	Name string // completes "the build ..." in an error

	edges edges.Weights // nil without PGO
	pgo   string        // the value of go build's -pgo, which may be another build's profile

	// A build can borrow an earlier one's profile as pgo, to find most packages in the build cache.
	// Then own lists the packages that would compile differently, and those get the profile in ownFile.
	own     []string
	ownFile string

	// testedMainFile holds the profile for the main package in a test binary, which
	// knows that package by its import path and not as "main".
	testedMainFile string

	overlay string // the value of go build's -overlay, or ""
}

// Prepare returns the build with a profile, which is nil for none. It compiles nothing.
// The build shares all the packages that it can with the earlier ones.
func (b *Builder) Prepare(name string, p *profile.Profile) (*Build, error) {
	build := &Build{Name: name, edges: edges.Usable(p), pgo: "off"}
	if len(build.edges) == 0 {
		return build, nil
	}
	var err error
	asTested := func(name string) string { return linkname.Move(name, "main", b.Program.ImportPath) }
	if build.testedMainFile, err = b.folder.Store(build.edges.Text(asTested)); err != nil {
		return nil, err
	}
	if base, differing := b.nearest(build.edges); base != nil {
		build.pgo, build.own = base.pgo, differing
		build.ownFile, err = b.folder.Store(build.edges.Text(func(name string) string { return name }))
		return build, err
	}

	data, err := pgofile.Encode(p)
	if err != nil {
		return nil, err
	}
	build.pgo, err = b.folder.Store(data)
	b.whole = append(b.whole, build)
	return build, err
}

// AddedPackage is the last element of the import path of the package that [Builder.PrepareWith] adds.
const AddedPackage = "pgorefreshrecorder"

// PrepareWith returns a build without PGO in which the main package imports one more, with the given source. That may use
// //go:linkname freely. No file of the user's changes, and no function moves or is renumbered. It cannot have [UsualLayout].
func (b *Builder) PrepareWith(name string, source []byte) (*Build, error) {
	importer := fmt.Appendf(nil, "package main\n\nimport _ %q\n", b.Program.ImportPath+"/"+AddedPackage)
	// The go command takes one overlay, so the user's must be part of this one.
	replaced, err := gocmd.ReadOverlay(b.gocmd.Dir, b.env.GOFLAGS)
	if err != nil {
		return nil, err
	}
	for file, text := range map[string][]byte{AddedPackage + ".go": importer, filepath.Join(AddedPackage, "recorder.go"): source} {
		stored, err := b.folder.Store(text)
		if err != nil {
			return nil, err
		}
		replaced[filepath.Join(b.mainDir, file)] = stored
	}
	overlay, _ := json.Marshal(map[string]gocmd.Overlay{"Replace": replaced}) // This cannot fail for strings.
	file, err := b.folder.Store(overlay)
	return &Build{Name: name, pgo: "off", overlay: file}, err
}

// A Layout is an order of the functions in an executable.
type Layout int

// Any value but these is the seed of a random order. All but UsualLayout leave out
// the debugging information, since that is most of the linker's work.
const (
	UsualLayout  Layout = 0  // exactly that of the user's own build
	ShippedOrder Layout = -1 // the order of UsualLayout, without the debugging information
)

// Link builds a target, and returns the path of its executable. Only the first call for a build compiles, since later ones find
// the packages in the build cache. Several calls may run at once.
func (b *Builder) Link(ctx context.Context, build *Build, target Target, layout Layout) (string, error) {
	dir, err := os.MkdirTemp(string(b.folder), "")
	if err != nil {
		return "", err
	}
	args := b.gocmd.Args("build")
	if target.Test {
		args = append(b.gocmd.Args("test"), "-c", "-vet=off")
	}
	// Given a folder, the go command gives the executable its usual name, which the program may look at.
	args = append(args, "-buildvcs=false", "-o", dir+string(filepath.Separator))
	args = slices.Concat(args, b.profileFlags(build, target), b.linkerFlags(build, layout), []string{target.ImportPath})

	if err := b.runGo(ctx, args); err != nil {
		return "", err
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	if len(files) != 1 {
		return "", fmt.Errorf("building %s gave no executable; name a main package", target.ImportPath)
	}
	return filepath.Join(dir, files[0].Name()), nil
}

// runGo runs a build. If that is interrupted, neither a compiler nor its files stay behind.
func (b *Builder) runGo(ctx context.Context, args []string) error {
	var stderr strings.Builder
	cmd := b.gocmd.Prepare(ctx, []string{"GOTMPDIR=" + string(b.folder)}, args...)
	cmd.Stderr = &stderr
	isolate(cmd)
	err := cmd.Run()
	killGroup(cmd.Process)
	if err != nil {
		return gocmd.Explain(ctx, args[0], stderr.String(), err)
	}
	return nil
}

// profileFlags returns the flags that give each package its profile. The compiler
// takes the last -pgoprofile, and the go command the last -gcflags that matches.
func (b *Builder) profileFlags(build *Build, target Target) []string {
	flags := []string{"-pgo=" + build.pgo}
	override := func(pkg, file string) {
		flags = append(flags, fmt.Sprintf(`-gcflags=%s=%s "-pgoprofile=%s"`, pkg, b.userFlags("gcflags", pkg == target.ImportPath), file))
	}
	for _, pkg := range build.own {
		override(pkg, build.ownFile)
	}
	if target.Test && build.testedMainFile != "" {
		override(b.Program.ImportPath, build.testedMainFile)
	}
	return flags
}

func (b *Builder) linkerFlags(build *Build, layout Layout) []string {
	if layout == UsualLayout {
		return nil
	}
	flags := fmt.Sprintf("-ldflags=%s -s -w -randlayout=%d", b.userFlags("ldflags", true), max(0, layout))
	if build.overlay != "" {
		return []string{flags + " -checklinkname=0", "-overlay=" + build.overlay}
	}
	return []string{flags}
}

// userFlags returns what GOFLAGS passes to a tool, which a flag of the same name would otherwise replace.
// Without a pattern, that applies only to a package that is named on the command line.
func (b *Builder) userFlags(name string, named bool) string {
	value := gocmd.Flag(b.env.GOFLAGS, name)
	if flags, forAll := strings.CutPrefix(value, "all="); forAll {
		return flags
	}
	if named && strings.HasPrefix(value, "-") {
		return value
	}
	return ""
}
