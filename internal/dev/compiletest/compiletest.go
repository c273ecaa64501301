// Package compiletest lets tests ask the real compiler what it does with a
// profile.
//
// It runs "go tool compile" on one package, which takes a fraction of a second
// where "go build -pgo" recompiles the standard library. Dependencies are built
// without the profile, so their large functions are never inlined. The package
// must be plain Go: no cgo, assembly or embedded files.
package compiletest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/compiler/edges"
)

// A Toolchain is a value for GOTOOLCHAIN, such as "go1.27.3". The empty one
// leaves the choice to the environment.
type Toolchain string

// Next is the newest supported release of Go.
const Next Toolchain = "go1.27.3"

// Compile is [Toolchain.Compile] with the environment's toolchain.
func Compile(t testing.TB, dir, profileFile string, flags ...string) string {
	t.Helper()
	return Toolchain("").Compile(t, dir, profileFile, flags...)
}

// Compile compiles the package in dir, which is part of a module, with the
// given compiler flags. It returns what the compiler prints, under a "# package"
// line as from go build, with file names relative to dir.
//
// profileFile is a pprof file or the output of [Profile]; "" compiles without
// one. With a named toolchain the test is a long one, and is skipped if that cannot
// be had. The test ends if the package does not compile.
func (tc Toolchain) Compile(t testing.TB, dir, profileFile string, flags ...string) string {
	t.Helper()
	if tc != "" {
		SkipUnlessLong(t)
		if out, err := tc.command(t, dir, "version").CombinedOutput(); err != nil {
			t.Skipf("toolchain %s is not available: %v\n%s", tc, err, out)
		}
	}
	pkg, importcfg := tc.load(t, dir)
	name := pkg.ImportPath
	if pkg.Name == "main" {
		name = "main"
	}
	args := []string{
		"tool", "compile", "-p", name, "-complete",
		"-importcfg", writeTemp(t, importcfg), "-o", filepath.Join(t.TempDir(), "out.o"),
	}
	if pkg.Module.GoVersion != "" {
		major, rest, _ := strings.Cut(pkg.Module.GoVersion, ".")
		minor, _, _ := strings.Cut(rest, ".")
		args = append(args, "-lang=go"+major+"."+minor)
	}
	if profileFile != "" {
		abs, err := filepath.Abs(profileFile)
		if err != nil {
			t.Fatal(err)
		}
		args = append(args, "-pgoprofile", abs)
	}
	cmd := tc.command(t, pkg.Dir, append(append(args, flags...), pkg.GoFiles...)...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return "# " + pkg.ImportPath + "\n" + strings.ReplaceAll(string(out), pkg.Dir+string(filepath.Separator), "")
}

// Profile writes edges in the compiler's own text format and returns the file.
func Profile(t testing.TB, w edges.Weights) string {
	t.Helper()
	return writeTemp(t, w.Text(func(name string) string { return name }))
}

type listed struct {
	ImportPath, Name, Dir, Export string
	GoFiles                       []string
	ImportMap                     map[string]string
	Module                        struct{ GoVersion string }
}

// load returns the package in dir and the -importcfg file that it needs.
func (tc Toolchain) load(t testing.TB, dir string) (pkg listed, importcfg []byte) {
	t.Helper()
	var stderr strings.Builder
	cmd := tc.command(t, dir, "list", "-deps", "-export", "-pgo=off", "-buildvcs=false",
		"-json=ImportPath,Name,Dir,Export,GoFiles,ImportMap,Module", ".")
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	for d := json.NewDecoder(bytes.NewReader(out)); d.More(); { // the package itself comes last
		pkg = listed{}
		if err := d.Decode(&pkg); err != nil {
			t.Fatalf("%s: %v", cmd, err)
		}
		if pkg.Export != "" {
			importcfg = fmt.Appendf(importcfg, "packagefile %s=%s\n", pkg.ImportPath, pkg.Export)
		}
	}
	for from, to := range pkg.ImportMap {
		importcfg = fmt.Appendf(importcfg, "importmap %s=%s\n", from, to)
	}
	return pkg, importcfg
}

func (tc Toolchain) command(t testing.TB, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = dir
	if tc != "" {
		cmd.Env = append(cmd.Environ(), "GOTOOLCHAIN="+string(tc))
	}
	return cmd
}

func writeTemp(t testing.TB, data []byte) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(file, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return file
}
