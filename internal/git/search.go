package git

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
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

// A Probe judges the versions of one sampled file.
type Probe struct {
	// Paths are the places, from the top of the repository, where the file
	// may be. In each commit the first that exists counts.
	Paths []string

	// Score says how much of the profile agrees with a version. The commits
	// share most versions, and each is scored once.
	Score func(content []byte) float64
}

// Search returns the commit on which the probes' scores add up highest, or the zero Commit if
// that is the work tree. The profile is at profilePath, which may be untracked or empty.
// It was made at the time recorded, which may be zero.
//
// It tries the commits around the one that last changed the profile and around
// the recording, the newest, some tags, and some that only other branches and
// reflogs hold, which finds the originals of rebased and squashed work. It then
// samples the last 50,000 commits evenly and narrows in on the best. That makes
// at most about 450 commits, and fewer once 128 MiB of source have been scored.
//
// If the profile is committed, a tie goes to the commit that last changed it,
// then to the nearest before that, then to the nearest after. Otherwise it goes
// to the work tree, and then to the newest. Commits outside HEAD's history lose every tie.
func (r *Repo) Search(ctx context.Context, profilePath string, recorded time.Time, probes []Probe) (Commit, error) {
	s := &search{repo: r, probes: probes, scores: map[version]float64{}, tried: map[string]bool{}, best: r.head}
	s.findProfile(ctx, profilePath)
	if s.committed && len(s.ancestors) > 0 {
		s.best = s.ancestors[0]
	}
	if len(probes) > 0 {
		if err := s.run(ctx, recorded); err != nil {
			return Commit{}, fmt.Errorf("%w; %s", err, mendIt)
		}
	}
	if now := s.scoreWorkTree(); now > s.score || (now == s.score && !s.committed) {
		return Commit{}, ctx.Err()
	}
	return s.best, ctx.Err()
}

type search struct {
	repo   *Repo
	probes []Probe

	committed   bool           // the profile in the work tree equals that in HEAD
	ancestors   []Commit       // from the commit that last changed the profile, back
	headHistory []Commit       // newest first
	position    map[string]int // in headHistory

	tried  map[string]bool
	scores map[version]float64
	scored int // bytes given to the probes so far
	best   Commit
	score  float64
}

// A version is one content of the file of probes[probe].
type version struct {
	probe int
	hash  string
}

// findProfile sets committed and ancestors. They are only hints, so it leaves
// them unset where a partial clone cannot supply them.
func (s *search) findProfile(ctx context.Context, path string) {
	r := s.repo
	// Looking for an untracked file would walk the whole history.
	if _, err := r.head.findFile(path); err != nil {
		return
	}
	stored, err1 := r.head.ReadFile(path)
	current, err2 := os.ReadFile(filepath.Join(r.Root, path))
	s.committed = err1 == nil && err2 == nil && (bytes.Equal(stored, current) || isLFSPointerTo(stored, current))
	if last, _ := r.list(ctx, 1, r.head.Hash, "--", path); len(last) == 1 {
		s.ancestors, _ = r.list(ctx, beforeProfile, last[0].Hash, "--")
	}
}

func isLFSPointerTo(pointer, content []byte) bool {
	return bytes.HasPrefix(pointer, []byte("version ")) &&
		bytes.Contains(pointer, fmt.Appendf(nil, "\noid sha256:%x\n", sha256.Sum256(content)))
}

func (s *search) run(ctx context.Context, recorded time.Time) (err error) {
	if s.headHistory, err = s.repo.list(ctx, maxListed, s.repo.head.Hash, "--"); err != nil {
		return err
	}
	s.position = make(map[string]int, len(s.headHistory))
	for i, rev := range s.headHistory {
		s.position[rev.Hash] = i
	}
	// The first commit of each window is tried, then the second of each, and so on, so that
	// one window cannot use up maxScored. Half of that is kept for narrow.
	windows := s.windows(ctx, recorded)
	for i := range beforeProfile {
		for _, w := range windows {
			if i < len(w) && s.scored < maxScored/2 {
				if err := s.try(w[i]); err != nil {
					return err
				}
			}
		}
	}
	return s.narrow()
}

