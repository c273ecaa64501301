package recording

import (
	"regexp"
	"strings"

	"golang.org/x/mod/module"
)

// ModuleOf returns the module version that a package's recorded folder names, and the folder of that module.
// It reports false unless the folder lies in a module cache, or was trimmed from one that did.
func ModuleOf(pkg, dir string) (root string, m module.Version, ok bool) {
	at := strings.LastIndexByte(dir, '@') // A builder's own folders may have one too.
	if at < 0 {
		return "", m, false
	}
	version, below, _ := strings.Cut(dir[at+1:], "/")
	root = dir[:at+1+len(version)]
	if unescaped, err := module.UnescapeVersion(version); err == nil {
		version = unescaped
	}
	m = module.Version{Path: strings.TrimSuffix(strings.TrimSuffix(pkg, below), "/"), Version: version}
	escaped, _ := module.EscapePath(m.Path) // Check refuses a path that cannot be escaped.
	agrees := strings.HasSuffix(dir[:at], m.Path) || strings.HasSuffix(dir[:at], escaped)
	return root, m, agrees && module.Check(m.Path, m.Version) == nil
}

// versionInPath matches what the module cache, and -trimpath, add to the name of a module's folder.
var versionInPath = regexp.MustCompile(`@v\d+\.\d+\.\d+[^/]*`)

// CutVersion returns a recorded path without the version of a module, and that version, which is "" if the path has none.
func CutVersion(file string) (rest, version string) {
	version = versionInPath.FindString(file)
	return strings.Replace(file, version, "", 1), strings.TrimPrefix(version, "@")
}
