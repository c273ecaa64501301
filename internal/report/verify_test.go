package report

import (
	"fmt"
	"html"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/verify"
)

func TestVerifiedSizesInEveryForm(t *testing.T) {
	for _, test := range []struct {
		want   []string
		absent string
		change func(*verify.Result)
	}{
		{[]string{"2000 bytes with the current profile, 2050 refreshed (+2.50%)", "+112", "136"}, "without PGO", func(*verify.Result) {}},
		{[]string{"2000 bytes without PGO, 2050 refreshed"}, "current profile", func(v *verify.Result) { v.Off = true }},
		{[]string{"1900 refreshed (-5.00%)"}, "not compared", func(v *verify.Result) { v.Size.After = 1900 }},
		{[]string{"2050 refreshed", "not compared"}, "grew", func(v *verify.Result) { v.Frames, v.FramesUnread = nil, true }},
		{[]string{"1 PGO inlining"}, "grew", func(v *verify.Result) { v.Frames, v.Size = nil, nil }},
	} {
		r := verified(unquoted)
		test.change(r.Verify)
		summary := printed(Printer{}, func(p Printer) { p.Summary(r) })
		for _, text := range []string{summary, written(t, asMarkdown, r), html.UnescapeString(written(t, HTML, r))} {
			contains(t, text, test.want...)
			if strings.Contains(text, test.absent) {
				t.Errorf("%q is needless in:\n%s", test.absent, text)
			}
		}
	}
}

func TestFrameList(t *testing.T) {
	r := verified(unquoted)
	summary := func(p Printer) string { return printed(p, func(p Printer) { p.Summary(r) }) }
	r.Verify.Frames = nil
	contains(t, summary(Printer{}), "  frames    none grew\n")

	for i := range 7 {
		size := verify.Size{Before: 8, After: int64(64 - 8*i)}
		r.Verify.Frames = append(r.Verify.Frames, verify.Frame{Function: fmt.Sprintf("x.org/lib.f%d", i), Size: size})
	}
	contains(t, summary(Printer{}), "7 stack frames grew", "+56             8     64  lib.f0\n", "lib.f4\n            and 2 more (-v lists them)\n")
	contains(t, summary(Printer{Verbose: true}), " +8             8     16  x.org/lib.f6\n")
}
