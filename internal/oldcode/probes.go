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
func probes(q *inquiry, repo *git.Repo) []git.Probe {
	top := dirInRepo(repo, q.Today.Tree.Main.Module.Dir)
	byFile := map[string][]*match.Sampled{}
	for _, s := range q.Samples.Funcs {
		if s.Mode != match.Foreign && !isAssembly(s) && !inToolchain(q.Today, s) && !linkname.Parse(s.Name).IsClosure() {
			byFile[s.File] = append(byFile[s.File], s)
		}
	}
	var probes []git.Probe
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		funcs := byFile[file]
		link := linkname.Package(funcs[0].Name)
		var paths []string
		p := q.Today.Tree.Package(link)
		if p != nil {
			dir := dirInRepo(repo, p.Dir)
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
	if versions := profiledVersions(q.Samples); top != "" && len(versions) > 0 {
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
	for _, s := range funcs {
		start, ok := starts[linkname.Local(s.Name)]
		becameLibrary := linkname.Package(s.Name) == "main" && file.Package != "main"
		if !ok || becameLibrary {
			continue
		}
		score++
		if start == s.Start {
			score++
		}
		if s.Start == 0 { // its calls are at absolute lines
			start = 0
		}
		for _, c := range s.Calls {
			if at := start + c.Offset - 1; 0 <= at && at < len(lines) && bytes.Contains(lines[at], []byte(linkname.Bare(c.Callee.Name))) {
				score++
			}
		}
	}
	return score
}
