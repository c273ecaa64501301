package gotool_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/pgorefresh/pgorefresh/gotool"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

// These packages import nothing from the standard library, so that building
// one with new flags compiles nothing else.
const project = `
-- go.mod --
module example.com/m

go 1.26
-- top/top.go --
package top

import _ "example.com/m/lib"
-- lib/lib.go --
package lib

func Small() int { return 1 }
-- lib/lib_plan9.go --
package lib
-- lib/extra.go --
//go:build extra

package lib
-- lacking/lacking.go --
package lacking

import _ "example.com/m/nowhere"
`

// offline returns a command for a copy of an archive, without the network and
// without the flags of whoever runs the tests.
func offline(t *testing.T, archive string) gotool.Command {
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOFLAGS", "-modcacherw")
	t.Setenv("GOWORK", "off")
	return gotool.Command{Dir: scenario.Extract(t, archive)}
}

func TestEnvPrefersTheCommandsSettings(t *testing.T) {
	cmd := offline(t, project)
	t.Setenv("GOOS", "linux")
	t.Setenv("GOARCH", "arm64")
	t.Setenv("CGO_ENABLED", "1")
	cmd.GOOS, cmd.CGOEnabled = "windows", "0"
	env, err := cmd.Env(t.Context())
	scenario.Must(t, err)
	if env.GOOS != "windows" || env.GOARCH != "arm64" || env.CGOEnabled != "0" || env.GOFLAGS != "-modcacherw" {
		t.Errorf("got %+v, want windows/arm64 without cgo, and the environment's flags", env)
	}
}

func TestList(t *testing.T) {
	cmd := offline(t, project)
	cmd.Tags, cmd.GOOS, cmd.GOARCH = "extra", "plan9", "amd64"
	packages, err := cmd.List(t.Context(), "./top")
	scenario.Must(t, err)
	if len(packages) != 2 {
		t.Fatalf("got %d packages, want lib and top", len(packages))
	}
	lib, top := packages[0], packages[1]
	if !lib.DepOnly || top.DepOnly || !slices.Equal(top.Imports, []string{lib.ImportPath}) || !top.Module.Main {
		t.Errorf("got %+v and %+v, want a dependency and then its importer in the main module", lib, top)
	}
	if want := []string{"extra.go", "lib.go", "lib_plan9.go"}; !slices.Equal(lib.GoFiles, want) {
		t.Errorf("got the files %q, want %q", lib.GoFiles, want)
	}
}

func TestListKeepsPackagesWithErrors(t *testing.T) {
	packages, err := offline(t, project).List(t.Context(), "./lacking")
	scenario.Must(t, err)
	if len(packages) != 2 || packages[0].Error == nil || packages[1].Name != "lacking" {
		t.Errorf("got %+v, want the missing import with an error, and then its importer", packages)
	}
}

func TestPatternIsNoFlag(t *testing.T) {
	packages, err := offline(t, project).List(t.Context(), "-m")
	scenario.Must(t, err)
	if len(packages) != 1 || packages[0].ImportPath != "-m" || packages[0].Error == nil {
		t.Errorf("got %+v, want a package -m with an error", packages)
	}
}

func TestFailures(t *testing.T) {
	cmd := offline(t, "-- go.mod --\nmodule example.com/m\nrequire (\n")
	_, err := cmd.List(t.Context(), ".")
	if err == nil || !strings.Contains(err.Error(), "go.mod:") || strings.Contains(err.Error(), "\n") {
		t.Errorf("with a broken go.mod: got %v, want one line that names it", err)
	}

	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := cmd.List(canceled, "."); !errors.Is(err, context.Canceled) {
		t.Errorf("when canceled: got %v", err)
	}

	t.Setenv("PATH", t.TempDir())
	if _, err := cmd.Env(t.Context()); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("without a go command: got %v", err)
	}
}

// publish makes a module proxy in a folder with one module, and returns its URL.
func publish(t *testing.T, m module.Version) string {
	goMod := "module " + m.Path + "\n"
	versions := "-- " + m.Path + "/@v/" + m.Version
	proxy := scenario.Extract(t, versions+".mod --\n"+goMod+versions+".info --\n"+`{"Version":"`+m.Version+`"}`)
	archive, err := os.Create(filepath.Join(proxy, m.Path, "@v", m.Version+".zip"))
	scenario.Must(t, err)
	scenario.Must(t, zip.CreateFromDir(archive, m, scenario.Extract(t, "-- go.mod --\n"+goMod)))
	scenario.Must(t, archive.Close())
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(proxy), "/")
}

func TestDownload(t *testing.T) {
	cmd, cache := offline(t, project), t.TempDir()
	t.Setenv("GOPROXY", publish(t, module.Version{Path: "example.com/dep", Version: "v1.0.0"}))
	t.Setenv("GONOPROXY", "none")
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOMODCACHE", cache)
	asked := []gotool.Module{
		{Path: "example.com/dep", Version: "v1.9.9"},
		{Path: "-x", Version: "v1.0.0"},
		{Path: "example.com/dep", Version: "latest"},
		{Path: "example.com/dep", Version: "v1.0.0"},
	}
	got, err := cmd.Download(t.Context(), asked)
	scenario.Must(t, err)
	want := slices.Clone(asked)
	want[3].Dir = filepath.Join(cache, "example.com", "dep@v1.0.0")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("modules (-want +got):\n%s", diff)
	}
	if _, err := os.Stat(filepath.Join(cmd.Dir, "go.sum")); err == nil {
		t.Error("the download wrote a go.sum in the project")
	}
}
