package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pgorefresh/pgorefresh/internal/dev/compiletest"
	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

// This file holds the README and the manual to the command.

// readPages returns the text of each page, by its path from the module's root.
func readPages() (map[string]string, error) {
	root := os.DirFS(scenario.Root)
	names, err := fs.Glob(root, "docs/*.md")
	if err != nil {
		return nil, err
	}
	pages := map[string]string{}
	for _, name := range append(names, "README.md", "CHANGELOG.md") {
		text, err := fs.ReadFile(root, name)
		if err != nil {
			return nil, err
		}
		pages[name] = strings.ReplaceAll(string(text), "\r", "")
	}
	return pages, nil
}

var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// blocksOf returns the fenced blocks of a page that are in one language.
func blocksOf(page, language string) (blocks []string) {
	for _, m := range fence.FindAllStringSubmatch(page, -1) {
		if m[1] == language {
			blocks = append(blocks, m[2])
		}
	}
	return blocks
}

// manualRelease is the release of Go whose figures the samples show.
const manualRelease = "go1.26"

var (
	platform = regexp.MustCompile(`for \w+/\w+ with(out)? cgo`)
	figure   = regexp.MustCompile(`[-+]?\d[\d.]*`)
	verdict  = regexp.MustCompile(`faster|slower|not resolved`)
)

// TestSamples runs each block that is marked "console" in a copy of the example. In a
// block, a line that starts with "$" is a command, and "..." stands for any lines of output.
func TestSamples(t *testing.T) {
	pages, err := readPages()
	scenario.Must(t, err)
	if blocksOf(pages["README.md"], "console") == nil {
		t.Fatal("the README has no sample")
	}
	for name, page := range pages {
		if blocksOf(page, "") != nil {
			t.Errorf("%s has a block without a language; mark output as console, so that it is tested", name)
		}
		for _, block := range blocksOf(page, "console") {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				checkSample(t, block)
			})
		}
	}
}

func checkSample(t *testing.T, block string) {
	measures := strings.HasPrefix(block, "$ pgorefresh bench ")
	if measures {
		compiletest.SkipUnlessLong(t)
	}
	comparable := func(text string) string {
		text = platform.ReplaceAllString(filepath.ToSlash(text), "")
		if measures {
			text = verdict.ReplaceAllString(text, " ")
		}
		if measures || !strings.HasPrefix(runtime.Version(), manualRelease) {
			text = strings.ReplaceAll(figure.ReplaceAllString(text, "N"), " ", "")
		}
		return text
	}
	dir := filepath.Join(scenario.Copy(t, scenario.Example.Path("")), "new")
	execute := func(words ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
		cmd.Dir = dir
		out, err := cmd.Output()
		return string(out), err
	}
	for _, args := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -m example"} {
		_, err := execute(strings.Fields("git " + args)...)
		scenario.Must(t, err)
	}

	var want, got string
	for line := range strings.Lines(block) {
		switch command, isCommand := strings.CutPrefix(line, "$ "); {
		case isCommand:
			words := strings.Fields(command)
			if measures {
				words = slices.Insert(words, 2, "-budget=1s")
			}
			out, _ := execute(words...) // A failed check is a sample too, and any other failure shows in the output.
			got += out
		case line == "...\n":
			want += "(?s:.*\n)"
		default:
			want += regexp.QuoteMeta(comparable(line))
		}
	}
	if !regexp.MustCompile("^" + want + "$").MatchString(comparable(got)) {
		t.Errorf("the manual shows\n%s\nbut the output is\n%s", block, got)
	}
}

var (
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([\w-]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func TestLinks(t *testing.T) {
	pages, err := readPages()
	scenario.Must(t, err)
	for name, page := range pages {
		for _, m := range link.FindAllStringSubmatch(page, -1) {
			target, anchor := path.Join(path.Dir(name), m[1]), m[2]
			if m[1] == "" {
				target = name
			}
			if _, err := os.Stat(filepath.Join(scenario.Root, target)); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			leadsThere := func(h []string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}
			if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), leadsThere) {
				t.Errorf("%s links to #%s, which %s lacks", name, anchor, target)
			}
		}
	}
}

// readme FILE runs the README's commands for a user's module, each of which must succeed without a warning, and prints their
// output. It then adds the manual's Go code to package main as FILE. It leaves out the tests and the PGO builds, and
// the commands that run the user's program, which have scripts of their own.
func readme(ts *testscript.TestScript, args []string) {
	pages, err := readPages()
	ts.Check(err)
	placeholders := strings.NewReplacer("/tmp/", ts.Getenv("WORK")+"/", "FETCHED.pprof", scenario.Example.Path("fresh.pprof"))
	var output strings.Builder
	for line := range strings.Lines(strings.Join(blocksOf(pages["README.md"], "sh"), "")) {
		command, _, _ := strings.Cut(line, "#")
		command, _, _ = strings.Cut(command, "&& go build")
		words := strings.Fields(command)
		if slices.Contains(words, "ARGS") || slices.Contains(words, "test") {
			continue
		}
		for i, word := range words {
			words[i] = placeholders.Replace(word)
		}
		ts.Logf("> %s", command)
		ts.Check(ts.Exec(words[0], words[1:]...))
		if words[0] == "pgorefresh" && ts.ReadFile("stderr") != "" {
			ts.Fatalf("unexpected message")
		}
		output.WriteString(ts.ReadFile("stdout"))
	}
	_, err = ts.Stdout().Write([]byte(output.String()))
	ts.Check(err)
	hook := strings.Join(blocksOf(pages["docs/refreshing.md"], "go"), "")
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte("package main\n\n"+hook), 0o666))
}
