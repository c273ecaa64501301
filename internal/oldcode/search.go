package oldcode

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime/debug"
	"time"

	"golang.org/x/mod/module"

	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/match"
)

// fromSearch takes the old code of some open functions from the commit that was profiled, and from the
// module versions that the profile's paths, the commit and the profiled executable name.
func (s *Side) fromSearch(ctx context.Context, open []*match.Sampled) error {
	if len(open) == 0 {
		return nil
	}
	s.cfg.Progress("searching history")
	tree := newOldTree()
	s.tree = tree
	// A lack of history does not end the search, since the modules can be had without it.
	if tree.repo, tree.lacksHistory = git.Open(ctx, s.code.Tree.Main.Dir); tree.repo != nil {
		var commit git.Commit
		if commit, tree.lacksHistory = s.profiledCommit(ctx); commit.Hash != "" {
			s.readCommit(commit)
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if s.binary != nil {
		tree.requireDeps(s.binary.Info)
	}
	err := s.fromTree(ctx, open)
	if tree.lacksHistory == nil {
		tree.lacksHistory = tree.repo.Partial()
	}
	return err
}

// profiledCommit returns the commit that the profiled executable was built from,
// or else the one that agrees best with the samples. It returns the zero Commit
// if the work tree agrees better.
func (s *Side) profiledCommit(ctx context.Context) (git.Commit, error) {
	repo := s.tree.repo
	if s.binary != nil && s.binary.Setting("vcs.revision") != "" {
		if commit, err := repo.Resolve(ctx, s.binary.Setting("vcs.revision")); err == nil {
			return commit, nil
		}
	}
	var recorded time.Time
	if nanos := s.Samples.Profile.TimeNanos; nanos > 0 {
		recorded = time.Unix(0, nanos)
	}
	file := cmp.Or(s.path, filepath.Join(s.code.Tree.Main.Dir, pgofile.DefaultName))
	return repo.Search(ctx, repo.Path(file), recorded, s.probes(repo))
}

// readCommit finds the modules around the main package's folder in a commit.
func (s *Side) readCommit(c git.Commit) {
	const shortHash = 12
	main := s.code.Tree.Main
	s.tree.read(s.mainFolder(source.Folder{Path: s.tree.repo.Dir(main.Dir), Commit: &c}), main)
	s.tree.source = Source{FromGit, c.Hash[:shortHash]}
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
