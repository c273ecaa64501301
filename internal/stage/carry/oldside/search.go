package oldside

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/mod/module"

	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry/history"
)

// misfitShare is the share of the weight that may fail to fit an old tree
// before it is worth saying that it is not the profiled one.
const misfitShare = 0.2

// takeNamed uses the folder or revision that the user gave.
func (f *finder) takeNamed() error {
	l, from := newLayout(), Source{Dir, f.Old}
	dir := f.Old
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(f.Dir, dir)
	}
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		if dir, err = filepath.Abs(dir); err != nil {
			return err
		}
		l.read(diskFolder(dir), f.Today.Tree.Main.Path)
	} else {
		repo, err := f.repo()
		var commit history.Commit
		if err == nil {
			commit, err = repo.Resolve(f.ctx, f.Old)
		}
		if err != nil {
			return fmt.Errorf("-old %s is not a folder, nor a git revision here (%w); give the main package's folder in the old tree, a commit, or none", f.Old, err)
		}
		from = f.readCommit(l, repo, commit)
	}
	differs := ""
	profiled := f.profiledVersions()
	for _, modulePath := range slices.Sorted(maps.Keys(profiled)) {
		if m := l.required[modulePath]; m.Path == modulePath && m.Version != profiled[modulePath] {
			differs = fmt.Sprintf("it has %s, and the profile is of %s", m, profiled[modulePath])
		}
	}
	tried, misfit, err := f.takeLayout(l, from, nil)
	switch {
	case err != nil:
		return err
	case f.Snapshot != nil && f.old.Main == f.Today.Tree.Main:
	case differs != "":
		f.warnf("-old %s is not the profiled source: %s; only what fits is used", f.Old, differs)
	case f.old.Main == nil:
		f.warnf("-old %s is not the profiled source: it has no Go package; give the main package's folder in the old tree", f.Old)
	case f.oldMisfits:
		f.warnf("-old %s is not the profiled source: %.0f%% of its sampled code does not fit, and is matched from the profile alone",
			f.Old, 100*float64(misfit)/float64(tried))
	}
	return nil
}

// takeSearched uses the commit that agrees best with the profile, or the one
// that the profiled executable was built from.
func (f *finder) takeSearched() error {
	f.Progress("searching history")
	l, from := newLayout(), Source{}
	repo, err := f.repo()
	if err != nil && !errors.Is(err, history.ErrNoRepo) {
		f.warnf("git history is not used: %v", err)
	}
	var onceNamed func()
	shallow := false
	if err == nil {
		found, err := f.search(repo)
		if f.ctx.Err() != nil {
			return f.ctx.Err()
		}
		if err != nil {
			f.warnf("git history is not used: %v", err)
		} else if shallow = found.Shallow; found.Hash != "" {
			from = f.readCommit(l, repo, found.Commit)
		}
		onceNamed = func() {
			const versions = 500                                                                   // of go.mod; it bounds the time spent in a long history
			all, _ := repo.Versions(f.ctx, inRepo(repo, f.Today.Tree.Main.Module.GoMod), versions) // without them, nothing more is fetched
			for _, data := range all {
				l.name(data)
			}
		}
	}
	if f.Binary != nil {
		for _, dep := range f.Binary.Info.Deps {
			m := module.Version{Path: dep.Path, Version: dep.Version}
			if dep.Replace != nil {
				m = module.Version{Path: dep.Replace.Path, Version: dep.Replace.Version}
			}
			if module.Check(m.Path, m.Version) == nil {
				l.required[dep.Path] = m
			}
		}
	}
	_, misfit, err := f.takeLayout(l, from, onceNamed)
	f.incomplete = f.incomplete || shallow && misfit > 0
	return err
}

// takeLayout uses the old tree that l describes, and returns takeTree's weights.
// See addModules for onceNamed.
func (f *finder) takeLayout(l *layout, from Source, onceNamed func()) (tried, misfit int64, err error) {
	for modulePath, version := range f.profiledVersions() {
		if m, ok := l.required[modulePath]; !ok || m.Path == modulePath {
			l.required[modulePath] = module.Version{Path: modulePath, Version: version}
		}
	}
	if err := f.addModules(l, onceNamed); err != nil {
		return 0, 0, err
	}
	f.Progress("loading the profiled code")
	if l.mainPath == "" {
		l.mainPath = f.Today.Tree.Main.Path
	}
	f.old = f.Today.Loader.Overlay(l.roots, l.mainPath)
	tried, misfit = f.takeTree(f.old, func(p *source.Package) Source {
		if m := l.required[p.Module.Path]; from.Kind == "" || p.Module.Version != "" && m.Version != "" {
			return Source{Module, m.String()}
		}
		return from
	})
	f.oldMisfits = float64(misfit) > misfitShare*float64(tried)
	return tried, misfit, nil
}

func (f *finder) repo() (*history.Repo, error) {
	repo, err := history.Open(f.ctx, f.Today.Tree.Main.Dir)
	if err == nil {
		f.cleanup = append(f.cleanup, repo.Close)
	}
	return repo, err
}

// inRepo returns a file's path within the repository, or "".
func inRepo(repo *history.Repo, file string) string {
	if file == "" {
		return ""
	}
	file, _ = filepath.Abs(file)
	if dir, err := filepath.EvalSymlinks(filepath.Dir(file)); err == nil {
		file = filepath.Join(dir, filepath.Base(file))
	}
	rel, err := filepath.Rel(repo.Root, file)
	if err != nil || !filepath.IsLocal(rel) {
		return ""
	}
	return filepath.ToSlash(rel)
}

// dirInRepo is inRepo for a folder.
func dirInRepo(repo *history.Repo, dir string) string {
	if file := inRepo(repo, filepath.Join(dir, "x")); file != "" && dir != "" {
		return path.Dir(file)
	}
	return ""
}

func (f *finder) readCommit(l *layout, repo *history.Repo, c history.Commit) Source {
	l.read(folder{repo.FS(c), dirInRepo(repo, f.Today.Tree.Main.Dir), c.Hash + ":"}, f.Today.Tree.Main.Path)
	const shortHash = 12
	return Source{Git, c.Hash[:shortHash]}
}

// search returns the profiled commit, or no commit if the work tree fits better.
func (f *finder) search(repo *history.Repo) (history.Found, error) {
	if f.Binary != nil {
		for _, setting := range f.Binary.Info.Settings {
			if setting.Key != "vcs.revision" {
				continue
			}
			if commit, err := repo.Resolve(f.ctx, setting.Value); err == nil {
				return history.Found{Commit: commit}, nil
			}
		}
	}
	var recorded time.Time
	if nanos := f.rec.Profile.TimeNanos; nanos > 0 {
		recorded = time.Unix(0, nanos)
	}
	probes := f.probes(repo)
	found, err := repo.Search(f.ctx, inRepo(repo, f.File), recorded, probes)
	now := 0.0
	for _, probe := range probes {
		for _, rel := range probe.Paths {
			if content, err := os.ReadFile(filepath.Join(repo.Root, rel)); err == nil {
				now += probe.Score(content)
				break
			}
		}
	}
	// A profile that is not committed yet is more likely of the work tree.
	if now > found.Score || now == found.Score && !found.ProfileCommitted {
		found.Commit = history.Commit{}
	}
	return found, err
}
