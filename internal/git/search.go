package git

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// The bounds of a search, in commits unless said otherwise. A profile is
// mostly committed within a few dozen commits of its recording; the windows
// allow several times that, and evenly spaced commits stand for the rest.
const (
	maxListed     = 50_000    // of HEAD's history, listed but not scored
	maxListedSide = 2_000     // off HEAD's history, listed but not scored
	beforeProfile = 100       // the commit that last changed the profile, and its ancestors
	afterProfile  = 20        // those that followed it
	nearRecording = 40        // nearest in time to the recording
	recent        = 50        // the newest
	offHead       = 40        // on other branches or in reflogs: the newest, and the nearest in time
	tagged        = 10        // tags nearest in time, since production runs releases
	spread        = 16        // spaced evenly over the history, and on each side of the best
	maxScored     = 128 << 20 // bytes of source, a few seconds of parsing
)

// Found is the result of a search.
type Found struct {
	Commit
	Score            float64 // the total of the probes
	ProfileCommitted bool    // the profile in the work tree equals that in HEAD
}

// Search returns the commit on which the probes' scores add up highest.
// profilePath is relative to r.Root and may be untracked or empty; recorded is
// when the profile was made, or zero.
//
// It tries the commits around the one that last changed the profile and around
// the recording, the newest, some tags, and some that only other branches and
// reflogs hold, which finds the originals of rebased and squashed work. It then
// samples the last 50,000 commits evenly and narrows in on the best. That makes
// at most about 450 commits, and fewer once 128 MiB of source have been scored.
//
// If the profile is committed, a tie goes to the commit that last changed it,
// then to the nearest before that, then to the nearest after. Otherwise it goes
// to the newest. Commits outside HEAD's history lose every tie. With no probes,
// everything ties.
func (r *Repo) Search(ctx context.Context, profilePath string, recorded time.Time, probes []Probe) (Found, error) {
	s := &search{repo: r, scorer: newScorer(r.objects, probes), tried: map[string]bool{}}
	s.findProfile(ctx, filepath.ToSlash(profilePath))
	s.best.hash = r.head
	if s.committed && len(s.ancestors) > 0 {
		s.best = s.ancestors[0]
	}
	if len(probes) > 0 {
		if err := s.output(ctx, recorded); err != nil {
			return Found{}, err
		}
	}
	if err := ctx.Err(); err != nil {
		return Found{}, err
	}
	c, _, err := r.commit(s.best.hash)
	if err != nil {
		return Found{}, err
	}
	return Found{Commit: c, Score: s.score, ProfileCommitted: s.committed}, nil
}

type search struct {
	repo   *Repo
	scorer *scorer

	committed   bool           // see [Found.ProfileCommitted]
	ancestors   []revision     // from the commit that last changed the profile, back
	headHistory []revision     // newest first
	position    map[string]int // in headHistory

	tried map[string]bool
	best  revision
	score float64
}

// findProfile sets committed and ancestors. They are only hints, so it leaves
// them unset where a partial clone cannot supply them.
func (s *search) findProfile(ctx context.Context, path string) {
	r := s.repo
	head := r.tree(r.head)
	// Looking for an untracked file would walk the whole history.
	if e, err := head.find(path); err != nil || e.mode.IsDir() {
		return
	}
	stored, err1 := head.ReadFile(path)
	current, err2 := os.ReadFile(filepath.Join(r.Root, filepath.FromSlash(path)))
	s.committed = err1 == nil && err2 == nil && (bytes.Equal(stored, current) || isLFSPointerTo(stored, current))
	if last, _ := r.list(ctx, 1, r.head, "--", path); len(last) == 1 {
		s.ancestors, _ = r.list(ctx, beforeProfile, last[0].hash, "--")
	}
}

func isLFSPointerTo(pointer, content []byte) bool {
	return bytes.HasPrefix(pointer, []byte("version ")) &&
		bytes.Contains(pointer, fmt.Appendf(nil, "\noid sha256:%x\n", sha256.Sum256(content)))
}

