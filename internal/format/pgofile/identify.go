package pgofile

import (
	"bytes"
	"errors"
	"regexp"
	"unicode"
	"unicode/utf8"
)

// sniffSize is how much of a file identify looks at.
const sniffSize = 1024

// lookalikes lists the kinds of file that are given for a profile by mistake. The first match counts:
// a conflict comes first because its two sides are often LFS pointers.
var lookalikes = []struct{ pattern, message string }{
	{`(?m)^<{7} `, "holds merge conflict markers, not a profile; take one side with git checkout --ours or --theirs, then refresh"},
	{`^version https://(git-lfs|hawser)\.`, "is a Git LFS pointer, not the profile; run git lfs pull (in CI, check out with LFS enabled)"},
	{`(?i)^\x{FEFF}?\s*<(!doctype|!--|html|head|body|title|h1|a href|\?xml)`, "is an HTML or XML page, not a profile; check the URL and download again with curl --fail --location"},
	{`^GO PREPROFILE V`, "is GO PREPROFILE text, which go build does not take; use the pprof file that it was made from"},
	{`^go 1\.\d+ trace\x00`, "is an execution trace, not a CPU profile; " + recordAdvice},
	{`^(PERFILE2|2ELIFREP|PERFFILE)`, "is a perf.data file, not a pprof profile; convert it with perf_to_profile, or " + recordAdvice},
	{`^heap profile: `, "is a heap profile in text form, not a CPU profile; " + recordAdvice},
	{`^goroutine (profile: |\d+ .*\[)`, "is a goroutine profile in text form, not a CPU profile; " + recordAdvice},
	{`^--- (contention|mutex):`, "is a block or mutex profile in text form, not a CPU profile; " + recordAdvice},
	{`^\x00{4}(\x00{4})?(\x03\x00{3}(\x00{4})?|\x00{3}(\x00{4})?\x03)\x00{4}`,
		"is a CPU profile in the legacy format of gperftools and of Go before 1.8; convert it with go tool pprof -proto EXECUTABLE FILE"},
	{`^PK\x03\x04`, "is a zip archive, not a profile; unpack it first"},
	{`^\x7fELF`, "is an executable, not a profile; name the profile that was recorded from it"},
}

// identify says what data is, given that it does not parse as a profile.
// It returns nil if it cannot tell.
func identify(data []byte) error {
	head := data[:min(len(data), sniffSize)]
	for _, kind := range lookalikes {
		if regexp.MustCompile(kind.pattern).Match(head) {
			return errors.New(kind.message)
		}
	}
	binary := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	switch {
	case isGzip(head):
		return errors.New("is compressed twice; run it through gunzip once")
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		return errors.New("is compressed with zstd, which go build does not read; unpack it first, as in zstd -dc FILE | pgorefresh record -i -")
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return errors.New("is UTF-16 text, as PowerShell's > makes of binary output; write the profile again with an output flag in place of >")
	case utf8.Valid(head) && !bytes.ContainsFunc(head, binary):
		return errors.New("is text, not a pprof profile; " + recordAdvice)
	}
	return nil
}
