// Package today holds the code that a profile is being refreshed for: its
// source, its executable, or both. Where there is source, that gives the
// model, and the executable only confirms names.
package today

import (
	"context"
	"encoding/binary"
	"go/version"
	"hash/fnv"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/machine"
	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// Code is today's program. At least one of Tree and Binary is set.
type Code struct {
	Loader *source.Loader
	Tree   *source.Tree
	Binary *machine.Binary

	program *ssacfg.Program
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
		c.Binary.Model(WithClosures(funcs))
	}
}

// WithClosures returns funcs and the closures within them.
func WithClosures(funcs []*ssacfg.Func) []*ssacfg.Func {
	var all []*ssacfg.Func
	for _, f := range funcs {
		all = slices.AppendSeq(all, f.All())
	}
	return all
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
		if strings.HasPrefix(pkg+"/", m.Path+"/") && (len(m.Path) > len(found) || found == pkg) {
			found = m.Path
		}
	}
	return found
}

// GoVersion returns the toolchain's version, such as "go1.26.8".
func (c *Code) GoVersion() string {
	if c.Tree != nil {
		return gotool.Release(c.Loader.Env.GOVERSION)
	}
	return gotool.Release(c.Binary.Info.GoVersion)
}

// CopiesRenamed reports whether the toolchain renames a closure when it
// inlines the function around it.
func (c *Code) CopiesRenamed() bool {
	return version.Compare(version.Lang(c.GoVersion()), "go1.27") < 0
}

// Sum identifies the code and the toolchain.
func (c *Code) Sum() uint64 {
	text := []byte(c.GoVersion())
	if c.Tree != nil {
		text = binary.LittleEndian.AppendUint64(text, c.Tree.Sum())
	}
	if c.Binary != nil {
		text = append(text, c.Binary.BuildID...)
	}
	h := fnv.New64a()
	h.Write(text)
	return h.Sum64()
}