// windows returns lists of likely commits, each in order of likelihood.
func (s *search) windows(ctx context.Context, recorded time.Time) [][]Commit {
	// A broken ref or reflog must not spoil the search of HEAD's history.
	side, _ := s.repo.list(ctx, maxListedSide, "--branches", "--remotes", "--tags", "--reflog", "--not", s.repo.head.Hash, "--")
	tags, _ := s.repo.list(ctx, 0, "--no-walk", "--tags", "--")

	windows := [][]Commit{s.ancestors, first(s.headHistory, recent), first(side, offHead)}
	when := time.Unix(s.headHistory[0].committed, 0)
	if len(s.ancestors) > 0 {
		when = time.Unix(s.ancestors[0].authored, 0)
		at := s.position[s.ancestors[0].Hash]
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

func first(revs []Commit, n int) []Commit { return revs[:min(n, len(revs))] }

// nearest returns the n commits nearest to a time. A rebase changes the
// committer's date and keeps the author's, so either counts.
func nearest(revs []Commit, when time.Time, n int) []Commit {
	t := when.Unix()
	distance := func(r Commit) int64 {
		return min(max(r.committed-t, t-r.committed), max(r.authored-t, t-r.authored))
	}
	revs = slices.Clone(revs)
	slices.SortStableFunc(revs, func(a, b Commit) int { return cmp.Compare(distance(a), distance(b)) })
	return first(revs, n)
}

// narrow samples HEAD's history evenly, then at ever finer steps around the
// best commit. Agreement with a profile falls off on both sides of the profiled
// commit, so the best coarse sample lies near it.
func (s *search) narrow() error {
	at, reach := 0, spread
	for step := len(s.headHistory)/spread + 1; ; step = (step + 1) / 2 {
		for i := -reach; i <= reach && s.scored < maxScored; i++ {
			if err := s.try(s.headHistory[min(max(at+i*step, 0), len(s.headHistory)-1)]); err != nil {
				return err
			}
		}
		best, inHead := s.position[s.best.Hash]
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
func (s *search) try(rev Commit) error {
	if s.tried[rev.Hash] {
		return nil
	}
	score, err := s.total(rev)
	if err != nil {
		return err
	}
	winsTie := score == s.score && slices.Compare(s.rank(rev), s.rank(s.best)) < 0
	if len(s.tried) == 0 || score > s.score || winsTie {
		s.best, s.score = rev, score
	}
	s.tried[rev.Hash] = true
	return nil
}

// total adds up the probes' scores for a commit. A file that the clone lacks scores 0.
func (s *search) total(c Commit) (float64, error) {
	total := 0.0
	for i, probe := range s.probes {
		for _, path := range probe.Paths {
			hash, err := c.findFile(path)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return 0, err
			}
			v := version{i, hash}
			if _, known := s.scores[v]; !known {
				s.scores[v] = 0
				if content, err := c.objects.read(hash, "blob"); err == nil {
					s.scores[v], s.scored = probe.Score(content), s.scored+len(content)
				} else if !errors.Is(err, fs.ErrNotExist) {
					return 0, err
				}
			}
			total += s.scores[v]
			break
		}
	}
	return total, nil
}

// scoreWorkTree is like total for the files on disk.
func (s *search) scoreWorkTree() (total float64) {
	for _, probe := range s.probes {
		for _, path := range probe.Paths {
			if content, err := os.ReadFile(filepath.Join(s.repo.Root, path)); err == nil {
				total += probe.Score(content)
				break
			}
		}
	}
	return total
}

// rank orders commits of equal score: the lowest wins.
func (s *search) rank(rev Commit) []int64 {
	const ancestor, older, newer, elsewhere = 0, 1, 2, 3
	at, inHead := s.position[rev.Hash]
	if s.committed && len(s.ancestors) > 0 {
		if i := slices.Index(s.ancestors, rev); i >= 0 {
			return []int64{ancestor, int64(i)}
		}
		if profile, ok := s.position[s.ancestors[0].Hash]; inHead && (!ok || at < profile) {
			return []int64{newer, -int64(at)}
		}
	}
	if inHead {
		return []int64{older, int64(at)}
	}
	return []int64{elsewhere, -rev.committed}
}
