package oldcode

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/internal/oldcode/sampled"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/match"
)

// This file completes an old tree with the modules that it depended on.

// consultLayout loads found.tree from a layout and the modules that it requires,
// and consults it. The versions in the profile's paths overrule the layout's.
func (found *findings) consultLayout(ctx context.Context, q *inquiry, open []*match.Sampled, l *layout) error {
	for path, version := range profiledVersions(q.Samples) {
		if m, ok := l.required[path]; !ok || m.Path == path {
			l.required[path] = module.Version{Path: path, Version: version}
		}
	}
	if !l.vendored() {
		if err := found.addModules(ctx, q, open, l); err != nil {
			return err
		}
	}
	q.Progress("loading the profiled code")
	var err error
	if found.tree.Tree, err = q.Today.Loader.OldTree(ctx, l.roots, cmp.Or(l.mainPath, q.Today.Tree.Main.Path)); err != nil {
		return problem.Wrap(problem.BadCode, err)
	}
	found.consultTree(ctx, q, open, func(p *source.Package) Source {
		m := l.required[p.Module.Path]
		dependency := p.Module.Version != "" && m.Version != ""
		if dependency || l.source.Kind == "" {
			return Source{FromModule, m.String()}
		}
		return l.source
	})
	found.warnOfFaults(q, open)
	return nil
}

// warnOfFaults warns of the first syntax error in the old packages of the open
// functions, unless today's code has it too.
func (found *findings) warnOfFaults(q *inquiry, open []*match.Sampled) {
	for _, f := range open {
		link := linkname.Package(f.Name)
		p, now := found.tree.Package(link), q.Today.Tree.Package(link)
		if p == nil || p == now || !found.tree.Owns(p) {
			continue
		}
		for _, fault := range slices.Concat(p.Unparsed, p.Unmodelled) {
			if now == nil || !slices.Contains(slices.Concat(now.Unparsed, now.Unmodelled), fault) {
				found.warnf(problem.BadOld, "in the old code, %s; what cannot be read there is matched from the profile alone", fault)
				return
			}
		}
	}
}

// profiledVersions returns the module versions that the recorded paths name. Of
// several versions of one module, it takes the one with the most weight.
func profiledVersions(samples *sampled.Index) map[string]string {
	weight := map[module.Version]int64{}
	for _, f := range samples.Funcs {
		if _, m, ok := recording.ModuleOf(linkname.Package(f.Name), path.Dir(f.File)); ok {
			weight[m] += 1 + samples.Weight[f]
		}
	}
	all := slices.Collect(maps.Keys(weight))
	module.Sort(all)
	versions := map[string]string{}
	for _, m := range all {
		if weight[m] >= weight[module.Version{Path: m.Path, Version: versions[m.Path]}] {
			versions[m.Path] = m.Version
		}
	}
	return versions
}

// addModules adds the roots of the required modules to a layout. It downloads
// those that hold sampled code, but only if the project has ever named them: a
// profile must not be able to make the go command fetch what it likes.
func (found *findings) addModules(ctx context.Context, q *inquiry, open []*match.Sampled, l *layout) error {
	wanted := l.addCached(q, open)
	l.nameTodays(q.Today.Tree)
	unnamed := func(path string) bool { return !l.named[l.required[path].Path] }
	if repo := found.tree.repo; repo != nil && slices.ContainsFunc(wanted, unnamed) {
		l.nameEarlier(ctx, repo, q.Today.Tree.Main.Module.GoMod)
	}

	var allowed, refused, failed []string
	var fetch []gotool.Module
	for _, path := range wanted {
		m := l.required[path]
		if unnamed(path) {
			refused = append(refused, m.String())
			continue
		}
		allowed = append(allowed, path)
		fetch = append(fetch, gotool.Module{Path: m.Path, Version: m.Version})
	}
	if fetch != nil {
		q.Progress("downloading old modules")
		got, err := q.Today.Loader.Command.Download(ctx, fetch)
		if err != nil {
			return problem.Wrap(problem.NoOldCode, err)
		}
		for i, m := range got {
			if m.Dir == "" {
				failed = append(failed, m.Path+"@"+m.Version)
			} else {
				l.roots = append(l.roots, source.DirRoot(allowed[i], m.Version, m.Dir))
			}
		}
	}

	missing := slices.Concat(failed, refused)
	if missing == nil {
		return nil
	}
	what, why := missing[0], "could not be downloaded"
	if len(missing) > 1 {
		what = strconv.Itoa(len(missing)) + " modules"
	}
	if failed == nil {
		why = "is neither in the module cache nor ever named by go.mod"
	}
	found.tree.lacksModules = true
	found.warnf(problem.NoOldCode, "the profiled source of %s %s, so it is matched without it; for a better match run: go mod download %s",
		what, why, strings.Join(missing, " "))
	return nil
}

// addCached adds the roots of the required modules that are in the module cache.
// It returns the paths of the others that hold open functions, unless today's
// build has the same source.
func (l *layout) addCached(q *inquiry, open []*match.Sampled) (wanted []string) {
	current := map[string]gotool.Module{}
	for _, p := range q.Today.Tree.Packages() {
		current[p.Module.Path] = p.Module
	}
	holdsOpen := map[string]bool{} // every prefix of the open functions' import paths
	for _, f := range open {
		for pkg := linkname.Package(f.Name); pkg != "." && pkg != "/" && !holdsOpen[pkg]; pkg = path.Dir(pkg) {
			holdsOpen[pkg] = true
		}
	}
	for _, path := range slices.Sorted(maps.Keys(l.required)) {
		m, now := l.required[path], current[path]
		if dir := cachedDir(q.Today.Loader.Env.GOMODCACHE, m); dir != "" {
			l.roots = append(l.roots, source.DirRoot(path, m.Version, dir))
		} else if holdsOpen[path] && !now.Main && now.Version != m.Version {
			wanted = append(wanted, path)
		}
	}
	return wanted
}

// cachedDir returns a module's folder in the module cache, or "".
func cachedDir(cache string, m module.Version) string {
	escaped, pathErr := module.EscapePath(m.Path)
	version, versionErr := module.EscapeVersion(m.Version)
	if pathErr != nil || versionErr != nil {
		return ""
	}
	dir := filepath.Join(cache, escaped+"@"+version)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return ""
	}
	return dir
}

// nameTodays notes the module paths that today's build and its go.mod name.
func (l *layout) nameTodays(tree *source.Tree) {
	for _, p := range tree.Packages() {
		l.named[p.Module.Path] = true
	}
	if data, err := os.ReadFile(tree.Main.Module.GoMod); err == nil {
		l.nameModules(data)
	}
}

// maxGoMods is how many versions of go.mod are read, which bounds the time spent in a long history.
const maxGoMods = 500

// nameEarlier notes the module paths that earlier versions of a go.mod file name.
func (l *layout) nameEarlier(ctx context.Context, repo *git.Repo, goMod string) {
	// After an error here, fewer modules are fetched, and the warning says which.
	versions, _ := repo.Versions(ctx, inRepo(repo, goMod), maxGoMods)
	for _, data := range versions {
		l.nameModules(data)
	}
}
