package main

import (
	"flag"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// helpWords returns the sorted first submatches of a pattern in the help text.
func helpWords(text, pattern string) []string {
	var words []string
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		words = append(words, m[1])
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func TestHelpListsFlagsAndCommands(t *testing.T) {
	for name, s := range subcommands() {
		var defined []string
		s.flagSet(new(flags)).VisitAll(func(f *flag.Flag) { defined = append(defined, f.Name) })
		if diff := cmp.Diff(defined, helpWords(help(name), `(?m)^\t-([\w-]+)`)); diff != "" {
			t.Errorf("the flags of %s (-defined +in doc.go):\n%s", name, diff)
		}
	}
	commands := append(slices.Collect(maps.Keys(subcommands())), "help", "version")
	slices.Sort(commands)
	if diff := cmp.Diff(commands, helpWords(manual(), `(?m)^\tpgorefresh \[?(\w+)`)); diff != "" {
		t.Errorf("commands (-defined +in doc.go):\n%s", diff)
	}
}

func TestMainHelpFitsOneScreen(t *testing.T) {
	stdout, _ := runWanting(t, exitOK, "help")
	lines := strings.Split(strings.ReplaceAll(stdout, "\t", "        "), "\n")
	if len(lines) > 24 || slices.ContainsFunc(lines, func(l string) bool { return len(l) > 80 }) {
		t.Errorf("the help has over 24 lines, or a long one:\n%s", stdout)
	}
}

func TestEachCommandHasItsOwnHelp(t *testing.T) {
	for name, s := range subcommands() {
		stdout, _ := runWanting(t, exitOK, name, "-h")
		if asked, _ := runWanting(t, exitOK, "help", name); asked != stdout || strings.Count(stdout, "\tpgorefresh ") != 1 {
			t.Errorf("%s -h prints\n%s\nand help %[1]s prints\n%[3]s", name, stdout, asked)
		}
		if listed := strings.Contains(stdout, "\t-bench "); listed != s.runsProgram() {
			t.Errorf("%s -h lists -bench: %v", name, listed)
		}
	}
}

func TestMistakes(t *testing.T) {
	dir := shiftedModule(t, []string{"app"})
	before := fileText(t, dir, "app", profileName)
	for args, want := range map[string]string{
		"chekc":                     "the nearest command is check",
		"status ./app":              "status is neither a command nor a package;",
		"app":                       "write ./app for the folder",
		"app/default.pgo":           "read it with -i",
		"-nested false":             "as in -nested=false",
		"-html -n":                  "want a file's name",
		"-o -":                      "want a file's name",
		"-max-stale 5":              "refresh takes no -max-stale, which is for check",
		"bench -q":                  "-q is for refresh, record and check",
		"check -n":                  "check takes no -n",
		"-keep-labels":              "is for new recordings",
		"record -half-life 3m":      "as in 90d or 13w for three months",
		"check -max-age 6m":         "want days or weeks",
		"record -drop a -seconds 5": "-seconds is how long",
		"-max-stale 200 check":      "want a percentage",
		"-off":                      "refresh takes no -off, which is for verify",
		"check -off":                "takes no -off",
		"bench -o x.pgo":            "takes no -o, which is for record, refresh, tune",
		"-bench .":                  "refresh takes no -bench, which is for bench, record, tune",
		"bench -budget 10":          "want a duration",
		"bench -bench -v":           "want a regular expression",
		"tune -binary a.out":        "takes no -binary",
		"check -o x.pgo":            "takes no -o",
	} {
		if _, stderr := runWanting(t, exitUsage, append([]string{"-C", dir}, strings.Fields(args)...)...); !strings.Contains(stderr, want) {
			t.Errorf("pgorefresh %s: got %q, want %q", args, stderr, want)
		}
	}
	if _, stderr := runWanting(t, exitFailure, "-C", t.TempDir()); !strings.Contains(stderr, "is in no Go module") {
		t.Errorf("outside a module: got %q", stderr)
	}
	if _, stderr := runWanting(t, exitFailure, "-C", dir, "-o", "app/main.go"); !strings.Contains(stderr, "would replace source") {
		t.Errorf("-o main.go: got %q", stderr)
	}
	if fileText(t, dir, "app", profileName) != before || fileText(t, dir, "app", "main.go") != shiftedSource {
		t.Error("a mistake changed a file")
	}
}

// The summary of a refresh ends with "-v lists them", so that must still work afterwards.
func TestListsOfProfileThatIsUpToDate(t *testing.T) {
	dir := shiftedModule(t, []string{"."})
	runWanting(t, exitOK, "-C", dir, "-old", "none")
	if stdout, _ := runWanting(t, exitOK, "-C", dir, "-v"); !strings.Contains(stdout, "  modules ") || !strings.Contains(stdout, "is up to date") {
		t.Errorf("-v lists no modules, or writes:\n%s", stdout)
	}
}

// CI asks for this report on every push, so it must come from the file, without matching.
func TestMarkdownOfProfileThatIsUpToDate(t *testing.T) {
	dir := shiftedModule(t, []string{"."})
	runWanting(t, exitOK, "-C", dir, "-old", "none")
	runWanting(t, exitOK, "check", "-C", dir, "-markdown", "r.md")
	text := fileText(t, dir, "r.md")
	if !strings.Contains(text, "100.0% adjusted") || !strings.Contains(text, "| 100.0% | `example.com/app` |") {
		t.Errorf("-markdown lacks the qualities or the modules:\n%s", text)
	}
	if strings.Contains(text, "Old code") {
		t.Errorf("-markdown has looked for the old code:\n%s", text)
	}
}
