package source

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// Origin returns the package of a function, and a hash of the exact text of
// the declaration that it is or lies in. It returns nil for a function that
// the loader did not make.
func (l *Loader) Origin(f *ssacfg.Func) (*Package, ssacfg.Hash) {
	d := l.decls[f.Outermost()]
	if d == nil {
		return nil, 0
	}
	return d.pkg, d.sum
}

// Lines returns the source lines of a function from its first on. It returns nil if they cannot be told,
// as in a file with //line directives. It is quickest when asked for one file after another.
// The caller must not change them.
func (l *Loader) Lines(f *ssacfg.Func) [][]byte {
	p, _ := l.Origin(f)
	if p == nil {
		return nil
	}
	base := path.Base(f.File)
	i := slices.IndexFunc(p.files, func(file *file) bool { return file.name == base && file.Files == nil })
	if i < 0 || p.shownPath(base) != f.File {
		return nil
	}
	if l.last.file != p.files[i] {
		src, _ := p.folder.Read(base) // Without text there are no lines.
		l.last.file, l.last.lines = p.files[i], bytes.Split(src, []byte("\n"))
	}
	if f.Start < 1 || f.Start+f.Span > len(l.last.lines) {
		return nil
	}
	return l.last.lines[f.Start-1 : f.Start+f.Span]
}

// Text is like Lines, but returns strings without carriage returns.
func (l *Loader) Text(f *ssacfg.Func) (text []string) {
	for _, line := range l.Lines(f) {
		text = append(text, strings.ReplaceAll(string(line), "\r", ""))
	}
	return text
}
