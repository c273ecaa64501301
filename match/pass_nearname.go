package match

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// proposeNearNames finds new functions nearby whose names are few edits away.
func proposeNearNames(m *matcher, n *node) []*ssacfg.Func {
	if n.parent != nil || m.NameDistance <= 0 {
		return nil
	}
	var all []Candidate
	for _, f := range m.index.sharingWords(n) {
		if edits, near := m.nameDistance(n.name, f.Name); edits <= m.NameDistance && (near > 0 || m.NameDistance > DefaultNameDistance) {
			all = append(all, Candidate{Func: f, Score: near})
		}
	}
	return bestOf(all)
}

// admitNearName never takes a name alone.
func admitNearName(_ *matcher, n *node, c Candidate) bool {
	if c.Body < 0 {
		return c.Graph >= someGraph || c.Graph < 0 && c.Name >= sameBareName && sameFile(n.old, c.Func)
	}
	// Read and Write have near names and like bodies, so without callers it takes more of one.
	namesake := ssacfg.KeyOf(c.Func.Name) == n.key
	return c.Body >= strongBody || c.convincingBody() && c.Body >= (fairBody+strongBody)/2 ||
		c.Body >= weakBody && (c.Graph >= someGraph || c.Name >= sameName || namesake && c.Graph < 0)
}

// The similarity of names that differ only in style and in what is known to be
// renamed, of those that differ in their receiver too, and of those that keep
// half their words. A closure's position is judged on the same scale.
const (
	sameName     = 1.0
	sameBareName = 0.75
	likeName     = 0.5
)

func (m *matcher) nameSimilarity(n *node, f *ssacfg.Func) float64 {
	if n.parent != nil || f.Parent != nil {
		return 0
	}
	_, near := m.nameDistance(n.name, f.Name)
	return near
}

// nameDistance returns the edits between two names and their similarity, by
// letters of the bare name or by words of the whole, whichever is nearer.
// Case, underscores and a receiver or method that is known to be renamed cost nothing.
func (m *matcher) nameDistance(old, name string) (edits int, similarity float64) {
	from, to := receiver(old), receiver(name)
	sameType := m.sameType(from, to)

	a, b := linkname.Fold(linkname.Bare(old)), linkname.Fold(linkname.Bare(name))
	if !slices.Contains(m.keys[ssacfg.KeyOf(old)], ssacfg.KeyOf(name)) || from == "" {
		edits = levenshtein.ComputeDistance(a, b)
	}
	// Unrelated names agree in about a third of their letters.
	similarity = max(0, 1-1.5*float64(edits)/float64(max(len(a), len(b), 1)))
	if !sameType {
		edits, similarity = edits+1, similarity*sameBareName
	}

	old, name = linkname.Local(old), linkname.Local(name)
	if sameType {
		old, name = linkname.Bare(old), linkname.Bare(name)
	}
	// The library counts runes, so each word becomes one.
	var words []string
	encode := func(s string) (runes []rune) {
		for word := range linkname.Words(s) {
			i := slices.IndexFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
			if i < 0 {
				i, words = len(words), append(words, word)
			}
			runes = append(runes, 'A'+rune(i))
		}
		return runes
	}
	x, y := encode(old), encode(name)
	byWords := levenshtein.ComputeDistance(string(x), string(y))
	if near := 1 - float64(byWords)/float64(max(len(x), len(y), 1)); near > 0 {
		edits, similarity = min(edits, byWords), max(similarity, near)
	}
	return edits, similarity
}
