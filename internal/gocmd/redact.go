package gocmd

import (
	"os"
	"regexp"
	"strings"
)

// urlInText matches a URL, and captures its scheme and its host. The punctuation that ends a clause is not part of it.
var urlInText = regexp.MustCompile(`\b([a-z][a-z+]*://)(?:[^\s/]*@)?([\w.\[\]:-]*[\w\]])?(?:[/?][^\s"']*[^\s"':,;)]|/)?`)

// Message returns what the go command said as one line without credentials. The go command hides
// only the password of a URL. Module proxies also take a token as the user's name, in the path or in
// the query, so each URL is cut down to its host.
func Message(said string) string {
	// A value that the go command cannot parse is quoted as it is.
	for proxy := range strings.FieldsFuncSeq(os.Getenv("GOPROXY"), func(r rune) bool { return r == ',' || r == '|' }) {
		if at := strings.LastIndexByte(proxy, '@'); at >= 0 {
			user := proxy[:at+1]
			if _, rest, hasScheme := strings.Cut(user, "://"); hasScheme {
				user = rest
			}
			said = strings.ReplaceAll(said, user, "")
		}
	}
	return urlInText.ReplaceAllString(strings.Join(strings.Fields(said), " "), "$1$2")
}
