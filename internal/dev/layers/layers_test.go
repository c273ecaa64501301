// Package layers has one test, which holds the packages to the order of docs/architecture.md.
package layers

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

// topDown lists the layers. A package may import those in its own layer and below. Each name covers the folders below it too.
var topDown = [][]string{
	{"dev"},
	{"cmd"},
	{"report"},
	{"check", "diff", "verify", "record", "measure", "outfile"},
	{"store"},
	{"bridge"},
	{"stage/effect"}, {"stage/decide"}, {"stage/plan"}, {"stage/draft"}, {"stage/carry"}, {"stage/input"},
	{"oldcode"},
	{"match"},
	{"format"},
	{"code"},
	{"ssacfg", "compiler", "gotool", "git", "gocmd", "problem", "quality", "count"},
}

func TestImportsPointDownward(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir, list.Stderr = scenario.Root, t.Output()
	out, err := list.Output()
	scenario.Must(t, err)
	for line := range strings.Lines(string(out)) {
		var own []string
		for _, path := range strings.Fields(line) {
			if name, ok := strings.CutPrefix(path, "github.com/pgorefresh/pgorefresh/"); ok {
				own = append(own, strings.TrimPrefix(name, "internal/"))
			}
		}
		importer := own[0]
		for _, imported := range own[1:] {
			if layerOf(t, imported) < layerOf(t, importer) {
				t.Errorf("%s imports %s, which lies above it", importer, imported)
			}
			if within(importer, "cmd") && (within(imported, "stage") || within(imported, "oldcode")) {
				t.Errorf("the command imports %s, and so holds policy", imported)
			}
		}
	}
}

func within(pkg, folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") }

func layerOf(t *testing.T, pkg string) int {
	i := slices.IndexFunc(topDown, func(layer []string) bool {
		return slices.ContainsFunc(layer, func(folder string) bool { return within(pkg, folder) })
	})
	if i < 0 {
		t.Fatalf("%s is in no layer", pkg)
	}
	return i
}
