package match

import (
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/pgorefresh/pgorefresh/internal/compiler"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// nameSimilarity says how near f's name is to n's. Where names are only numbers, positions stand in.
func (m *matcher) nameSimilarity(n *node, f *ssacfg.Func) measure {
	switch {
	case n.parent != nil && f.Parent != nil:
		return known(m.position(n, f))
	case n.parent != nil:
		return known(0)
	case compiler.IsNumberedInit(n.name):
		return truth(compiler.IsNumberedInit(f.Name) && path.Base(n.old.File) == path.Base(f.File))
	}
	// A function that became a closure may live on in the name of the function around that.
	_, similarity := m.nameDistance(n.name, f.Outermost().Name)
	return known(similarity)
}

// nameDistance returns the edits between two names and their similarity, by
// letters of the bare name or by words of the whole, whichever is nearer.
// Case, underscores and a receiver or method that is known to be renamed cost nothing.
func (m *matcher) nameDistance(old, name string) (edits int, similarity float64) {
	from, to := receiver(old), receiver(name)
	sameType := m.sameType(from, to)

	a, b := linkname.Fold(linkname.Bare(old)), linkname.Fold(linkname.Bare(name))
	if !slices.Contains(m.renamedKeys[ssacfg.KeyOf(old)], ssacfg.KeyOf(name)) || from == "" {
		edits = levenshtein.ComputeDistance(a, b)
	}
	similarity = max(0, 1-tuned.Name.PerLetter*float64(edits)/float64(max(len(a), len(b), 1)))
	old, name = linkname.Local(old), linkname.Local(name)
	if sameType {
		old, name = linkname.Bare(old), linkname.Bare(name)
	} else {
		edits++
		similarity *= tuned.Name.SameBare
	}
	if from != "" && to != "" && !sharesWord(old, name) {
		return edits, similarity // Like receivers do not make two methods alike.
	}

	if byWords, near := wordDistance(old, name); near > 0 {
		edits, similarity = min(edits, byWords), max(similarity, near)
	}
	return edits, similarity
}

// wordDistance compares two names by their words.
func wordDistance(old, name string) (edits int, similarity float64) {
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
	edits = levenshtein.ComputeDistance(string(x), string(y))
	inOrder := 1 - float64(edits)/float64(max(len(x), len(y), 1))

	shared := 0
	for _, pair := range [][2][]rune{{x, y}, {y, x}} {
		for _, word := range pair[0] {
			if slices.Contains(pair[1], word) {
				shared++
			}
		}
	}
	return edits, max(inOrder, tuned.Name.AnyOrder*float64(shared)/float64(max(len(x)+len(y), 1)))
}

// sharesWord is a quick test for whether two names may be near.
func sharesWord(a, b string) bool {
	b = linkname.Bare(b)
	for x := range linkname.Words(linkname.Bare(a)) {
		for y := range linkname.Words(b) {
			if len(x) == len(y) && strings.EqualFold(x, y) {
				return true
			}
		}
	}
	return false
}
