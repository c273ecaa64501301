package gotool

import (
	"context"
	"os"

	"golang.org/x/mod/module"

	"github.com/pgorefresh/pgorefresh/internal/gocmd"
)

// A Package is part of what "go list" says about a package.
type Package struct {
	ImportPath string
	Name       string
	Dir        string
	Standard   bool
	DepOnly    bool    // no pattern named it
	Module     *Module // nil in the standard library
	GoFiles    []string
	CgoFiles   []string
	SFiles     []string
	Imports    []string
	ImportMap  map[string]string
	Error      *struct{ Err string }
}

// A Module is a module of the build, or one that was downloaded.
type Module struct {
	Path    string
	Version string
	Dir     string // empty if it is vendored or could not be had
	GoMod   string
	Main    bool
}

const listFields = "-json=ImportPath,Name,Dir,Standard,DepOnly,Module,GoFiles,CgoFiles,SFiles,Imports,ImportMap,Error"

// List describes the packages that match the patterns and all that they
// import, dependencies first. It compiles nothing. A package with errors is
// listed with them.
func (c Command) List(ctx context.Context, patterns ...string) ([]*Package, error) {
	args := append(c.runner().Args("list"), "-e", "-deps", "-pgo=off", "-buildvcs=false", listFields, "--")
	out, err := c.runner().Output(ctx, nil, append(args, patterns...)...)
	if err != nil {
		return nil, err
	}
	return gocmd.DecodeAll[Package](out)
}

// Download puts the given versions into the module cache and returns them
// with their folders. One that is malformed or cannot be had has no Dir. It
// runs outside any module, so no go.mod or go.sum changes.
func (c Command) Download(ctx context.Context, mods []Module) ([]Module, error) {
	// GOFLAGS may name files of the user's module, which mean nothing outside it.
	args := []string{"mod", "download", "-json", "-modfile=", "-overlay=", "--"}
	fixedArgs := len(args)
	for _, m := range mods {
		if module.Check(m.Path, m.Version) == nil {
			args = append(args, m.Path+"@"+m.Version)
		}
	}
	var got []*Module
	if len(args) > fixedArgs {
		empty, err := os.MkdirTemp("", "pgorefresh-download-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(empty) //nolint:errcheck // nothing is lost with it
		c.Dir, c.Work = empty, "off"
		// The exit status only repeats what the output says of each module.
		out, _ := c.runner().Output(ctx, nil, args...)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if got, err = gocmd.DecodeAll[Module](out); err != nil {
			return nil, err
		}
	}
	result := make([]Module, len(mods))
	for i, m := range mods {
		result[i] = Module{Path: m.Path, Version: m.Version}
		for _, g := range got {
			if g.Path == m.Path && g.Version == m.Version {
				result[i].Dir = g.Dir
			}
		}
	}
	return result, nil
}
