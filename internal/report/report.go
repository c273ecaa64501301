// Package report shows the results of a refresh to people: on a terminal, in
// Markdown and as a page of HTML. Every form treats names, paths and source as
// text, whatever characters they hold.
package report

import (
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/pgorefresh/pgorefresh/bridge"
)

// A Result is what the command did for one package. It is also the JSON form.
type Result struct {
	*bridge.Report
	Inputs  []string `json:"inputs"`
	Output  string   `json:"output,omitempty"` // the file that a refresh writes, or would
	Written bool     `json:"written"`
	Check   *Check   `json:"check,omitempty"`
}

// Check is the verdict of the check command, in percent of the hot weight.
type Check struct {
	OK       bool      `json:"ok"`
	Stale    float64   `json:"stale"`
	MaxStale float64   `json:"maxStale"`
	Lost     float64   `json:"lost"`
	MaxLost  float64   `json:"maxLost"`
	Now      time.Time `json:"-"`
}

// Plain escapes the characters that a terminal would act on.
func Plain(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsPrint(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
