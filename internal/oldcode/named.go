package oldcode

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/internal/problem"
	"github.com/pgorefresh/pgorefresh/match"
)

// namedSource takes old code from the folder or revision that the user gave.
func namedSource(ctx context.Context, q *inquiry, open []*match.Sampled) (findings, error) {
	found := findings{tree: &oldTree{}}
	l := newLayout()
	dir := q.Old
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(q.Dir, dir)
	}
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		if dir, err = filepath.Abs(dir); err != nil {
			return found, problem.Wrap(problem.BadOld, err)
		}
		l.read(mainFolder(q, diskFolder(dir)), q.Today.Tree.Main)
		l.source = Source{FromDir, q.Old}
	} else {
		var commit git.Commit
		found.tree.repo, err = git.Open(ctx, q.Today.Tree.Main.Dir)
		if err == nil {
			commit, err = found.tree.repo.Resolve(ctx, q.Old)
		}
		if err != nil {
			return found, problem.Newf(problem.BadOld,
				"%s is not a folder, nor a git revision here (%w); give the main package's folder in the old tree, a commit, or none", q.Old, err)
		}
		l.readCommit(q, found.tree.repo, commit)
	}

	otherVersion := l.otherVersion(profiledVersions(q.Samples))
	if err := found.consultLayout(ctx, q, open, l); err != nil {
		return found, err
	}
	if repo := found.tree.repo; repo != nil && repo.LacksObjects() != nil {
		found.tree.lacksHistory = repo.LacksObjects()
		found.warnf(problem.BadOld, "%s cannot be read in full: %w", q.Old, found.tree.lacksHistory)
	} else if why := whyNotProfiled(q, found.tree, otherVersion); why != "" {
		found.warnf(problem.BadOld, "%s is not the profiled source: %s", q.Old, why)
	}
	return found, nil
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
func whyNotProfiled(q *inquiry, tree *oldTree, otherVersion string) string {
	switch {
	case q.Snapshot != nil && tree.Main == q.Today.Tree.Main:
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
	return s.inquiry.Named() && s.tree != nil && s.tree.expected > 0 && !s.tree.misfits()
}
