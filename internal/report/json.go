package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
)

// JSON writes a result as one line. Beyond what JSON requires, it escapes what
// a terminal or a CI runner would act on; the decoded strings are exact.
func JSON[T Result | FileDiff](w io.Writer, r T) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	out.Grow(len(data) + 1)
	previous := rune(0)
	// The characters that are escaped here can only be inside a string, so the JSON stays valid.
	for _, r := range string(data) {
		if unicode.IsPrint(r) && (r != '#' || previous != '#') {
			out.WriteRune(r)
		} else {
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		}
		previous = r
	}
	out.WriteByte('\n')
	_, err = out.WriteTo(w)
	return err
}
