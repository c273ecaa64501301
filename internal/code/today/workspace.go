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
	loaders []*source.Loader // those that Packages has made
	spare   *source.Loader   // the latest that was made for one command, with its settings; or nil
}

// Packages loads the packages that match the patterns.
func (w *Workspace) Packages(ctx context.Context, cmd gotool.Command, patterns []string) ([]*source.Package, error) {
	l, err := source.Load(ctx, cmd, patterns...)
	if err != nil {
		return nil, problem.Wrap(problem.BadCode, err)
	}
	w.loaders = append(w.loaders, l)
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
	var l *source.Loader
	if w.loaders != nil {
		l = w.loaders[0]
	}
	inDir := func(dir string) *source.Package {
		return matched(l, func(p *source.Package) bool { return p.Dir == dir })
	}
	if slices.ContainsFunc(dirs, func(dir string) bool { return inDir(dir) == nil }) {
		l, _ = source.Load(ctx, cmd, dirs...) // What cannot be listed loads no plugins.
	}
	for _, dir := range dirs {
		if p := inDir(dir); p != nil && p.Name == "main" && l.Package("plugin") != nil && p.DependsOn(l.Package("plugin")) {
			return dir
		}
	}
	return ""
}

// matched returns the first wanted package that the patterns of l match, or nil. The loader may be nil.
func matched(l *source.Loader, wanted func(*source.Package) bool) *source.Package {
	if l != nil {
		if i := slices.IndexFunc(l.Matched, wanted); i >= 0 {
			return l.Matched[i]
		}
	}
	return nil
}

// main returns the package that pkg names, loaded as cmd would load it.
func (w *Workspace) main(ctx context.Context, cmd gotool.Command, pkg string) (*source.Loader, *source.Package, error) {
	patterns := []string{pkg}
	for _, l := range append(slices.Clip(w.loaders), w.spare) {
		p := find(l, pkg)
		if p == nil || l.Command.Dir != cmd.Dir || l.Command.Mod != cmd.Mod || l.Command.Work != cmd.Work {
			continue
		}
		if isFor(l, cmd) {
			return l, p, nil
		}
		// This command's profile remembers other settings, such as tags, and so needs another go list. If the previous
		// command had the same ones, the next may too, and are listed with it: 2 commands, then 4, 8 and so on.
		// Listing all the rest each time would be quadratic if every command had its own settings.
		if w.spare != nil && isFor(w.spare, cmd) && len(patterns) == 1 {
			patterns = commandsFrom(l, p, 2*len(w.spare.Patterns))
		}
	}
	l, err := source.Load(ctx, cmd, patterns...)
	if err != nil {
		return nil, nil, err
	}
	w.spare = l
	if p := find(l, pkg); p != nil {
		return l, p, nil
	}
	if len(l.Matched) != 1 {
		return nil, nil, fmt.Errorf("%s matches %d packages; name one main package", pkg, len(l.Matched))
	}
	return l, l.Matched[0], nil
}

// commandsFrom returns the import paths of a matched package and of the main packages after it, up to n in all.
func commandsFrom(l *source.Loader, first *source.Package, n int) []string {
	paths := []string{first.Path}
	for _, p := range l.Matched[slices.Index(l.Matched, first)+1:] {
		if p.Name == "main" && len(paths) < n {
			paths = append(paths, p.Path)
		}
	}
	return paths
}

// find returns the package that pkg names, as the loader's only pattern or by its import path, or nil.
func find(l *source.Loader, pkg string) *source.Package {
	return matched(l, func(p *source.Package) bool {
		return p.Path == pkg || (len(l.Matched) == 1 && slices.Equal(l.Patterns, []string{pkg}))
	})
}

// isFor reports whether l has loaded the build that cmd asks for.
func isFor(l *source.Loader, cmd gotool.Command) bool {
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