func (s *search) output(ctx context.Context, recorded time.Time) (err error) {
	if s.headHistory, err = s.repo.list(ctx, maxListed, s.repo.head, "--"); err != nil {
		return err
	}
	s.position = make(map[string]int, len(s.headHistory))
	for i, rev := range s.headHistory {
		s.position[rev.hash] = i
	}
	// The windows take turns, likeliest first, so that a large one cannot use
	// up the budget. Half of it is kept for the narrowing.
	windows := s.windows(ctx, recorded)
	for i := range beforeProfile {
		for _, w := range windows {
			if i < len(w) && s.scorer.bytes < maxScored/2 {
				if err := s.try(ctx, w[i]); err != nil {
					return err
				}
			}
		}
	}
	return s.narrow(ctx)
}

// windows returns lists of likely commits, each in order of likelihood.
func (s *search) windows(ctx context.Context, recorded time.Time) [][]revision {
	// A broken ref or reflog must not spoil the search of HEAD's history.
	side, _ := s.repo.list(ctx, maxListedSide, "--branches", "--remotes", "--tags", "--reflog", "--not", s.repo.head, "--")
	tags, _ := s.repo.list(ctx, 0, "--no-walk", "--tags", "--")

	windows := [][]revision{s.ancestors, first(s.headHistory, recent), first(side, offHead)}
	when := time.Unix(s.headHistory[0].committed, 0)
	if len(s.ancestors) > 0 {
		when = time.Unix(s.ancestors[0].authored, 0)
		at := s.position[s.ancestors[0].hash]
		after := slices.Clone(s.headHistory[max(0, at-afterProfile):at])
		slices.Reverse(after)
		windows = append(windows, after)
	}
	if !recorded.IsZero() {
		when = recorded
		windows = append(windows, nearest(s.headHistory, when, nearRecording))
	}
	return append(windows, nearest(side, when, offHead), nearest(tags, when, tagged))
}

func first(revs []revision, n int) []revision { return revs[:min(n, len(revs))] }

// nearest returns the n commits nearest to a time. A rebase changes the
// committer's date and keeps the author's, so either counts.
func nearest(revs []revision, when time.Time, n int) []revision {
	t := when.Unix()
	distance := func(r revision) int64 {
		return min(max(r.committed-t, t-r.committed), max(r.authored-t, t-r.authored))
	}
	revs = slices.Clone(revs)
	slices.SortStableFunc(revs, func(a, b revision) int { return cmp.Compare(distance(a), distance(b)) })
	return first(revs, n)
}

// narrow samples HEAD's history evenly, then at ever finer steps around the
// best commit. Agreement with a profile falls off on both sides of the profiled
// commit, so the best coarse sample lies near it.
func (s *search) narrow(ctx context.Context) error {
	at, reach := 0, spread
	for step := len(s.headHistory)/spread + 1; ; step = (step + 1) / 2 {
		for i := -reach; i <= reach && s.scorer.bytes < maxScored; i++ {
			if err := s.try(ctx, s.headHistory[min(max(at+i*step, 0), len(s.headHistory)-1)]); err != nil {
				return err
			}
		}
		best, inHead := s.position[s.best.hash]
		if !inHead || step == 1 {
			return nil
		}
		// Distant commits differ in many files, and so cost much to score. More are tried once the steps are short.
		at, reach = best, 1
		if step <= spread {
			reach = spread
		}
	}
}

// try scores a commit, once, and keeps it if it is the best so far.
func (s *search) try(ctx context.Context, rev revision) error {
	if s.tried[rev.hash] {
		return nil
	}
	score, err := s.scorer.total(ctx, rev.tree)
	if err != nil {
		return err
	}
	winsTie := score == s.score && slices.Compare(s.rank(rev), s.rank(s.best)) < 0
	if len(s.tried) == 0 || score > s.score || winsTie {
		s.best, s.score = rev, score
	}
	s.tried[rev.hash] = true
	return nil
}

// rank orders commits of equal score: the lowest wins.
func (s *search) rank(rev revision) []int64 {
	const ancestor, older, newer, elsewhere = 0, 1, 2, 3
	at, inHead := s.position[rev.hash]
	if s.committed && len(s.ancestors) > 0 {
		if i := slices.Index(s.ancestors, rev); i >= 0 {
			return []int64{ancestor, int64(i)}
		}
		if profile, ok := s.position[s.ancestors[0].hash]; inHead && (!ok || at < profile) {
			return []int64{newer, -int64(at)}
		}
	}
	if inHead {
		return []int64{older, int64(at)}
	}
	return []int64{elsewhere, -rev.committed}
}
