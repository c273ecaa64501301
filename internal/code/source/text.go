package source

import (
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

// Lines returns the text of a declared function, or nil if offsets do not
// count its lines. It is quickest when asked for one file after another.
func (l *Loader) Lines(f *ssacfg.Func) [][]byte {
	d := l.decls[f]
	if d == nil || d.file == nil || d.file.Files != nil {
		return nil
	}
	if l.last.file != d.file {
		l.last.file = d.file
		l.last.text, _ = d.pkg.read(d.file.name) // without text there are no lines
	}
	return d.file.Funcs[d.index].Lines(l.last.text)
}

// Text returns the source lines of a function from its first on, or nil if
// they cannot be told. It reads only files of the loaded packages.
func (l *Loader) Text(f *ssacfg.Func) []string {
	d := l.decls[f.Outermost()]
	if d == nil {
		return nil
	}
	for _, file := range d.pkg.files {
		if file.Files != nil || d.pkg.shownPath(file.name) != f.File { // //line makes offsets meaningless here
			continue
		}
		src, err := d.pkg.read(file.name)
		lines := strings.Split(strings.ReplaceAll(string(src), "\r", ""), "\n")
		if err == nil && 0 < f.Start && f.Start+f.Span <= len(lines) {
			return slices.Clone(lines[f.Start-1 : f.Start+f.Span])
		}
	}
	return nil
}
