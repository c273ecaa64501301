package machine

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
	"github.com/pgorefresh/pgorefresh/ssacfg"
)

// A target is one way to build a program in testdata.
type target struct {
	program      string // "sample" if empty
	goos, goarch string
	profile      bool
	pie          bool
	ldflags      string
	toolchain    string
}

var (
	native = target{goos: runtime.GOOS, goarch: runtime.GOARCH, profile: true}
	arm    = target{goos: "linux", goarch: "arm64", profile: true}

	// Builds are slow, so the tests share them and do not run in parallel.
	buildDir string
	built    = map[target]string{}
	recorded = map[target]*profile.Profile{}
)

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "machine"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	_ = os.RemoveAll(buildDir)
	os.Exit(code)
}

func (g target) with(change func(*target)) target {
	change(&g)
	return g
}

func (g target) stripped() target { return g.with(func(g *target) { g.ldflags += " -s -w" }) }

// isCommon reports whether a build is among those that every run of the tests makes. They
// cover each architecture and each file format once.
func (g target) isCommon() bool {
	platforms := []string{runtime.GOOS + "/" + runtime.GOARCH, "linux/amd64", "darwin/arm64", "windows/amd64"}
	if testing.Short() {
		platforms = platforms[:1]
	}
	return slices.Contains(platforms, g.goos+"/"+g.goarch) && !g.pie && g.toolchain == "" && g.program == ""
}

func (g target) build(t testing.TB) string {
	t.Helper()
	if path, ok := built[g]; ok {
		return path
	}
	if g.goarch != "amd64" && g.goarch != "arm64" {
		t.Skipf("executables for %s are not supported", g.goarch)
	}
	if _, isTest := t.(*testing.T); isTest && !g.isCommon() {
		if testing.Short() {
			t.Skip("this build compiles the standard library once more")
		}
		compiletest.SkipUnlessLong(t)
	}
	env := append(os.Environ(), "GOOS="+g.goos, "GOARCH="+g.goarch, "GOFLAGS=", "GOAMD64=v1", "GOARM64=v8.0", "CGO_ENABLED=0")
	if strings.Contains(g.ldflags, "external") {
		if _, err := exec.LookPath("gcc"); err != nil || runtime.GOOS != "linux" {
			t.Skip("external linking is tested with gcc on Linux")
		}
		env = append(env, "CGO_ENABLED=1")
	}
	if g.toolchain != "" {
		env = append(env, "GOTOOLCHAIN="+g.toolchain, "GOROOT=")
		probe := exec.Command("go", "version")
		probe.Env = env
		if out, err := probe.CombinedOutput(); err != nil {
			t.Skipf("%s cannot be had: %s", g.toolchain, out)
		}
	}
	path := filepath.Join(buildDir, strconv.Itoa(len(built))+".exe")
	args := []string{"build", "-buildvcs=false", "-o", path, "-ldflags=" + g.ldflags}
	if g.profile {
		args = append(args, "-tags=profile")
	}
	if g.pie {
		args = append(args, "-buildmode=pie")
	}
	cmd := exec.Command("go", append(args, "./testdata/"+cmp.Or(g.program, "sample"))...)
	cmd.Env = env
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	built[g] = path
	return path
}

func (g target) open(t testing.TB) *Binary {
	t.Helper()
	b, err := Open(g.build(t))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// maxRecordings ends the attempts on a system whose profiler takes no samples.
const maxRecordings = 10

// record runs the program, under qemu-user if need be, and returns its profile.
// That has at least one sample in the program's own code, and one without a stack.
func (g target) record(t *testing.T) *profile.Profile {
	t.Helper()
	if p := recorded[g]; p != nil {
		return p.Copy()
	}
	var args []string
	if g.goos != runtime.GOOS || g.goarch != runtime.GOARCH {
		qemu, err := exec.LookPath("qemu-aarch64")
		if err != nil {
			t.Skip("running an arm64 program here needs qemu-aarch64")
		}
		args = []string{qemu}
	}
	args = append(args, g.build(t))
	for range maxRecordings {
		out, err := exec.Command(args[0], args[1:]...).Output()
		if err != nil {
			t.Fatalf("%v: %v", args, err)
		}
		p, err := profile.ParseData(out)
		if err != nil {
			t.Fatalf("%v wrote no profile: %v", args, err)
		}
		if len(ownSamples(p).Sample) == 0 {
			continue
		}
		// The runtime hides wrappers and runtime.goexit, so a signal in the wrapper
		// of a go statement leaves no frame. That is rare, so every profile gets one.
		p.Sample = append(p.Sample, &profile.Sample{Value: []int64{1, p.Period}})
		recorded[g] = p
		return p.Copy()
	}
	t.Fatalf("%v took no sample in its own code in %d runs", args, maxRecordings)
	return nil
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// mark returns the number of the sample's line with the given name.
func mark(t *testing.T, name string) int {
	t.Helper()
	i := slices.IndexFunc(bytes.Split(readFile(t, "testdata/sample/main.go"), []byte("\n")), func(line []byte) bool {
		return bytes.HasSuffix(bytes.TrimSpace(line), []byte("mark:"+name))
	})
	if i < 0 {
		t.Fatalf("no line is marked %s", name)
	}
	return i + 1
}

func modelled(t *testing.T, b *Binary, name string) *ssacfg.Func {
	t.Helper()
	f := ssacfg.NewProgram(b.Index()).Func(name)
	if f == nil {
		t.Fatalf("%s is not indexed", name)
	}
	b.Model([]*ssacfg.Func{f})
	return f
}

func markedLine(t *testing.T, f *ssacfg.Func, name string) *ssacfg.Line {
	t.Helper()
	l := f.Line(mark(t, name) - f.Start)
	if l == nil {
		t.Fatalf("%s has no line %s", f.Name, name)
	}
	return l
}
