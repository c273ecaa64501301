package bridge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/stage/recording"
)

// A Workspace keeps loaded packages, so that what several main packages share
// is loaded once. It does not notice later changes to the files, and is not
// safe for concurrent use. The zero value is ready.
type Workspace struct {
	loads []load
}

type load struct {
	*source.Loader
	patterns []string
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
	settings, err := opts.settings(nil)
	if err != nil {
		return nil, err
	}
	l, err := w.load(ctx, command(&opts, settings), patterns)
	if err != nil {
		return nil, err
	}
	var found []Package
	for _, p := range l.Matched {
		// A wildcard may match a folder that is being written, which is no reason to stop.
		if p.Name == "" && (p.Dir == "" || !strings.Contains(strings.Join(patterns, " "), "...")) {
			return nil, notLoaded(p)
		}
		found = append(found, Package{ImportPath: p.Path, Dir: p.Dir, Main: p.Name == "main"})
	}
	return found, nil
}

func notLoaded(p *source.Package) error {
	return fmt.Errorf("cannot load package %s: %s; name a main package, as for go build", p.Path, p.Err)
}

func command(opts *Options, s recording.Settings) gotool.Command {
	return gotool.Command{Dir: opts.Dir, Mod: opts.Mod, Tags: s.Tags, GOOS: s.GOOS, GOARCH: s.GOARCH, CGOEnabled: s.CGOEnabled}
}

func (w *Workspace) load(ctx context.Context, cmd gotool.Command, patterns []string) (*source.Loader, error) {
	l, err := source.Load(ctx, cmd, patterns...)
	if err == nil {
		w.loads = append(w.loads, load{l, patterns})
	}
	return l, err
}

// main returns a main package, loaded as cmd would load it.
func (w *Workspace) main(ctx context.Context, cmd gotool.Command, pkg string) (*source.Loader, *source.Package, error) {
	named := func(p *source.Package) bool { return p.Path == pkg }
	patterns := []string{pkg}
	for _, l := range w.loads {
		i := slices.IndexFunc(l.Matched, named)
		if len(l.Matched) == 1 && slices.Equal(l.patterns, []string{pkg}) {
			i = 0
		}
		if i < 0 || l.Command.Dir != cmd.Dir || l.Command.Mod != cmd.Mod {
			continue
		}
		same := func(asked, was, effective string) bool { return asked == was || asked == effective }
		if same(cmd.GOOS, l.Command.GOOS, l.Env.GOOS) && same(cmd.GOARCH, l.Command.GOARCH, l.Env.GOARCH) &&
			same(cmd.CGOEnabled, l.Command.CGOEnabled, l.Env.CGOEnabled) && same(cmd.Tags, l.Command.Tags, l.Tags()) {
			return l.Loader, l.Matched[i], nil
		}
		patterns = l.patterns // its neighbours probably remember the same platform
	}
	l, err := w.load(ctx, cmd, patterns)
	if err != nil {
		return nil, nil, err
	}
	if i := slices.IndexFunc(l.Matched, named); i >= 0 {
		return l, l.Matched[i], nil
	}
	if len(l.Matched) != 1 {
		return nil, nil, fmt.Errorf("%s matches %d packages; name one main package", pkg, len(l.Matched))
	}
	return l, l.Matched[0], nil
}
