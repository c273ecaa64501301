package bridge

import (
	"context"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
)

// A Workspace keeps loaded packages, so that what several main packages share
// is loaded once. It does not notice later changes to the files, and is not
// safe for concurrent use. The zero value is ready.
type Workspace struct {
	loaded today.Workspace
}

// A Package is a package that a pattern matched.
type Package struct {
	ImportPath string
	Dir        string
	Main       bool
}

// Packages loads the packages that match the patterns, with the folder and
// build flags of opts. Refresh can then be given any of their import paths.
func (w *Workspace) Packages(ctx context.Context, opts Options, patterns ...string) ([]Package, error) {
	matched, err := w.loaded.Packages(ctx, opts.Command(), patterns)
	if err != nil {
		return nil, err
	}
	var found []Package
	for _, p := range matched {
		found = append(found, Package{ImportPath: p.Path, Dir: p.Dir, Main: p.Name == "main"})
	}
	return found, nil
}

// PluginHost returns the first of some absolute folders that holds a command which imports package plugin, or "".
func (w *Workspace) PluginHost(ctx context.Context, opts Options, dirs []string) string {
	return w.loaded.PluginHost(ctx, opts.Command(), dirs)
}
