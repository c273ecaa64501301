package oldside

import (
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
)

// profiledVersions returns the module versions that the recorded paths name.
func (f *finder) profiledVersions() map[string]string {
	weight := map[module.Version]int64{}
	for _, s := range f.rec.Funcs {
		before, after, ok := strings.Cut(path.Dir(s.File), "@")
		version, rel, _ := strings.Cut(after, "/")
		modulePath := strings.TrimSuffix(strings.TrimSuffix(linkname.Package(s.Name), rel), "/")
		if unescaped, err := module.UnescapeVersion(version); err == nil {
			version = unescaped
		}
		escaped, _ := module.EscapePath(modulePath)
		if ok && module.Check(modulePath, version) == nil && (strings.HasSuffix(before, modulePath) || strings.HasSuffix(before, escaped)) {
			weight[module.Version{Path: modulePath, Version: version}] += 1 + f.rec.Weight[s]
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

// addModules adds the roots of the required modules. It downloads those that
// hold sampled code, if the project has ever named them: a profile must not be
// able to make the go command fetch what it likes. Before it refuses one, it
// calls onceNamed, if that is not nil, to add the names in earlier go.mod files.
func (f *finder) addModules(l *layout, onceNamed func()) error {
	current := map[string]*source.Package{}
	for _, p := range f.Today.Tree.Packages() {
		current[p.Module.Path], l.named[p.Module.Path] = p, true
	}
	if data, err := os.ReadFile(f.Today.Tree.Main.Module.GoMod); err == nil {
		l.name(data)
	}
	sampled := map[string]bool{}
	for _, s := range f.open() {
		for link := linkname.Package(s.Name); link != "." && link != "/" && !sampled[link]; link = path.Dir(link) {
			sampled[link] = true
		}
	}
	vendored := slices.ContainsFunc(l.roots, func(r source.Root) bool { return r.Module == "" })
	var fetch []gotool.Module
	var imported, refused []string
	for _, modulePath := range slices.Sorted(maps.Keys(l.required)) {
		m := l.required[modulePath]
		if dir := f.cached(m); dir != "" && !vendored {
			l.roots = append(l.roots, source.DirRoot(modulePath, m.Version, dir))
			continue
		}
		if now := current[modulePath]; vendored || !sampled[modulePath] || now != nil && (now.Module.Main || now.Module.Version == m.Version) {
			continue
		}
		if !l.named[m.Path] && onceNamed != nil {
			onceNamed()
			onceNamed = nil
		}
		if l.named[m.Path] {
			fetch, imported = append(fetch, gotool.Module{Path: m.Path, Version: m.Version}), append(imported, modulePath)
		} else {
			refused = append(refused, m.String())
		}
	}
	var failed []string
	if fetch != nil {
		f.Progress("downloading old modules")
		got, err := f.Today.Loader.Command.Download(f.ctx, fetch)
		if err != nil {
			return err
		}
		for i, m := range got {
			if m.Dir == "" {
				failed = append(failed, m.Path+"@"+m.Version)
			} else {
				l.roots = append(l.roots, source.DirRoot(imported[i], m.Version, m.Dir))
			}
		}
	}
	if missing := slices.Concat(failed, refused); missing != nil {
		what, why := missing[0], "could not be downloaded"
		if len(missing) > 1 {
			what = strconv.Itoa(len(missing)) + " modules"
		}
		if failed == nil {
			why = "is neither in the module cache nor ever named by go.mod"
		}
		f.incomplete = true
		f.warnf("the profiled source of %s %s, so it is matched from the profile alone; for a better match run: go mod download %s",
			what, why, strings.Join(missing, " "))
	}
	return nil
}

// cached returns a module's folder in the module cache, or "".
func (f *finder) cached(m module.Version) string {
	escaped, err := module.EscapePath(m.Path)
	version, versionErr := module.EscapeVersion(m.Version)
	if err != nil || versionErr != nil {
		return ""
	}
	dir := filepath.Join(f.Today.Loader.Env.GOMODCACHE, escaped+"@"+version)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return ""
	}
	return dir
}
