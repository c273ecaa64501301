package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

// stepScript returns the script of a named step in the GitHub Action or in an example workflow.
func stepScript(file, name string) (string, error) {
	text, err := os.ReadFile(filepath.Join(scenario.Root, file))
	if err != nil {
		return "", err
	}
	_, step, _ := strings.Cut(string(text), "- name: "+name+"\n")
	step = regexp.MustCompile(`(?m)^ +- `).Split(step, 2)[0]
	_, script, _ := strings.Cut(step, "run: |\n")
	if script == "" || strings.Contains(script, "${{") {
		return "", fmt.Errorf("%s: want step %q to have a script with no expression in it, got:\n%s", file, name, script)
	}
	return script, nil
}

// step STATUS FILE NAME runs such a script as GitHub's runners do, and checks its exit status.
func step(ts *testscript.TestScript, args []string) {
	script, err := stepScript(args[1], args[2])
	ts.Check(err)
	exits(ts, []string{args[0], "bash", "--noprofile", "--norc", "-e", "-o", "pipefail", "-c", script})
}
