package input

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/gocmd"
)

// The values of GOOS and GOARCH. The go command compiles a file whose name ends in one only for that platform.
var (
	systems       = strings.Fields("aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows")
	architectures = strings.Fields("386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm")
)

// Platform returns a command with the GOOS, GOARCH and cgo that the files were recorded with, as far as the names of their
// source files tell. Of several platforms it takes the one with the most functions.
func (files Files) Platform() gocmd.Command {
	var told gocmd.Command
	goos, goarch := map[string]int{}, map[string]int{}
	for _, f := range files {
		for _, fn := range f.Profile.Function {
			stem, _, _ := strings.Cut(path.Base(slashed(fn.Filename)), ".")
			words := strings.Split(strings.TrimSuffix(stem, "_test"), "_")[1:]
			if last := len(words) - 1; last >= 0 && slices.Contains(architectures, words[last]) {
				goarch[words[last]]++
				words = words[:last]
			}
			if last := len(words) - 1; last >= 0 && slices.Contains(systems, words[last]) {
				goos[words[last]]++
			}
			if strings.Contains(fn.Name, "._Cfunc_") {
				told.CGOEnabled = "1"
			}
		}
		if slices.ContainsFunc(f.Profile.Mapping, func(m *profile.Mapping) bool { return m.File == "[vdso]" }) {
			goos["linux"]++
		}
	}
	told.GOOS, told.GOARCH = commonest(goos), commonest(goarch)
	return told
}

func commonest(counts map[string]int) string {
	best := ""
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if counts[name] > counts[best] {
			best = name
		}
	}
	return best
}
