package oldcode

import (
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
	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
	"github.com/pgorefresh/pgorefresh/internal/oldcode/sampled"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/match"
)

// This file completes an old tree with the modules that it depended on.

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

// maxGoMods is how many earlier versions of go.mod are read, which bounds the time spent in a long history.
const maxGoMods = 500

// addModules adds the roots of the required modules to s.tree. The versions in the profile's paths
// overrule those of its go.mod. It downloads the modules that hold sampled code, but only if the project
// has ever named them: a profile must not be able to make the go command fetch what it likes.
func (s *Side) addModules(ctx context.Context, open []*match.Sampled) error {
	l := &s.tree.layout
	for path, version := range profiledVersions(s.Samples) {
		if m, ok := l.required[path]; !ok || m.Path == path {
			l.required[path] = module.Version{Path: path, Version: version}
		}
	}
	if l.vendored() {
		return nil
	}
	wanted := l.addCached(s.code, open)
	goMod := s.code.Tree.Main.Module.GoMod
	if data, err := os.ReadFile(goMod); err == nil {
		l.nameModules(data)
	}
	unnamed := func(path string) bool { return !l.named[l.required[path].Path] }
	if repo := s.tree.repo; repo != nil && slices.ContainsFunc(wanted, unnamed) {
		for _, data := range repo.Versions(ctx, repo.Path(goMod), maxGoMods) {
			l.nameModules(data)
		}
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
		s.cfg.Progress("downloading old modules")
		got, err := s.code.Loader.Command.Download(ctx, fetch)
		if err != nil {
			return problem.Wrap(problem.NoOldCode, err)
		}
		for i, m := range got {
			if m.Dir == "" {
				failed = append(failed, m.Path+"@"+m.Version)
			} else {
				l.roots = append(l.roots, source.Root{Module: allowed[i], Version: m.Version, Folder: source.Folder{Path: m.Dir}})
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
	s.tree.lacksModules = true
	s.warnf(problem.NoOldCode, "the profiled source of %s %s, so it is matched without it; for a better match run: go mod download %s",
		what, why, strings.Join(missing, " "))
	return nil
}

// addCached adds the roots of the required modules that are in the module cache, and counts today's as named.
// It returns the paths of the others that hold open functions, unless today's
// build has the same source.
func (l *layout) addCached(code *today.Code, open []*match.Sampled) (wanted []string) {
	current := map[string]gotool.Module{}
	for _, p := range code.Tree.Packages() {
		current[p.Module.Path], l.named[p.Module.Path] = p.Module, true
	}
	holdsOpen := map[string]bool{} // every prefix of the open functions' import paths
	for _, f := range open {
		for pkg := linkname.Package(f.Name); pkg != "." && pkg != "/" && !holdsOpen[pkg]; pkg = path.Dir(pkg) {
			holdsOpen[pkg] = true
		}
	}
	for _, path := range slices.Sorted(maps.Keys(l.required)) {
		m, now := l.required[path], current[path]
		if dir := cachedDir(code.Loader.Env.GOMODCACHE, m); dir != "" {
			l.roots = append(l.roots, source.Root{Module: path, Version: m.Version, Folder: source.Folder{Path: dir}})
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
	if !pgofile.IsFolder(dir) {
		return ""
	}
	return dir
}
