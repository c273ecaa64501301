package report

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
)

// maxTypeArgs is the longest list of type arguments that a short name spells out.
const maxTypeArgs = 16

// short returns a link name as source would write it: with the last element of
// its import path, and with long type arguments left out.
func short(name string) string {
	pkg := linkname.Package(name)
	if pkg == "" {
		return name
	}
	local := strings.ReplaceAll(linkname.Local(name), "go.shape.", "")
	if i, j := strings.IndexByte(local, '['), strings.LastIndexByte(local, ']'); i >= 0 && j-i-1 > maxTypeArgs {
		local = local[:i] + "[...]" + local[j+1:]
	}
	elements := strings.Split(pkg, "/")
	last := elements[len(elements)-1]
	if len(elements) > 1 && isMajorVersion(last) {
		last = elements[len(elements)-2]
	} else if base, suffix, ok := strings.Cut(last, "."); ok && isMajorVersion(suffix) {
		last = base
	}
	return last + "." + local
}

func isMajorVersion(s string) bool {
	return len(s) > 1 && s[0] == 'v' && strings.Trim(s[1:], "0123456789") == ""
}

// shortPair shortens an old and a new name, unless that would hide the difference.
func shortPair(from, to string) (string, string) {
	if a, b := short(from), short(to); a != b {
		return a, b
	}
	return from, to
}

// place gives a line and its file, with only the last of its folders. The
// rest repeats the import path, or says where this machine keeps its modules.
func place(file string, line int) string {
	dir, name := path.Split(filepath.ToSlash(file))
	folder, _, _ := strings.Cut(path.Base(dir), "@")
	return fmt.Sprintf("%s:%d", path.Join(folder, name), line)
}
