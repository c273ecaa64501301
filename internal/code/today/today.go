// Package today holds the code that a profile is being refreshed for: its
// source, its executable, or both. Where there is source, that gives the
// model, and the executable only confirms names.
package today

import (
	"context"
	"encoding/binary"
	"hash/fnv"
	"runtime/debug"
	"strings"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/inliner"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// Code is today's program. At least one of Tree and Binary is set.
type Code struct {
	Loader *source.Loader
	Tree   *source.Tree
	Binary *machine.Binary

	// Command is how the go command builds the program, with the platform and the tags filled in.
	Command gotool.Command

	workspaceNote *problem.Error // says what has become of a personal go.work
	program       *ssacfg.Program

	// Without source, these hold what has been read from the executable so far.
	packages   map[string]bool
	footprints map[string]machine.Footprint
	described  map[*ssacfg.Func]inliner.Body
}

// Program returns the functions, without bodies until Model is asked for them.
func (c *Code) Program() *ssacfg.Program {
	switch {
	case c.program != nil:
	case c.Tree != nil:
		c.program = c.Tree.Program()
	default:
		c.program = ssacfg.NewProgram(c.Binary.Index())
	}
	return c.program
}

// Model fills in the bodies of funcs and their closures. It gives up when ctx
// ends, which the caller must check.
func (c *Code) Model(ctx context.Context, funcs []*ssacfg.Func) {
	if c.Tree != nil {
		_ = c.Loader.Model(ctx, funcs) // only ever ctx's error
		return
	}
	if ctx.Err() == nil {
		c.Binary.Model(funcs)
	}
}

// Bodies models the given functions, and returns each one that has a body as
// [ssacfg.Func.WithBody] does.
func (c *Code) Bodies(ctx context.Context, funcs []*ssacfg.Func) map[*ssacfg.Func]*ssacfg.Func {
	declared := make([]*ssacfg.Func, len(funcs))
	for i, f := range funcs {
		declared[i] = f.Outermost()
	}
	c.Model(ctx, declared)
	bodies := make(map[*ssacfg.Func]*ssacfg.Func, len(funcs))
	for _, f := range funcs {
		if body := f.WithBody(); body != nil {
			bodies[f] = body
		}
	}
	return bodies
}

// HasText reports whether today's source has the declaration that a function of
// old source is or lies in, with the same name and text.
func (c *Code) HasText(old *ssacfg.Func) bool {
	now := c.Program().Func(old.Outermost().Name)
	if now == nil {
		return false
	}
	_, was := c.Loader.Origin(old)
	_, is := c.Loader.Origin(now)
	return was == is
}

// MainPath returns the import path of the main package.
func (c *Code) MainPath() string {
	if c.Tree != nil {
		return c.Tree.Main.Path
	}
	return c.Binary.Info.Path
}

// HasPackage reports whether the program has functions in a package. With source, the
// main package is also found by its import path, under which tests record it.
func (c *Code) HasPackage(pkg string) bool {
	if c.Tree != nil {
		return c.Tree.Package(pkg) != nil && len(c.Tree.Package(pkg).Funcs) > 0
	}
	if c.packages == nil {
		c.packages = map[string]bool{}
		for _, f := range c.Program().Funcs {
			c.packages[linkname.Package(f.Name)] = true
		}
	}
	return c.packages[pkg]
}

// Imports reports whether one package imports another directly. An executable does not tell.
func (c *Code) Imports(from, to string) bool {
	return c.Tree != nil && c.Tree.Package(from) != nil && c.Tree.Package(from).Imports(c.Tree.Package(to))
}

// Module returns the path of the module that holds a package, or "" for the
// standard library and for a package that is not there.
func (c *Code) Module(pkg string) string {
	if c.Tree != nil {
		switch p := c.Tree.Package(pkg); {
		case p == nil:
			return ""
		case strings.HasPrefix(p.Path, "cmd/"): // the go command calls the toolchain standard
			return "cmd"
		case p.Module.Path == "" && !p.Std:
			return p.Path
		default:
			return p.Module.Path
		}
	}
	info, found := c.Binary.Info, ""
	if pkg == "main" {
		pkg, found = info.Path, info.Path
	}
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if linkname.Within(pkg, m.Path) && (len(m.Path) > len(found) || found == pkg) {
			found = m.Path
		}
	}
	return found
}

// An Origin says whose code a function is.
type Origin uint8

// The origins.
const (
	Own Origin = iota // it is in the main package's module
	Dependency
	Standard
)

// Origin returns the origin of a function, given its link name.
func (c *Code) Origin(function string) Origin {
	switch module := c.Module(linkname.Package(function)); {
	case module == c.Module("main"):
		return Own
	case module == "":
		return Standard
	}
	return Dependency
}

// Release returns the toolchain's release.
func (c *Code) Release() compiler.Release {
	if c.Tree != nil {
		return c.Loader.Release()
	}
	return compiler.ParseRelease(c.Binary.Info.GoVersion)
}

// Sum identifies the code and the toolchain.
func (c *Code) Sum() uint64 {
	text := []byte(c.Release())
	if c.Tree != nil {
		text = binary.LittleEndian.AppendUint64(text, c.Tree.Sum())
	}
	if c.Binary != nil {
		text = append(text, c.Binary.Identity()...)
	}
	h := fnv.New64a()
	h.Write(text)
	return h.Sum64()
}

// InStd reports whether a function is the standard library's, or is not Go's at all. It need not exist today.
func (c *Code) InStd(function string) bool {
	pkg := linkname.Package(function)
	return pkg != "main" && !linkname.HasDomain(pkg) && c.Module(pkg) == ""
}
