package linkname

import (
	"iter"
	"strings"
)

// Fold returns an identifier in lower case and without underscores, so that
// it survives a change of naming style.
func Fold(ident string) string {
	return strings.ToLower(strings.ReplaceAll(ident, "_", ""))
}

// Words yields the words in s as they are spelled: "(*Parser).scanURI_v2"
// has Parser, scan, URI and v2.
func Words(s string) iter.Seq[string] {
	upper := func(i int) bool { return 'A' <= s[i] && s[i] <= 'Z' }
	lower := func(i int) bool { return i < len(s) && (('a' <= s[i] && s[i] <= 'z') || s[i] >= 0x80) }
	letter := func(i int) bool { return upper(i) || lower(i) || ('0' <= s[i] && s[i] <= '9') }
	// A capital starts a word, unless it goes on with an acronym.
	startsWord := func(i int) bool { return upper(i) && (!upper(i-1) || lower(i+1)) }
	return func(yield func(string) bool) {
		for i := 0; i < len(s); {
			if !letter(i) {
				i++
				continue
			}
			end := i + 1
			for end < len(s) && letter(end) && !startsWord(end) {
				end++
			}
			if !yield(s[i:end]) {
				return
			}
			i = end
		}
	}
}
