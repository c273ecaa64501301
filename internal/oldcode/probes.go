package oldcode

import (
	"bytes"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/pgorefresh/pgorefresh/internal/code/outline"
	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/git"
	"github.com/pgorefresh/pgorefresh/match"
)

// probes returns a probe for each sampled file that the repository may hold,
// and one for go.mod.
func (s *Side) probes(repo *git.Repo) []git.Probe {
	top := repo.Dir(s.code.Tree.Main.Module.Dir)
	var probes []git.Probe
	for _, file := range slices.Sorted(maps.Keys(s.byFile)) {
		funcs := slices.DeleteFunc(slices.Clone(s.byFile[file]), func(f *match.Sampled) bool {
			return f.Mode == match.Foreign || isAssembly(f) || s.inToolchain(f)
		})
		if len(funcs) == 0 {
			continue
		}
		link := linkname.Package(funcs[0].Name)
		var paths []string
		p := s.code.Tree.Package(link)
		if p != nil {
			dir := repo.Dir(p.Dir)
			if dir == "" {
				continue
			}
			paths = append(paths, path.Join(dir, path.Base(file)))
		}
		if top != "" && p == nil {
			paths = append(paths, path.Join(top, "vendor", link, path.Base(file)))
		}
		if top != "" && !fromModuleCache(funcs[0]) {
			// The package may have moved, and the recorded path ends with its old place in the module.
			for _, rest := range suffixes(file) {
				paths = append(paths, path.Join(top, rest))
			}
		}
		paths = slices.DeleteFunc(paths, func(rel string) bool { return !filepath.IsLocal(rel) })
		if len(paths) > 0 {
			probes = append(probes, git.Probe{Paths: paths, Score: func(content []byte) float64 { return agreement(content, funcs) }})
		}
	}
	if versions := profiledVersions(s.Samples); top != "" && len(versions) > 0 {
		probes = append(probes, git.Probe{Paths: []string{path.Join(top, "go.mod")}, Score: func(content []byte) (score float64) {
			for modulePath, version := range versions {
				if bytes.Contains(content, []byte(modulePath+" "+version)) {
					score++
				}
			}
			return score
		}})
	}
	return probes
}

// agreement counts the start lines and calls of funcs that a file bears out.
func agreement(content []byte, funcs []*match.Sampled) (score float64) {
	file, _ := outline.Scan(content) // what comes before an error still counts
	lines := bytes.Split(content, []byte{'\n'})
	starts := map[string]int{}
	for _, fn := range file.Funcs {
		starts[fn.Name] = fn.Start
	}
	for _, f := range funcs {
		start, ok := starts[linkname.Local(f.Name)]
		becameLibrary := linkname.Package(f.Name) == "main" && file.Package != "main"
		if !ok || becameLibrary {
			continue
		}
		score++
		if start == f.Start {
			score++
		}
		if f.Start == 0 { // its calls are at absolute lines
			start = 0
		}
		for _, c := range f.Calls {
			if at := start + c.Offset - 1; 0 <= at && at < len(lines) && bytes.Contains(lines[at], []byte(linkname.Bare(c.Callee.Name))) {
				score++
			}
		}
	}
	return score
}
