//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
)

// TestActionScript runs the GitHub Action's script as a runner would, with a
// stand-in for pgorefresh that prints its arguments.
func TestActionScript(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the action's script needs bash")
	}
	script, err := stepScript("action.yml", "Run pgorefresh")
	scenario.Must(t, err)
	temp := t.TempDir()
	bin := filepath.Join(temp, "pgorefresh-bin")
	if err := os.Mkdir(bin, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(bin, "pgorefresh"), []byte("#!/bin/sh\nprintf '[%s]' \"$@\"\n[ \"$2\" != -o ] || for last; do [ \"${last#./}\" = \"$last\" ] || { mkdir \"$3$last\"; touch \"$3$last/default.pgo\"; }; done\n[ \"$1\" != check ] || exit 3\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		inputs []string
		want   string
		status int
	}{
		{[]string{"INPUT_COMMAND=check", "INPUT_MAX_STALE=2", "INPUT_REQUIRE=true", "INPUT_HTML=a b.html"}, "[check][-max-stale][2][-require][-html][a b.html][-markdown][summary]", exitStale},
		{[]string{"INPUT_COMMAND=refresh", "INPUT_FLAGS=-v\n$(false);", "INPUT_PACKAGES=* ./a"}, "[refresh][-markdown][summary][-v][$(false);][*][./a]", exitOK},
		{[]string{"INPUT_COMMAND=release", "INPUT_PACKAGES=./a"}, "[refresh][-o][TEMP/pgorefresh-1/][-markdown][summary][./a]", exitOK},
		{[]string{"INPUT_COMMAND=release", "INPUT_PACKAGES=./a ./b"}, "[refresh][-o][TEMP/pgorefresh-2/][-markdown][summary][./a][./b]", exitOK},
		{[]string{"INPUT_COMMAND=bench", "INPUT_BENCH=A|B c", "INPUT_BUDGET=1m"}, "[bench][-bench][A|B c][-budget][1m][-markdown][summary]", exitOK},
		{[]string{"INPUT_COMMAND=bench", "INPUT_PACKAGES=./a", "INPUT_ARGS=-n *"}, "[bench][-markdown][summary][./a][--][-n][*]", exitOK},
		{[]string{"INPUT_COMMAND=other"}, "::error::pgorefresh: command must be check, refresh, release, verify, bench or diff\n", exitUsage},
	} {
		cmd := exec.Command("bash", "--noprofile", "--norc", "-e", "-o", "pipefail", "-c", script)
		cmd.Dir = temp
		cmd.Env = append(test.inputs, "PATH="+os.Getenv("PATH"), "RUNNER_TEMP="+temp, "GITHUB_OUTPUT=outputs", "GITHUB_STEP_SUMMARY=summary")
		out, err := cmd.CombinedOutput()
		if got := strings.ReplaceAll(string(out), temp, "TEMP"); got != test.want || cmd.ProcessState.ExitCode() != test.status {
			t.Errorf("%q: got %q (%v), want %q and status %d", test.inputs, got, err, test.want, test.status)
		}
	}
	if got := strings.ReplaceAll(fileText(t, temp, "outputs"), temp, ""); got != "profiles=/pgorefresh-1\nprofile=/pgorefresh-1/a/default.pgo\nprofiles=/pgorefresh-2\n" {
		t.Errorf("the step's outputs are %q", got)
	}
}
