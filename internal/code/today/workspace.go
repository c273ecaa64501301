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
	listings []listing // those that Packages has made
	spare    listing   // the latest that was made for one command, with its settings
}

// A listing is the result of one run of "go list".
type listing struct {
	*source.Loader
	patterns []string
}

// Packages loads the packages that match the patterns.
func (w *Workspace) Packages(ctx context.Context, cmd gotool.Command, patterns []string) ([]*source.Package, error) {
	l, err := newListing(ctx, cmd, patterns)
	if err != nil {
		return nil, problem.Wrap(problem.BadCode, err)
	}
	w.listings = append(w.listings, l)
	// A wildcard may match a folder that is being written, which is no reason to stop.
	wildcard := strings.Contains(strings.Join(patterns, " "), "...")
	for _, p := range l.Matched {
		if p.Name == "" && (p.Dir == "" || !wildcard) {
			return nil, notLoaded(p)
		}
	}
	return l.Matched, nil
}

// PluginHost returns the first of some folders that holds a command which imports package plugin, or "".
func (w *Workspace) PluginHost(ctx context.Context, cmd gotool.Command, dirs []string) string {
	var known listing
	if w.listings != nil {
		known = w.listings[0]
	}
	if slices.ContainsFunc(dirs, func(dir string) bool { return known.inDir(dir) == nil }) {
		known.Loader, _ = source.Load(ctx, cmd, dirs...) // What cannot be listed loads no plugins.
	}
	for _, dir := range dirs {
		if p := known.inDir(dir); p != nil && p.Name == "main" && known.Package("plugin") != nil && p.DependsOn(known.Package("plugin")) {
			return dir
		}
	}
	return ""
}

// inDir returns the matched package in a folder, or nil. The listing may be zero.
func (l listing) inDir(dir string) *source.Package {
	if l.Loader == nil {
		return nil
	}
	if i := slices.IndexFunc(l.Matched, func(p *source.Package) bool { return p.Dir == dir }); i >= 0 {
		return l.Matched[i]
	}
	return nil
}

func newListing(ctx context.Context, cmd gotool.Command, patterns []string) (listing, error) {
	loader, err := source.Load(ctx, cmd, patterns...)
	return listing{loader, patterns}, err
}

// main returns the package that pkg names, loaded as cmd would load it.
func (w *Workspace) main(ctx context.Context, cmd gotool.Command, pkg string) (*source.Loader, *source.Package, error) {
	patterns := []string{pkg}
	for _, l := range append(slices.Clip(w.listings), w.spare) {
		p := l.find(pkg)
		if p == nil || l.Command.Dir != cmd.Dir || l.Command.Mod != cmd.Mod || l.Command.Work != cmd.Work {
			continue
		}
		if l.isFor(cmd) {
			return l.Loader, p, nil
		}
		// The commands that follow may remember the same settings. As long as they do, each listing takes
		// twice as many as the last. So the work stays in proportion to their number, whatever they remember.
		if w.spare.Loader != nil && w.spare.isFor(cmd) && len(patterns) == 1 {
			patterns = l.commandsFrom(p, 2*len(w.spare.patterns))
		}
	}
	l, err := newListing(ctx, cmd, patterns)
	if err != nil {
		return nil, nil, err
	}
	w.spare = l
	if p := l.find(pkg); p != nil {
		return l.Loader, p, nil
	}
	if len(l.Matched) != 1 {
		return nil, nil, fmt.Errorf("%s matches %d packages; name one main package", pkg, len(l.Matched))
	}
	return l.Loader, l.Matched[0], nil
}

// commandsFrom returns the import paths of a matched package and of the main packages after it, up to n in all.
func (l listing) commandsFrom(first *source.Package, n int) []string {
	paths := []string{first.Path}
	for _, p := range l.Matched[slices.Index(l.Matched, first)+1:] {
		if p.Name == "main" && len(paths) < n {
			paths = append(paths, p.Path)
		}
	}
	return paths
}

// find returns the package that pkg names, as the listing's only pattern or by its import path, or nil.
func (l listing) find(pkg string) *source.Package {
	if l.Loader == nil {
		return nil
	}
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
