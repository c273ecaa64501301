package carry_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/compiler/linkname"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/dev/stagetest"
	"github.com/pgorefresh/pgorefresh/internal/format/settings"
	"github.com/pgorefresh/pgorefresh/internal/oldcode"
	"github.com/pgorefresh/pgorefresh/internal/stage/carry"
)

// library returns the file of a package with three hot functions.
func library(dir string) string {
	return "-- " + dir + `/conf.go --
package conf

var sink *string

func Decode() { document() }

func document() { token() }

func token() { sink = new(string) }
`
}

// program returns a module whose main package calls Decode of one package, through a func value.
func program(imported string, libraries ...string) string {
	text := "-- go.mod --\nmodule example.com/m\n\ngo 1.26\n-- main.go --\npackage main\n\nimport conf \"" + imported + `"

var decode = conf.Decode

func main() {
	decode()
}
`
	for _, dir := range libraries {
		text += library(dir)
	}
	return text
}

// another makes the program link a package that its main package does not import.
func another(pkg string) string {
	return "-- other.go --\npackage main\n\nimport _ \"example.com/m/other\"\n-- other/other.go --\npackage other\n\nimport _ \"" + pkg + "\"\n"
}

func record(t *testing.T, archive string) (*profile.Profile, string) {
	t.Helper()
	dir := scenario.Extract(t, archive)
	p, err := scenario.Record(dir, nil)
	scenario.Must(t, err)
	return p, dir
}

// callsOfToken spells each placed call of the function token, with its quality.
func callsOfToken(set carry.Set) (calls []string) {
	for stack := range set.Builds[0].Stacks() {
		for i, callee := range stack.Placed[1:] {
			if caller := stack.Placed[i]; strings.HasSuffix(callee.Name, ".token") {
				calls = append(calls, fmt.Sprintf("%s +%d %s", caller.Name, caller.Offset, caller.Quality))
			}
		}
	}
	return slices.Compact(calls)
}

func TestPackageMovesToOneThatItsCallerImports(t *testing.T) {
	t.Parallel()
	p, old := record(t, program("example.com/m/first/conf", "first/conf"))
	// The decoy's path is the nearer to the old one.
	today := scenario.Extract(t, program("example.com/m/shared/conf", "shared/conf", "fork/first/conf")+another("example.com/m/fork/first/conf"))
	got := callsOfToken(stagetest.Carry(t, p, stagetest.Load(t, today), old, settings.Default()))
	if diff := cmp.Diff([]string{"example.com/m/shared/conf.document +0 adjusted"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestPackageThatCannotBeLoadedKeepsItsFrames(t *testing.T) {
	t.Parallel()
	p, dir := record(t, program("example.com/m/first/conf", "first/conf", "twin/conf")+another("example.com/m/twin/conf"))
	scenario.Must(t, os.RemoveAll(filepath.Join(dir, "first")))
	got := callsOfToken(stagetest.Carry(t, p, stagetest.Load(t, dir), oldcode.None, settings.Default()))
	if diff := cmp.Diff([]string{"example.com/m/first/conf.document +0 unchecked"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestBarFollowsARenameAndTheInputStays(t *testing.T) {
	t.Parallel()
	p, old := record(t, program("example.com/m/conf", "conf"))
	for _, f := range p.Function {
		if strings.HasSuffix(f.Name, ".document") {
			f.Name = linkname.BarredPrefix + f.Name
		}
	}
	given, today := p.String(), scenario.Copy(t, old)
	scenario.Replace(t, today, "document", "readDocument")
	set := stagetest.Carry(t, p, stagetest.Load(t, today), old, settings.Default())
	if diff := cmp.Diff(map[string]bool{"example.com/m/conf.readDocument": true}, set.Bars.Today); diff != "" {
		t.Error(diff)
	}
	if p.String() != given {
		t.Error("the given profile has changed")
	}
}
