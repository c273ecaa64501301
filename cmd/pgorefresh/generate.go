package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// This file holds what is special to a run from go generate.

// underGenerate reports whether go generate has started this process.
func underGenerate() bool { return os.Getenv("GOFILE") != "" && os.Getenv("GOLINE") != "" }

// noteLaterGenerators says so if "go generate ./..." would run a generator of the program's code only after this refresh.
func (c *command) noteLaterGenerators() {
	packages, _ := c.opts.Command().List(c.ctx, ".") // The refresh reports what is wrong with them.
	if len(packages) == 0 {
		return
	}
	// The go command takes folders, files and lines in order. The main package is listed last.
	main := packages[len(packages)-1]
	line, _ := strconv.Atoi(os.Getenv("GOLINE")) // The go command has written it.
	var later []string
	for _, p := range packages {
		order := slices.Compare(strings.Split(p.ImportPath, "/"), strings.Split(main.ImportPath, "/"))
		if p.Module == nil || !p.Module.Main || order < 0 {
			continue
		}
		files, _ := filepath.Glob(filepath.Join(p.Dir, "*.go")) // It fails only for a folder with [ in its name, which then gets no warning.
		if slices.ContainsFunc(files, func(file string) bool {
			last := lastGenerator(file)
			return last > 0 && cmp.Or(order, cmp.Compare(filepath.Base(file), os.Getenv("GOFILE")), cmp.Compare(last, line)) > 0
		}) {
			later = append(later, p.ImportPath)
		}
	}
	if later != nil {
		c.warn("go generate comes to the generators of " + strings.Join(later, ", ") + " after this refresh, which therefore misses what they change; run pgorefresh after go generate instead")
	}
}

// lastGenerator returns the line of a file's last generator other than pgorefresh, or 0.
func lastGenerator(file string) (last int) {
	text, _ := os.ReadFile(file) // What cannot be read has none.
	for i, line := range strings.Split(string(text), "\n") {
		if strings.HasPrefix(line, "//go:generate ") && !strings.Contains(line, "pgorefresh") {
			last = i + 1
		}
	}
	return last
}
