package oldcode

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/source"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/internal/problem"
)

// fromNamedSource takes old code from the folder or revision that the user gave.
func (s *Side) fromNamedSource(ctx context.Context) error {
	s.tree = newOldTree()
	if err := s.readNamed(ctx); err != nil {
		return err
	}
	otherVersion := s.tree.otherVersion(profiledVersions(s.Samples))
	if err := s.fromTree(ctx, s.open()); err != nil {
		return err
	}
	if repo := s.tree.repo; repo != nil && repo.LacksObjects() != nil {
		s.tree.lacksHistory = repo.LacksObjects()
		s.warnf(problem.BadOld, "%s cannot be read in full: %w", s.cfg.Old, s.tree.lacksHistory)
	} else if why := s.whyNotProfiled(otherVersion); why != "" {
		s.warnf(problem.BadOld, "%s is not the profiled source: %s", s.cfg.Old, why)
	}
	return nil
}

// readNamed reads the layout of the named folder or, if there is no such folder, of the named revision.
func (s *Side) readNamed(ctx context.Context) (err error) {
	dir, main := pgofile.From(s.cfg.Dir, s.cfg.Old), s.code.Tree.Main
	if pgofile.IsFolder(dir) {
		if dir, err = filepath.Abs(dir); err != nil {
			return problem.Wrap(problem.BadOld, err)
		}
		s.tree.read(s.mainFolder(source.Folder{Path: dir}), main)
		s.tree.source = Source{FromDir, s.cfg.Old}
		return nil
	}
	var commit git.Commit
	if s.tree.repo, err = git.Open(ctx, main.Dir); err == nil {
		commit, err = s.tree.repo.Resolve(ctx, s.cfg.Old)
	}
	if err != nil {
		return problem.Newf(problem.BadOld,
			"%s is not a folder, nor a git revision here (%w); give the main package's folder in the old tree, a commit, or none", s.cfg.Old, err)
	}
	s.readCommit(commit)
	return nil
}

// otherVersion describes a module that the layout has in another version than
// the one that was profiled. It returns "" if there is none.
func (l *layout) otherVersion(profiled map[string]string) string {
	for _, path := range slices.Sorted(maps.Keys(profiled)) {
		if m := l.required[path]; m.Path == path && m.Version != profiled[path] {
			return fmt.Sprintf("it has %s, and the profile is of %s", m, profiled[path])
		}
	}
	return ""
}

// whyNotProfiled says what shows that a named tree is not the profiled one, or returns "".
func (s *Side) whyNotProfiled(otherVersion string) string {
	switch tree := s.tree; {
	case s.stored != nil && tree.Main == s.code.Tree.Main:
		return "" // A refreshed profile is for today's code, so naming that is no mistake.
	case otherVersion != "":
		return otherVersion + "; only what fits is used"
	case tree.Main == nil:
		return "it has no Go package; give the main package's folder in the old tree"
	case tree.misfits():
		return fmt.Sprintf("%.0f%% of its sampled code does not fit, and is matched without it", 100*float64(tree.misfit)/float64(tree.expected))
	}
	return ""
}

// FitsNamedSource reports whether the user has named old source, and that is the profiled one.
func (s *Side) FitsNamedSource() bool {
	return s.cfg.Named() && s.tree != nil && s.tree.expected > 0 && !s.tree.misfits()
}
