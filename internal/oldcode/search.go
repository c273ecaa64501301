package oldcode

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/mod/module"

	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/match"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// searchedSource takes old code from the commit that was profiled, and from the
// module versions that the profile's paths, the commit and the profiled
// executable name.
func searchedSource(ctx context.Context, q *inquiry, open []*match.Sampled) (findings, error) {
	if len(open) == 0 {
		return findings{}, nil
	}
	q.Progress("searching history")
	tree, l := &oldTree{}, newLayout()
	found := findings{tree: tree}
	var historyErr error // It does not end the search, since the modules can be had without history.
	tree.repo, historyErr = git.Open(ctx, q.Today.Tree.Main.Dir)
	if historyErr == nil {
		var commit git.Commit
		commit, historyErr = profiledCommit(ctx, q, tree.repo)
		if commit.Hash != "" {
			l.readCommit(q, tree.repo, commit)
		}
	}
	if ctx.Err() != nil {
		return found, ctx.Err()
	}
	if q.Binary != nil {
		l.requireDeps(q.Binary.Info)
	}
	if err := found.consultLayout(ctx, q, open, l); err != nil {
		return found, err
	}
	if historyErr != nil {
		tree.lacksHistory = git.Explain(historyErr)
	} else {
		tree.lacksHistory = tree.repo.Partial()
	}
	return found, nil
}

// sourceOfEdited is like searchedSource beside a complete snapshot, which stands in for whatever cannot be had.
func sourceOfEdited(ctx context.Context, q *inquiry, open []*match.Sampled) (findings, error) {
	edited := slices.DeleteFunc(open, func(f *match.Sampled) bool {
		return inToolchain(q.Today, f) || (q.memory[f] == nil && q.Binary == nil)
	})
	found, err := searchedSource(ctx, q, edited)
	found.warnings = nil
	// Other text would be no better known than the snapshot's, and a second refresh must not change the result.
	found.funcs = slices.DeleteFunc(found.funcs, func(it finding) bool {
		_, sum := q.Today.Loader.Origin(it.old)
		e := q.memory[it.sampled]
		return e != nil && e.Func.Scheme == ssacfg.SourceScheme && e.Sum != sum
	})
	return found, err
}

// profiledCommit returns the commit that the profiled executable was built from,
// or else the one that agrees best with the samples. It returns the zero Commit
// if the work tree agrees better.
func profiledCommit(ctx context.Context, q *inquiry, repo *git.Repo) (git.Commit, error) {
	if q.Binary != nil {
		for _, setting := range q.Binary.Info.Settings {
			if setting.Key != "vcs.revision" {
				continue
			}
			if commit, err := repo.Resolve(ctx, setting.Value); err == nil {
				return commit, nil
			}
		}
	}
	var recorded time.Time
	if nanos := q.Samples.Profile.TimeNanos; nanos > 0 {
		recorded = time.Unix(0, nanos)
	}
	file := cmp.Or(q.Path, filepath.Join(q.Today.Tree.Main.Dir, "default.pgo"))
	probes := probes(q, repo)
	best, err := repo.Search(ctx, inRepo(repo, file), recorded, probes)
	if err != nil {
		return git.Commit{}, err
	}
	// A profile that is not committed yet is more likely of the work tree, which then wins a tie.
	now := scoreWorkTree(repo, probes)
	if now > best.Score || (now == best.Score && !best.ProfileCommitted) {
		return git.Commit{}, nil
	}
	return best.Commit, nil
}

func scoreWorkTree(repo *git.Repo, probes []git.Probe) float64 {
	score := 0.0
	for _, probe := range probes {
		for _, rel := range probe.Paths {
			if content, err := os.ReadFile(filepath.Join(repo.Root, rel)); err == nil {
				score += probe.Score(content)
				break
			}
		}
	}
	return score
}

// readCommit finds the modules around the main package's folder in a commit.
func (l *layout) readCommit(q *inquiry, repo *git.Repo, c git.Commit) {
	const shortHash = 12
	main := q.Today.Tree.Main
	l.read(mainFolder(q, folder{repo.FS(c), dirInRepo(repo, main.Dir), c.Hash + ":"}), main)
	l.source = Source{FromGit, c.Hash[:shortHash]}
}

// requireDeps requires the module versions that an executable was built with.
func (l *layout) requireDeps(info *debug.BuildInfo) {
	for _, dep := range info.Deps {
		used := cmp.Or(dep.Replace, dep)
		if module.Check(used.Path, used.Version) == nil {
			l.required[dep.Path] = module.Version{Path: used.Path, Version: used.Version}
		}
	}
}

// inRepo returns a file's path within the repository, or "".
func inRepo(repo *git.Repo, file string) string {
	if file == "" {
		return ""
	}
	file, _ = filepath.Abs(file) // Without an absolute path, Rel fails below.
	if dir, err := filepath.EvalSymlinks(filepath.Dir(file)); err == nil {
		file = filepath.Join(dir, filepath.Base(file))
	}
	rel, err := filepath.Rel(repo.Root, file)
	if err != nil || !filepath.IsLocal(rel) {
		return ""
	}
	return filepath.ToSlash(rel)
}

// dirInRepo returns a folder's path within the repository, or "".
func dirInRepo(repo *git.Repo, dir string) string {
	// inRepo resolves the links in a file's folder, so it is given a file in dir.
	if file := inRepo(repo, filepath.Join(dir, "x")); file != "" && dir != "" {
		return path.Dir(file)
	}
	return ""
}
