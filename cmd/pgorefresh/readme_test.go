package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// readmeRelease is the release of Go whose output the README shows.
const readmeRelease = "go1.26"

// stdSources matches the summary's words on the standard library's old code, which depend on the toolchain.
var stdSources = regexp.MustCompile(`, today's code \(.*`)

// readmeBlocks returns the README's fenced blocks, by language and in order.
func readmeBlocks() (map[string][]string, error) {
	text, err := os.ReadFile(filepath.Join(scenario.Root, "README.md"))
	blocks := map[string][]string{}
	for _, m := range fence.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r", ""), -1) {
		blocks[m[1]] = append(blocks[m[1]], m[2])
	}
	return blocks, err
}

// TestReadmeExample runs the README's first block, which is for a checkout.
// The other blocks are for a user's module, and install.txtar runs them. Those marked
// "shell" need a workload, and the scripts of their commands cover them.
func TestReadmeExample(t *testing.T) {
	blocks, err := readmeBlocks()
	scenario.Must(t, err)
	if len(blocks["sh"]) == 0 || len(blocks[""]) == 0 {
		t.Fatal("the README lacks its first commands or their output")
	}
	before := checkout(t)
	var output strings.Builder
	for line := range strings.Lines(blocks["sh"][0]) {
		if strings.HasPrefix(line, "go test ") {
			continue
		}
		words := strings.Fields(line)
		cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = scenario.Root, &output, &output
		if err := cmd.Run(); err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, &output)
		}
	}
	want, got := blocks[""][0], filepath.ToSlash(output.String())
	if !strings.HasPrefix(runtime.Version(), readmeRelease) {
		want, got = stdSources.ReplaceAllString(want, ""), stdSources.ReplaceAllString(got, "")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("output (-README +actual):\n%s", diff)
	}
	if diff := cmp.Diff(before, checkout(t)); diff != "" {
		t.Errorf("the checkout changed (-before +after):\n%s", diff)
	}
}

// checkout returns the names of the module's files, with the content of those
// that the example could rewrite. Others may be logs of this very run.
func checkout(t *testing.T) map[string]string {
	files := map[string]string{}
	scenario.Must(t, fs.WalkDir(os.DirFS(scenario.Root), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != "." && strings.ContainsAny(d.Name()[:1], "._"):
			return fs.SkipDir
		case d.IsDir():
		case strings.HasPrefix(name, "testdata/") || name == "go.mod" || name == "go.sum":
			files[name] = fileText(t, scenario.Root, name)
		default:
			files[name] = ""
		}
		return nil
	}))
	return files
}

// readme FILE runs the README's commands for a user's module, each of which
// must succeed without a warning, and prints their output. It then adds the
// README's Go code to package main as FILE.
func readme(ts *testscript.TestScript, args []string) {
	blocks, err := readmeBlocks()
	ts.Check(err)
	var output strings.Builder
	for line := range strings.Lines(strings.Join(blocks["sh"][1:], "")) {
		words := strings.Fields(line)
		ts.Logf("> %s", line)
		ts.Check(ts.Exec(words[0], words[1:]...))
		if words[0] == "pgorefresh" && ts.ReadFile("stderr") != "" {
			ts.Fatalf("unexpected message")
		}
		output.WriteString(ts.ReadFile("stdout"))
	}
	_, err = ts.Stdout().Write([]byte(output.String()))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte("package main\n\n"+strings.Join(blocks["go"], "")), 0o666))
}
