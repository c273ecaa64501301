package today

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// A Workspace keeps loaded packages, so that what several main packages share is
// loaded once. The zero value is ready.
type Workspace struct {
	listings []listing
}

// A listing is the result of one run of "go list".
type listing struct {
	*source.Loader
	patterns []string
}

// Packages loads the packages that match the patterns.
func (w *Workspace) Packages(ctx context.Context, cmd gotool.Command, patterns []string) ([]*source.Package, error) {
	l, err := w.list(ctx, cmd, patterns)
	if err != nil {
		return nil, problem.Wrap(problem.BadCode, err)
	}
	// A wildcard may match a folder that is being written, which is no reason to stop.
	wildcard := strings.Contains(strings.Join(patterns, " "), "...")
	for _, p := range l.Matched {
		if p.Name == "" && (p.Dir == "" || !wildcard) {
			return nil, notLoaded(p)
		}
	}
	return l.Matched, nil
}

func (w *Workspace) list(ctx context.Context, cmd gotool.Command, patterns []string) (listing, error) {
	loader, err := source.Load(ctx, cmd, patterns...)
	if err != nil {
		return listing{}, err
	}
	l := listing{loader, patterns}
	w.listings = append(w.listings, l)
	return l, nil
}

// main returns the package that pkg names, loaded as cmd would load it.
func (w *Workspace) main(ctx context.Context, cmd gotool.Command, pkg string) (*source.Loader, *source.Package, error) {
	patterns := []string{pkg}
	for _, l := range w.listings {
		p := l.find(pkg)
		if p == nil || l.Command.Dir != cmd.Dir || l.Command.Mod != cmd.Mod || l.Command.Work != cmd.Work {
			continue
		}
		if l.isFor(cmd) {
			return l.Loader, p, nil
		}
		// The packages that were listed with this one probably remember the same platform.
		patterns = l.patterns
	}
	l, err := w.list(ctx, cmd, patterns)
	if err != nil {
		return nil, nil, err
	}
	if p := l.find(pkg); p != nil {
		return l.Loader, p, nil
	}
	if len(l.Matched) != 1 {
		return nil, nil, fmt.Errorf("%s matches %d packages; name one main package", pkg, len(l.Matched))
	}
	return l.Loader, l.Matched[0], nil
}

// find returns the package that pkg names, as the listing's only pattern or by its import path, or nil.
func (l listing) find(pkg string) *source.Package {
	if len(l.Matched) == 1 && slices.Equal(l.patterns, []string{pkg}) {
		return l.Matched[0]
	}
	if i := slices.IndexFunc(l.Matched, func(p *source.Package) bool { return p.Path == pkg }); i >= 0 {
		return l.Matched[i]
	}
	return nil
}

// isFor reports whether the listing is of the build that cmd asks for.
func (l listing) isFor(cmd gotool.Command) bool {
	// A setting agrees if it is the one that took effect, or if it was asked for in the same
	// way before. The latter covers a setting that both commands leave to the environment.
	same := func(asked, askedBefore, effective string) bool { return asked == askedBefore || asked == effective }
	effective := l.Effective()
	if cmd.Tags != "" && slices.Equal(gocmd.SplitTags(cmd.Tags), gocmd.SplitTags(effective.Tags)) {
		cmd.Tags = effective.Tags // It is only another spelling.
	}
	return same(cmd.GOOS, l.Command.GOOS, effective.GOOS) &&
		same(cmd.GOARCH, l.Command.GOARCH, effective.GOARCH) &&
		same(cmd.CGOEnabled, l.Command.CGOEnabled, effective.CGOEnabled) &&
		same(cmd.FIPS140, l.Command.FIPS140, effective.FIPS140) &&
		same(cmd.Tags, l.Command.Tags, effective.Tags)
}
