package input

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/code/today"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/format/pgofile"
	"github.com/pgorefresh/pgorefresh/internal/format/recording"
)

// A trimmer gives the recorded files the names that a build with -trimpath would have, so
// that they show neither the builder's folders nor the name of its user. The profile may be
// from any machine, so the folders are worked out from the packages of its functions.
type trimmer struct {
	code  *today.Code
	roots map[string]string // from a folder to what stands for it: a module's path, or "" for GOROOT/src
}

var absolutePath = regexp.MustCompile(`^([A-Za-z]:)?/`)

func slashed(file string) string { return strings.ReplaceAll(file, `\`, "/") }

func newTrimmer(p *profile.Profile, code *today.Code) trimmer {
	t := trimmer{code, map[string]string{}}
	for _, f := range p.Function {
		name := linkname.Parse(linkname.Unbarred(f.Name))
		dir, pkg := path.Dir(slashed(f.Filename)), name.Package
		if name.IsClosure() || pkg == "main" { // A copy of a closure is named after another package than its file's.
			continue
		}
		if root, m, ok := recording.ModuleOf(pkg, dir); ok {
			t.roots[root] = m.String()
			continue
		}
		if code.InStd(name.String()) {
			if goroot, ok := strings.CutSuffix(dir, "/src/"+pkg); ok {
				t.roots[goroot+"/src"] = ""
			}
		} else if modulePath := code.Module(pkg); modulePath != "" {
			if root, ok := strings.CutSuffix(dir, strings.TrimPrefix(pkg, modulePath)); ok {
				t.roots[root] = modulePath
			}
		}
	}
	return t
}

// trim returns the name to keep for a function's file.
func (t trimmer) trim(f *profile.Function) string {
	file, pkg := slashed(f.Filename), linkname.Package(linkname.Unbarred(f.Name))
	if !absolutePath.MatchString(file) {
		return f.Filename
	}
	for dir := path.Dir(file); dir != path.Dir(dir); dir = path.Dir(dir) {
		if stands, ok := t.roots[dir]; ok {
			return path.Join(stands, strings.TrimPrefix(file, dir+"/"))
		}
	}
	if pkg == "main" {
		pkg = t.mainPath(path.Dir(file))
	}
	return path.Join(pkg, path.Base(file))
}

// mainPath returns the import path for the recorded folder of package main, given that no other package
// has shown where its module was. That is the longest end of the folder's path that today's module has.
func (t trimmer) mainPath(dir string) string {
	if t.code.Tree == nil {
		return t.code.MainPath()
	}
	m := t.code.Tree.Main.Module
	for rest, more := dir, true; more; _, rest, more = strings.Cut(rest, "/") {
		if pgofile.IsFolder(filepath.Join(m.Dir, rest)) && filepath.IsLocal(rest) && m.Dir != "" {
			return path.Join(m.Path, rest)
		}
	}
	return t.code.MainPath()
}
