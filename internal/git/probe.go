package git

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
)

// A Probe judges the versions of one sampled file.
type Probe struct {
	// Paths are the places, relative to the repository's root, where the file
	// may be. In each commit the first that exists counts.
	Paths []string
	// Score says how much of the profile agrees with a version. It is called
	// once for each distinct content, and never concurrently.
	Score func(content []byte) float64
}

// A scorer totals the probes over trees. Commits share most of their trees and
// blobs, so it remembers what it learnt of each.
type scorer struct {
	objects *objectReader
	probes  []Probe
	root    *pathNode
	scores  map[version]float64
	bytes   int // given to the probes so far
}

// A version is a blob found for probes[probe].Paths[choice].
type version struct {
	probe, choice int
	blob          string
}

// A pathNode is a node in the trie of the probes' paths.
type pathNode struct {
	children map[string]*pathNode
	wanted   []version            // the paths that end here, without a blob
	found    map[string][]version // by the hash of a tree at this path
}

func newPathNode() *pathNode {
	return &pathNode{children: map[string]*pathNode{}, found: map[string][]version{}}
}

func newScorer(objects *objectReader, probes []Probe) *scorer {
	s := &scorer{objects: objects, probes: probes, root: newPathNode(), scores: map[version]float64{}}
	for i, probe := range probes {
		for j, path := range probe.Paths {
			n := s.root
			for name := range strings.SplitSeq(filepath.ToSlash(filepath.Clean(path)), "/") {
				if n.children[name] == nil {
					n.children[name] = newPathNode()
				}
				n = n.children[name]
			}
			n.wanted = append(n.wanted, version{probe: i, choice: j})
		}
	}
	return s
}

// versions returns the probed files in a tree that lies at n.
func (s *scorer) versions(n *pathNode, tree string) ([]version, error) {
	if found, ok := n.found[tree]; ok || len(n.children) == 0 {
		return found, nil
	}
	entries, err := s.objects.entries(tree, func(name []byte) bool { return n.children[string(name)] != nil })
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var found []version
	for _, e := range entries {
		child := n.children[e.name]
		if e.mode.IsDir() {
			below, err := s.versions(child, e.hash)
			if err != nil {
				return nil, err
			}
			found = append(found, below...)
		} else if e.mode.IsRegular() {
			for _, v := range child.wanted {
				v.blob = e.hash
				found = append(found, v)
			}
		}
	}
	n.found[tree] = found
	return found, nil
}

// total adds up the probes' scores for a commit's tree. It adds in the order
// of the probes, so that equal scores give exactly equal totals.
func (s *scorer) total(ctx context.Context, tree string) (float64, error) {
	found, err := s.versions(s.root, tree)
	if err != nil {
		return 0, err
	}
	chosen := make([]version, len(s.probes))
	for _, v := range found {
		if c := &chosen[v.probe]; c.blob == "" || v.choice < c.choice {
			*c = v
		}
	}
	total := 0.0
	for _, v := range chosen {
		if v.blob == "" {
			continue
		}
		v.choice = 0 // the score does not depend on the path
		score, ok := s.scores[v]
		if !ok {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			content, err := s.objects.read(v.blob, "blob")
			if err == nil {
				score = s.probes[v.probe].Score(content)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return 0, err
			}
			s.bytes += len(content)
			s.scores[v] = score
		}
		total += score
	}
	return total, ctx.Err()
}
