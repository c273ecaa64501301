package source

import (
	"bytes"
	"regexp"
	"slices"
)

// Assembles reports whether one of the package's assembly files names a function.
// A macro may define it, so any mention counts.
func (p *Package) Assembles(bare string) bool {
	mention, err := regexp.Compile(`·` + regexp.QuoteMeta(bare) + `\b`)
	return err == nil && slices.ContainsFunc(p.assembly, func(name string) bool {
		src, _ := p.folder.Read(name) // A file that cannot be read names nothing.
		return mention.Match(src)
	})
}

// AssemblyStart returns the line at which a function starts in one of the
// package's assembly files, or 0.
func (p *Package) AssemblyStart(base, bare string) int {
	src, err := p.folder.Read(base)
	text, reErr := regexp.Compile(`(?m)^TEXT\s+(\S*·)?` + regexp.QuoteMeta(bare) + `(<\w*>)?\(SB\)`)
	if err != nil || reErr != nil {
		return 0
	}
	at := text.FindIndex(src)
	if at == nil {
		return 0
	}
	return 1 + bytes.Count(src[:at[0]], []byte{'\n'})
}
