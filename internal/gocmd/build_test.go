package gocmd_test

import (
	"os"
	"strings"
	"testing"

	"github.com/pgorefresh/pgorefresh/internal/dev/scenario"
	"github.com/pgorefresh/pgorefresh/internal/gocmd"
)

func TestBuild(t *testing.T) {
	cmd, scratch := gocmd.Command{Dir: scenario.Extract(t, `
-- go.mod --
module example.com/m
-- lib/lib.go --
package lib

func Small() int { return 1 }
-- top/top.go --
package top

import _ "example.com/m/lib"
-- broken/broken.go --
package broken

var _ = undeclared
`)}, t.TempDir()
	t.Setenv("TMPDIR", scratch)
	var printed strings.Builder
	scenario.Must(t, cmd.Build(t.Context(), os.DevNull, "./top", "off", "-m", &printed))
	if !strings.Contains(printed.String(), "can inline Small") {
		t.Errorf("the flags did not reach a dependency, whose compiler printed %q", &printed)
	}

	err := cmd.Build(t.Context(), os.DevNull, "./broken", "off", "-m", &printed)
	if err == nil || !strings.Contains(err.Error(), "broken.go:3:9: undefined: undeclared") {
		t.Errorf("got %v, want the compiler's error", err)
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("the builds left %v behind (%v)", left, err)
	}
}
